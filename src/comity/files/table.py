"""The one reader behind every command."""

import gzip
import json
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, time
from importlib import import_module
from pathlib import Path
from typing import Any

from comity.errors import InputError
from comity.files.columns import assign_roles
from comity.files.readers.source import Cells, ReadOptions, Sheet, Source
from comity.results import Comment
from comity.terminal import say

_BY_SIGNATURE = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx"}
_BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json_rows"),
    **dict.fromkeys((".xml", ".wxr"), "exports"),
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}
_BY_FIRST_CHARACTER = {b"{": "json_rows", b"[": "json_rows", b"<": "exports"}


def cell_text(value: Any) -> str:
    """A cell of any type as the text that a person would see."""
    if isinstance(value, str):
        return value
    if value is None or value != value:  # NaN
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, dict | list | tuple | bool):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    return str(value)


@dataclass(frozen=True, slots=True)
class Row:
    table: Table
    number: int
    position: int
    cells: Cells

    @property
    def place(self) -> str:
        return f"{self.table.name}, {self.table.sheet.unit} {self.position}"

    def __getitem__(self, role: str) -> str:
        """The cell for a role such as "title"; empty if the file has no such column."""
        column = self.table.roles.get(role)
        return "" if column is None else cell_text(self.cells.get(column))

    def comment(self) -> Comment:
        identifier = self["id"] if "id" in self.table.roles else str(self.number)
        return Comment(self["text"], self["title"] or None, identifier or None)


@dataclass(frozen=True)
class Table:
    """A file of comments that can be gone through any number of times."""

    name: str
    sheet: Sheet
    roles: dict[str, str]
    options: ReadOptions

    def __len__(self) -> int:
        return self.sheet.count

    def __iter__(self) -> Iterator[Row]:
        for number, (position, cells) in enumerate(self.sheet.rows(), 1):
            yield Row(self, number, position, cells)


@contextmanager
def open_table(path: Path, options: ReadOptions | None = None) -> Iterator[Table]:
    """Open a file, or "-" for standard input. All of it is checked before any row is handed out."""
    options = options or ReadOptions()
    name = "standard input" if str(path) == "-" else str(path)
    with ExitStack() as stack:
        with explained(name, options.encoding):
            file = path
            if str(path) == "-" or not path.is_file():  # a pipe can be read only once
                stream = (
                    sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
                )
                file = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "input"
                with file.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
            sheet = _read(file, options)
            table = Table(name, sheet, assign_roles(sheet.columns, options.columns), options)
        for note in sheet.notes:
            say(f"{name}: {note}")
        yield table


def _read(path: Path, options: ReadOptions) -> Sheet:
    with path.open("rb") as file:
        source = Source(path, file.read(2) == b"\x1f\x8b", options)
    with source.open() as stream:
        start = stream.read(1024)
        while source.is_gzip and stream.read(2**20):
            source.check_unpacked_size(stream.tell())
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("It is an old or encrypted Excel file: save it as .xlsx or CSV.")
    reader = (
        _BY_SIGNATURE.get(start[:4])
        or _BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix)
        or _BY_FIRST_CHARACTER.get(start.removeprefix(b"\xef\xbb\xbf").lstrip()[:1], "delimited")
    )
    # Imported by name, since some readers' libraries are slow to load.
    sheet: Sheet = import_module(f"comity.files.readers.{reader}").read(source)
    return sheet


@contextmanager
def explained(name: str, encoding: str | None) -> Iterator[None]:
    """Turn whatever goes wrong in reading the file `name` into one line."""
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(
            f"There is no encoding {encoding!r}: try utf-8, cp1252 or utf-16."
        ) from None
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding or 'UTF-8'} text: name its encoding, such as "
            "--encoding cp1252 (Excel's CSV) or --encoding utf-16 (Excel's Unicode text)."
        ) from None
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise InputError(f"{name} is a damaged gzip file: fetch it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name} ({error.strerror}): check the path.") from None
