"""Excel workbooks: the one worksheet that has a column of comments."""

import warnings
import zipfile
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from comity.errors import InputError
from comity.files.columns import listing
from comity.files.readers.grid import NoHeaderError, read_grid
from comity.files.readers.source import Sheet, Source, check_width


def read(source: Source) -> Sheet:
    sheets, error = {}, InputError("It is empty: give a workbook with a header and comments.")
    for name, grid in _grids(source).items():
        try:
            if grid:
                sheets[name] = read_grid(grid.__iter__, source.options, "row")
        except NoHeaderError as missing:
            error = missing
    if len(sheets) > 1:
        raise InputError(
            f"The sheets {listing(list(sheets))} all hold comments: save each in its own file."
        )
    if not sheets:
        raise error
    return sheets.popitem()[1]


def _grids(source: Source) -> dict[str, list[tuple[int, list[Any]]]]:
    try:
        with source.open() as file, warnings.catch_warnings(action="ignore"):
            with zipfile.ZipFile(file) as archive:
                source.check_unpacked_size(sum(part.file_size for part in archive.infolist()))
            # With defusedxml installed, openpyxl refuses XML entities.
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {worksheet.title: _grid(worksheet) for worksheet in workbook.worksheets}
    except InputError:
        raise
    except Exception as error:  # the zip and XML layers raise many kinds
        raise InputError("It is not a readable xlsx workbook: save it again as .xlsx.") from error


def _grid(worksheet: Any) -> list[tuple[int, list[Any]]]:
    worksheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    grid = []
    for number, row in enumerate(worksheet.iter_rows(), 1):
        cells = [_value(cell) for cell in row]
        while cells and cells[-1] is None:
            cells.pop()
        check_width(len(cells))
        if cells:
            grid.append((number, cells))
    return grid


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return unescape(cell.value)
    if type(cell.value) is int and set(cell.number_format) == {"0"} and len(cell.number_format) > 1:
        return str(cell.value).zfill(len(cell.number_format))  # an id shown with leading zeros
    return cell.value
