"""One HTML page with the toxic words highlighted."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from markupsafe import Markup

from comity.files.table import cell_text
from comity.files.writers import Record
from comity.templates import environment


def write(path: Path, columns: list[str], records: Iterable[Record]) -> None:
    others = [column for column in columns if column not in ("id", "verdict", "text", "spans")]
    rows = (
        (record, Markup("".join(f"<td>{escape(cell_text(record.get(c)))}" for c in others)))
        for record in records
    )
    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(environment.get_template("scored.html").generate(others=others, rows=rows))
