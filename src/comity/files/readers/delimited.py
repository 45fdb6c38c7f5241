"""CSV and TSV, with any usual separator."""

import csv
from contextlib import suppress
from functools import partial

from comity.errors import InputError
from comity.files.readers.grid import Grid, NoHeaderError, read_grid
from comity.files.readers.source import MAX_LINE, Sheet, Source

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def read(source: Source) -> Sheet:
    """The sheet under the first separator with which the header is found and every row fits."""
    errors: list[InputError] = []
    for separator in _separators(source):
        try:
            return _read_with(source, separator)
        except InputError as error:
            errors.append(error)
    raise max(errors, key=lambda e: e.width if isinstance(e, NoHeaderError) else MAX_LINE)


def _separators(source: Source) -> list[str]:
    if not source.options.columns.get("text", "").isdecimal():
        return list(",;\t|")
    # Without a header to find, the separator is the one that gives every row the same width.
    return [
        separator for separator in "\t;," if _even_rows(source, separator, quoted=separator != "\t")
    ] + list("\t,")


def _read_with(source: Source, separator: str) -> Sheet:
    def sheet(quoted: bool) -> Sheet:
        return read_grid(partial(_grid, source, separator, quoted), source.options, "line")

    if separator == "\t" and _even_rows(source, separator, quoted=False):
        # Many TSV files have no quoting, and their stray quotes would swallow whole rows.
        plain = sheet(quoted=False)
        try:
            quoted = sheet(quoted=True)
        except InputError:
            return plain
        if quoted.count == plain.count:
            return quoted
        if not _even_rows(source, separator, quoted=True):
            return plain
        raise InputError(
            f"It has {quoted.count:,} rows if quotes enclose cells and {plain.count:,} if they are "
            "text: save it as CSV."
        )
    return sheet(quoted=True)


def _even_rows(source: Source, separator: str, quoted: bool) -> bool:
    """Whether all rows have the same width, and more than one cell."""
    with suppress(InputError):
        widths = (len(cells) for _, cells in _grid(source, separator, quoted) if any(cells))
        first = next(widths, 0)
        return first > 1 and all(width == first for width in widths)
    return False


def _grid(source: Source, separator: str, quoted: bool) -> Grid:
    reader = csv.reader(
        source.lines(),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"The row at line {line} is not valid CSV ({error}): close its quotes, and double "
            "any quote inside a comment."
        ) from None
