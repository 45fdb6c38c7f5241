"""Reads comments with marked words: SemEval's character offsets, or Comity's own spans."""

import json
from dataclasses import dataclass
from typing import Any

from comity.errors import InputError
from comity.files.table import Row, Table


@dataclass(frozen=True, slots=True)
class MarkedText:
    text: str
    offsets: frozenset[int]


def read_marked(table: Table) -> list[MarkedText]:
    """The rows whose spans are given. `[]` means nothing toxic; an empty cell means not rated."""
    if "spans" not in table.roles:
        raise InputError(f"{table.name} has no column of spans: name it with --spans-column.")
    return [MarkedText(row["text"], _offsets(row)) for row in table if row["spans"].strip()]


def _offsets(row: Row) -> frozenset[int]:
    text = row["text"]
    try:
        items = json.loads(row["spans"])
        if not isinstance(items, list):
            raise TypeError
        bounds = [_bounds(item) for item in items]
    except ValueError, TypeError, KeyError, RecursionError:
        raise InputError(
            f'{row.place}: cannot read the spans: write [4, 5, 6] or [{{"start": 4, "end": 7}}].'
        ) from None
    offsets: set[int] = set()
    covered = 0
    for start, end, quoted in sorted(bounds, key=lambda bound: bound[0]):
        if not 0 <= start < end <= len(text) or quoted not in (None, text[start:end]):
            raise InputError(
                f"{row.place}: the span {start} to {end} does not fit the text of {len(text)} "
                "characters: count code points from 0, with the end exclusive."
            )
        offsets.update(range(max(start, covered), end))
        covered = max(covered, end)
    return frozenset(offsets)


def _bounds(item: Any) -> tuple[int, int, str | None]:
    if isinstance(item, dict):
        start, end, quoted = item["start"], item["end"], item.get("text")
    else:
        start, end, quoted = (*item, None) if isinstance(item, list) else (item, item + 1, None)
    if type(start) is not int or type(end) is not int:
        raise TypeError
    return start, end, quoted
