"""Finds the header in a grid of cells, as CSV files and spreadsheets have them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from comity.errors import InputError
from comity.files.columns import NAMES, listing, plain_name
from comity.files.readers.source import ReadOptions, Rows, Sheet, check_width

Grid = Iterator[tuple[int, Sequence[Any]]]

_MOST_ROWS_ABOVE_HEADER = 12
_KNOWN_NAMES = {name for names in NAMES.values() for name in names}


class NoHeaderError(InputError):
    def __init__(self, first_row: Sequence[Any], wanted: str | None) -> None:
        problem = f"There is no column {wanted!r}" if wanted else "No column holds the comments"
        super().__init__(
            f"{problem} (the first row has {listing([str(cell) for cell in first_row])}): name it "
            "with --text-column, or give its number if there is no header."
        )
        self.width = len(first_row)


def _filled(cells: Sequence[Any]) -> list[str]:
    return [text for cell in cells if cell is not None and (text := str(cell).strip())]


def read_grid(grid: Callable[[], Grid], options: ReadOptions, unit: str) -> Sheet:
    top = list(islice((row for row in grid() if _filled(row[1])), _MOST_ROWS_ABOVE_HEADER + 1))
    if not top:
        raise InputError("It is empty: give a file with a header and comments.")
    wanted = options.columns.get("text")
    index = _header_index([cells for _, cells in top], wanted)
    notes: tuple[str, ...] = ()
    if index is not None:
        header_place, header = top[index]
        columns = _column_names(header)
        if index:
            notes = (f"The header is in {unit} {header_place}; what stands above it is skipped.",)
    elif wanted and wanted.isdecimal():
        header_place, columns = 0, _column_names([""] * max(len(cells) for _, cells in top))
    else:
        raise NoHeaderError(max((cells for _, cells in top[:3]), key=len), wanted)

    def rows() -> Rows:
        for place, cells in grid():
            # With one column, a quoted empty cell is an empty comment rather than an empty row.
            if place <= header_place or not (_filled(cells) or len(cells) == len(columns) == 1):
                continue
            if _filled(cells[len(columns) :]):
                raise InputError(
                    f"{unit.title()} {place} has {len(cells)} cells for {len(columns)} columns: "
                    "name every column, and quote comments that hold the separator."
                )
            yield place, dict(zip_longest(columns, cells[: len(columns)]))

    return Sheet(columns, sum(1 for _ in rows()), rows, unit, notes)


def _header_index(top: list[Sequence[Any]], wanted: str | None) -> int | None:
    """The row that names the comments' column and most other roles, with none wider above it."""
    if wanted and wanted.isdecimal():
        top = [top[0][int(wanted) - 1 : int(wanted)]]
        wanted = None
    text_names = {plain_name(wanted)} if wanted else set(NAMES["text"])
    candidates = []
    widest = 0
    for index, cells in enumerate(top):
        names = [plain_name(cell) for cell in _filled(cells)]
        known = len(_KNOWN_NAMES.intersection(names))
        if text_names.intersection(names) and (len(cells) >= widest or known > 1):
            candidates.append((known, len(names), -index))
        widest = max(widest, len(names))
    return -max(candidates)[2] if candidates else None


def _column_names(header: Sequence[Any]) -> list[str]:
    """Unique names: an unnamed column gets its number, and a repeated name gains a "_"."""
    check_width(len(header))
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = "".join(_filled([cell])) or str(number)
        while name in names:
            name += "_"
        names[name] = None
    return list(names)
