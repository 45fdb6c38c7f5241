"""JSON Lines, and JSON that holds one list of comments."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from comity.errors import InputError
from comity.files.readers.source import MAX_NESTING, Cells, Rows, Sheet, Source, check_width


def read(source: Source) -> Sheet:
    if _is_line_by_line(source):

        def rows() -> Rows:
            for number, line in enumerate(source.lines(), 1):
                if line.strip():
                    yield number, _cells(_parse(line, number), f"Line {number}")

        return _sheet(rows, "line", source)

    with source.open_text() as file:
        content = _parse(file.read(), 1)
    items = _comment_list(content)
    return _sheet(
        lambda: ((n, _cells(item, f"Item {n}")) for n, item in enumerate(items, 1)), "item", source
    )


def _is_line_by_line(source: Source) -> bool:
    with source.open_text() as file:
        if file.read(4096).lstrip()[:1] == "[":
            return False
        file.seek(0)
        lines = (line for line in file if line.strip())
        first = next(lines, "").strip()
        return not first or (first.endswith("}") and next(lines, None) is not None)


def _comment_list(content: Any) -> list[Any]:
    """A list, an object around one list of objects such as {"comments": [...]}, or one comment."""
    if isinstance(content, list):
        return content
    if isinstance(content, dict) and "text" not in content:
        lists = [
            v for v in content.values() if isinstance(v, list) and v and isinstance(v[0], dict)
        ]
        if isinstance(content.get("comments"), list):
            return list(content["comments"])
        if len(lists) == 1 and not any(isinstance(v, str) for v in content.values()):
            return lists[0]
    return [content]


def _parse(text: str, first_line: int) -> Any:
    try:
        return json.loads(text, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        line = first_line + text.rstrip().count("\n", 0, error.pos)
        raise InputError(f"Line {line} is not valid JSON ({error.msg}): correct it.") from None
    except RecursionError, ValueError:
        raise InputError(
            f"Line {first_line} is nested too deeply or has an endless number."
        ) from None


def _cells(item: Any, place: str) -> Cells:
    if isinstance(item, str):
        return {"text": item}
    if not isinstance(item, dict):
        raise InputError(f'{place} is not an object: write each comment as {{"text": "…"}}.')
    level: Iterable[Any] = item.values()
    for _ in range(MAX_NESTING):
        nested = [
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        ]
        if not nested:
            return item
        level = [value for values in nested for value in values]
    raise InputError(f"{place} is nested over {MAX_NESTING} levels deep: flatten it.")


def _sheet(rows: Callable[[], Rows], unit: str, source: Source) -> Sheet:
    columns: Cells = {}
    count = 0
    for _, cells in rows():
        columns |= cells
        check_width(len(columns))
        count += 1
    return Sheet(list(columns) or [source.options.columns.get("text", "text")], count, rows, unit)
