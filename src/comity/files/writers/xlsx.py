"""Excel workbooks, whose text cells are never formulas."""

from collections.abc import Iterable
from pathlib import Path

import xlsxwriter

from comity.errors import InputError
from comity.files.table import cell_text
from comity.files.writers import Record

_MOST_CHARACTERS = 32_767
_MOST_ROWS = 1_048_575


def write(path: Path, columns: list[str], records: Iterable[Record]) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Comments")
        sheet.freeze_panes(1, 0)
        bold = workbook.add_format({"bold": True})
        for index, column in enumerate(columns):
            sheet.write_string(0, index, column, bold)
        for number, record in enumerate(records, 1):
            for index, column in enumerate(columns):
                value = record.get(column)
                # Excel keeps 15 digits of a number, which would round a long id.
                if (
                    isinstance(value, int | float)
                    and not isinstance(value, bool)
                    and abs(value) < 1e15
                ):
                    sheet.write_number(number, index, value)
                elif text := cell_text(value).encode(errors="replace").decode():
                    if len(text) > _MOST_CHARACTERS or number > _MOST_ROWS:
                        raise InputError(
                            f"Row {number} does not fit into Excel ({_MOST_ROWS:,} rows, "
                            f"{_MOST_CHARACTERS:,} characters a cell): write .csv or .parquet."
                        )
                    sheet.write_string(number, index, text)
