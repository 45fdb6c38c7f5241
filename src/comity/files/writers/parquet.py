"""Parquet, in which a column keeps its type if all its values agree."""

import tempfile
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path
from typing import Any

from comity.files.duck import connect, literal_path
from comity.files.readers.source import MAX_LINE
from comity.files.table import cell_text
from comity.files.writers import Record
from comity.files.writers.json_rows import json_line

_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", datetime: "TIMESTAMP", date: "DATE"}
_RESULT_TYPES = {
    "reasons": "VARCHAR[]",
    "spans": 'STRUCT(start BIGINT, "end" BIGINT, text VARCHAR, score DOUBLE)[]',
}


def write(path: Path, columns: list[str], records: Iterable[Record]) -> None:
    seen: dict[str, set[str]] = {column: set() for column in columns}
    with (
        tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder,
        connect() as connection,
    ):
        staged = Path(folder) / "rows.jsonl"
        with staged.open("w", encoding="utf-8") as file:
            for record in records:
                row = {
                    column: _storable(record[column])
                    for column in columns
                    if record.get(column) is not None
                }
                for column, value in row.items():
                    seen[column].add(_type(column, value))
                file.write(json_line(row))
        types = {column: _common(kinds) for column, kinds in seen.items()}
        connection.execute(
            "COPY (FROM read_json($staged, format = 'newline_delimited', columns = $types, "
            f"hive_partitioning = false, maximum_object_size = {2 * MAX_LINE})) "
            "TO $path (FORMAT parquet, ROW_GROUP_SIZE 16384, USE_TMP_FILE false)",
            {"staged": literal_path(staged), "types": types, "path": str(path)},
        )


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    return cell_text(value) if type(value) is int and abs(value) >= 2**63 else value


def _type(column: str, value: Any) -> str:
    if isinstance(value, list | dict):
        return _RESULT_TYPES.get(column, "JSON")
    return _TYPES.get(type(value), "VARCHAR")


def _common(kinds: set[str]) -> str:
    if kinds == {"BIGINT", "DOUBLE"}:
        return "DOUBLE"
    return next(iter(kinds)) if len(kinds) == 1 else "VARCHAR"
