"""What every reader takes and gives."""

import gzip
import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, cast

from comity.errors import InputError

MAX_LINE = 16 * 2**20
MAX_COLUMNS = 2_000
MAX_NESTING = 64

_ALWAYS_UNPACKED = 256 * 2**20
_MOST_EXPANSION = 200

Cells = dict[str, Any]
# Each row with its place in the file: a line number, or a count where there are no lines.
Rows = Iterator[tuple[int, Cells]]


@dataclass(frozen=True)
class ReadOptions:
    """`columns` maps a role, such as "text", to the column that the user chose for it."""

    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    date_format: str | None = None


@dataclass(frozen=True)
class Sheet:
    """A file that was read through once without error; `rows` streams it again."""

    columns: list[str]
    count: int
    rows: Callable[[], Rows]
    unit: str = "line"
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    path: Path
    is_gzip: bool
    options: ReadOptions

    def open(self) -> IO[bytes]:
        return cast(IO[bytes], gzip.open(self.path)) if self.is_gzip else self.path.open("rb")

    def open_text(self) -> IO[str]:
        return io.TextIOWrapper(self.open(), self.options.encoding or "utf-8-sig", newline="")

    def lines(self) -> Iterator[str]:
        with self.open_text() as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise InputError(f"Line {number} has over {MAX_LINE:,} characters: split it.")
                yield line.removeprefix("\ufeff") if number == 1 else line

    def check_unpacked_size(self, size: int) -> None:
        if size > max(_ALWAYS_UNPACKED, _MOST_EXPANSION * self.path.stat().st_size):
            raise InputError(
                f"It unpacks to over {_MOST_EXPANSION} times its size: if you trust it, unpack it "
                "first."
            )


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"It has over {MAX_COLUMNS:,} columns: remove some.")
