"""Cuts a text at its spans, for showing or hiding the marked words."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import regex

_VISIBLE = regex.compile(r"\S")


def pieces(text: str, spans: Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, float | None]]:
    """The whole text in order, each piece with its span's score or None."""
    done = 0
    for span in spans:
        yield text[done : span["start"]], None
        yield text[span["start"] : span["end"]], span["score"]
        done = span["end"]
    yield text[done:], None


def masked(text: str, spans: Iterable[Mapping[str, Any]]) -> str:
    """The text with an asterisk for each marked character, so that offsets stay the same."""
    return "".join(
        part if score is None else _VISIBLE.sub("*", part) for part, score in pieces(text, spans)
    )
