"""`comity export`: people's decisions as training data, or the whole log."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from comity.errors import InputError
from comity.files.atomic import whole_file
from comity.files.writers import Record, writer_for
from comity.results import ATTRIBUTES, REJECT
from comity.store.comments import DETAILS
from comity.store.database import Database
from comity.store.log import EVENT_FIELDS, all_events, iso_time
from comity.store.schema import comments, feedback

_EXPORT_COLUMNS = [
    "id",
    "text",
    "title",
    "url",
    "article_id",
    "topic",
    "date",
    "label",
    "spans",
    *ATTRIBUTES,
]


def training_records(database: Database) -> Iterator[Record]:
    """What people decided or marked, oldest first. The model's own decisions teach nothing."""
    from_people = DETAILS.where(comments.c.by_person | comments.c.corrected_spans.is_not(None))
    repeats_decision = sa.exists().where(
        comments.c.id == feedback.c.comment_id,
        comments.c.by_person,
        comments.c.text == feedback.c.text,
    )
    with database.read() as connection:
        connection = connection.execution_options(yield_per=500)
        for row in connection.execute(from_people.order_by(comments.c.pk)).mappings():
            yield {name: row.get(name) for name in _EXPORT_COLUMNS} | {
                "date": iso_time(row["created_at"]),
                "label": int(row["status"] == "rejected") if row["by_person"] else None,
                "spans": row["corrected_spans"],
            }
        for row in connection.execute(
            sa.select(feedback).where(~repeats_decision).order_by(feedback.c.stored_at)
        ).mappings():
            labels = {
                "label" if name == REJECT else name: int(value)
                for name, value in row["labels"].items()
            }
            known = {"id": row["comment_id"] or row["key"][:20], "date": iso_time(row["stored_at"])}
            yield {name: row.get(name) for name in _EXPORT_COLUMNS} | known | labels


def export_training_data(database: Database, path: Path, required: bool = False) -> int:
    count = _export(path, _EXPORT_COLUMNS, training_records(database))
    if required and not count:
        raise InputError("The store holds no decisions by people yet: give a FILE to learn from.")
    return count


def export_log(database: Database, path: Path) -> int:
    return _export(path, EVENT_FIELDS, all_events(database))


def _export(path: Path, columns: list[str], records: Iterator[Record]) -> int:
    if path.suffix.lower() == ".html":
        raise InputError("Cannot export to .html: end the name in .jsonl, .csv, .parquet or .xlsx.")
    counter = itertools.count()
    with whole_file(path) as draft:
        writer_for(path)(
            draft, columns, (record for record, _ in zip(records, counter, strict=False))
        )
    return next(counter)
