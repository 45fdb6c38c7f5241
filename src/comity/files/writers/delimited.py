"""CSV and TSV that a spreadsheet opens as text."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from comity.files.table import cell_text
from comity.files.writers import Record

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")


def inert(value: Any) -> str:
    """The cell's text, behind an apostrophe if a spreadsheet would run it as a formula."""
    text = cell_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def cell_rows(columns: list[str], records: Iterable[Record]) -> Iterator[list[str]]:
    yield [inert(column) for column in columns]
    for record in records:
        yield [inert(record.get(column)) for column in columns]


def write(path: Path, columns: list[str], records: Iterable[Record], separator: str = ",") -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(cell_rows(columns, records))


def write_tabs(path: Path, columns: list[str], records: Iterable[Record]) -> None:
    write(path, columns, records, "\t")
