"""Joins a result with its input row, without either overwriting the other."""

from collections.abc import Sequence

from comity.files.table import Row, Table
from comity.files.writers import Record
from comity.highlights import masked

_RESULT_FIELDS = ("id", "verdict", "reasons", "language", "model", "scores", "spans")


class Layout:
    """JSON keeps the result's shape. The other formats give each score a column."""

    def __init__(self, table: Table, score_names: Sequence[str], suffix: str, mask: bool) -> None:
        self._is_flat = suffix not in ("", ".jsonl", ".ndjson", ".json")
        self._has_lists = suffix == ".parquet"
        self._mask = mask
        # The page needs to know which column to highlight.
        self._text_name = "text" if suffix == ".html" else table.roles["text"]
        self._text_column = table.roles["text"]
        own = ["verdict", "reasons", *score_names, "spans", "language", "model"] + [
            "masked_text"
        ] * mask

        taken = {name.lower() for name in (*_RESULT_FIELDS, *own)}
        self._names: dict[str, str] = {}
        for column in sorted(table.sheet.columns, key=lambda column: column != self._text_column):
            name = self._text_name if column == self._text_column else column
            if column == table.roles.get("id") and column.lower() == "id":
                continue
            while name.lower() in taken or not name:
                name = f"input_{name}"
            taken.add(name.lower())
            self._names[column] = name
        self._kept = [(c, self._names[c]) for c in table.sheet.columns if c in self._names]
        self.columns = ["id", *(name for _, name in self._kept), *own]

    def record(self, row: Row, result: Record) -> Record:
        record: Record = result | {name: row.cells.get(column) for column, name in self._kept}
        if self._mask:
            record["masked_text"] = masked(row["text"], result["spans"])
        if self._is_flat:
            del record["scores"]
            record |= result["scores"]
            record[self._names[self._text_column]] = row["text"]
            if not self._has_lists:
                record["reasons"] = "; ".join(result["reasons"])
        return record
