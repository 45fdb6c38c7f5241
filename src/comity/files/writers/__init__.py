"""One module per output format. Each has `write(path, columns, records)`."""

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from comity.errors import InputError

Record = dict[str, Any]
Writer = Callable[[Path, list[str], Iterable[Record]], None]

_BY_SUFFIX = {
    ".jsonl": "json_rows.write",
    ".ndjson": "json_rows.write",
    ".json": "json_rows.write_array",
    ".csv": "delimited.write",
    ".tsv": "delimited.write_tabs",
    ".parquet": "parquet.write",
    ".xlsx": "xlsx.write",
    ".html": "page.write",
}


def writer_for(path: Path) -> Writer:
    """The writer for the name's ending, or JSON Lines where it has none."""
    suffix = path.suffix.lower() or ".jsonl"
    if suffix not in _BY_SUFFIX:
        raise InputError(f"Cannot write {suffix} files: end the name in {', '.join(_BY_SUFFIX)}.")
    module, function = _BY_SUFFIX[suffix].split(".")
    writer: Writer = getattr(import_module(f"comity.files.writers.{module}"), function)
    return writer
