"""The three training commands as functions. Each checks its input before it imports torch."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from comity.errors import InputError
from comity.files.labelled import label_columns, read_labelled
from comity.files.marked import MarkedText, read_marked
from comity.files.readers.source import ReadOptions
from comity.files.table import explained, open_table
from comity.training_options import SiteOptions, SpanOptions, TrainingOptions

if TYPE_CHECKING:
    from comity.training.adapt import Adaptation
    from comity.training.site_calibration import SiteTraining
    from comity.training.spans import SpanTraining

StrPath = str | os.PathLike[str]


def train(
    file: StrPath,
    output: StrPath,
    *,
    labels: Sequence[str] = (),
    topic: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
    **options: Any,
) -> "SiteTraining | None":
    """`comity train`. `options` are the fields of `SiteOptions`."""
    chosen = SiteOptions(**options)
    with open_table(Path(file), ReadOptions(columns or {}, encoding, date_format)) as table:
        names = label_columns(table, [labels] if isinstance(labels, str) else labels)
        comments = read_labelled(table, names, topic, with_dates=True)
    for name, column in names.items():
        if not any(name in comment.labels for comment in comments):
            raise InputError(
                f"No row has a label in the column {column!r}: fill it in or choose another."
            )
    from comity.training.site import train_site

    return train_site(comments, output, chosen)


def train_spans(
    file: StrPath,
    output: StrPath,
    *,
    validation: StrPath | None = None,
    word_list: StrPath | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
    **options: Any,
) -> "SpanTraining | None":
    """`comity train-spans`. `options` are the fields of `SpanOptions`."""

    def read(path: StrPath) -> list[MarkedText]:
        with open_table(Path(path), ReadOptions(columns or {}, encoding, date_format)) as table:
            return read_marked(table)

    chosen = SpanOptions(
        word_list=_read_word_list(Path(word_list), encoding) if word_list else None, **options
    )
    texts, held_out = read(file), read(validation) if validation else None
    from comity.training.spans import train_span_model

    return train_span_model(texts, output, chosen, held_out)


def adapt(
    file: StrPath,
    output: StrPath,
    *,
    topic: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
    **options: Any,
) -> "Adaptation | None":
    """`comity adapt`. `options` are the fields of `TrainingOptions`."""
    chosen = TrainingOptions(**options)
    with open_table(Path(file), ReadOptions(columns or {}, encoding, date_format)) as table:
        texts = [comment.text for comment in read_labelled(table, {}, topic)]
    from comity.training.adapt import adapt_encoder

    return adapt_encoder(texts, output, chosen)


def _read_word_list(path: Path, encoding: str | None) -> list[str]:
    with explained(str(path), encoding):
        entries = path.read_text(encoding or "utf-8-sig").splitlines()
    if not any(map(str.strip, entries)):
        raise InputError(f"The word list {path} is empty: give one word or phrase per line.")
    return entries
