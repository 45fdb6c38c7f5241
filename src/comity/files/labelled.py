"""Reads comments with their articles, topics and labels, for training and evaluation."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from comity.errors import InputError
from comity.files.columns import NAMES, listing, named_column, plain_name
from comity.files.dates import read_dates
from comity.files.labels import ACCEPTED, REJECTED, label_word, read_label
from comity.files.table import Row, Table
from comity.results import ATTRIBUTES, OFF_TOPIC, REJECT

_FIRST_FOLDER = re.compile(r"(?:[a-z]+://[^/?#]*|[^/?#]*\.[^/?#]*)?(?:/\d+(?=/))*/([^/?#]+)")


@dataclass(frozen=True, slots=True)
class LabelledComment:
    """`labels` maps a score's name to whether it applies; "reject" is the moderators' decision."""

    text: str
    labels: dict[str, bool] = field(default_factory=dict)
    title: str | None = None
    article: str | None = None
    topic: str | None = None
    date: datetime | None = None
    id: str | None = None


def url_topic(url: str) -> str | None:
    """The first part of the path, as "sport" in /sport/handball/, passing over numbers."""
    match = _FIRST_FOLDER.match(url.strip().lower())
    return match[1] if match else None


def topic_of(row: Row) -> str | None:
    return row["topic"].strip().lower() or url_topic(row["url"])


def label_columns(table: Table, requested: Sequence[str] = ()) -> dict[str, str]:
    """The column behind each score: the decision as "reject", and the others under their names."""
    columns = list(dict.fromkeys(named_column(table.sheet.columns, name) for name in requested))
    decision = table.roles.get("label")
    if columns and "label" not in table.options.columns:
        named = (column for column in columns if _holds_decisions(table, column))
        is_plain = decision and plain_name(decision) == "label"
        decision = decision if decision in columns else next(named, decision if is_plain else None)
    if not decision and not columns:
        raise InputError(
            f"{table.name} has no label column (found {listing(table.sheet.columns)}): name the "
            "moderators' decisions with --label-column."
        )
    reserved = (*ATTRIBUTES, OFF_TOPIC, REJECT)
    further = {f"site_{c}" if c in reserved else c: c for c in columns if c != decision}
    return ({REJECT: decision} if decision else {}) | further


def _holds_decisions(table: Table, column: str) -> bool:
    if plain_name(column) in {*NAMES["label"], *ACCEPTED}:
        return True
    return any(label_word(row, column) in REJECTED | ACCEPTED for row in table)


def read_labelled(
    table: Table, columns: dict[str, str], topic: str | None = None, with_dates: bool = False
) -> list[LabelledComment]:
    dates = read_dates(table) if with_dates else [None] * len(table)
    comments = []
    for row, date in zip(table, dates, strict=True):
        labels = {name: read_label(row, column, name == REJECT) for name, column in columns.items()}
        rated = {name: value for name, value in labels.items() if value is not None}
        comment = row.comment()
        article = row["article"] or row["url"] or comment.title
        comments.append(
            LabelledComment(
                comment.text, rated, comment.title, article, topic_of(row), date, comment.id
            )
        )
    return comments if topic is None else _of_topic(comments, topic, table.name)


def _of_topic(comments: list[LabelledComment], topic: str, file: str) -> list[LabelledComment]:
    chosen = [comment for comment in comments if comment.topic == topic.strip().lower()]
    if not chosen:
        topics = [name for name, _ in Counter(c.topic for c in comments if c.topic).most_common()]
        remedy = f"choose one of {listing(topics)}" if topics else "add a topic or url column"
        raise InputError(f"{file} has no comments on the topic {topic!r}: {remedy}.")
    return chosen
