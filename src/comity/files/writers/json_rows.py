"""JSON Lines, or one JSON list."""

import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from comity.files.table import cell_text
from comity.files.writers import Record

# Valid in JSON, but they would steer a terminal, split a line or fail to encode.
_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=cell_text).encode


def json_line(record: Record) -> str:
    try:
        line = _encode(record)
    except ValueError:
        line = _encode(_finite(record))
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write(path: Path, columns: list[str], records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(map(json_line, records))


def write_array(path: Path, columns: list[str], records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("[\n")
        file.writelines(("," if n else " ") + json_line(record) for n, record in enumerate(records))
        file.write("]\n")
