"""Stores judged comments and reads them back."""

import hashlib
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from comity.errors import NotFoundError
from comity.files.labelled import url_topic
from comity.results import ATTRIBUTES, REJECT, Result
from comity.scoring.policy import unsupported_language
from comity.settings import number_setting
from comity.store.database import Database, storable, upsert
from comity.store.log import Entry, Stored, record, retally
from comity.store.schema import articles, comments, decisions

MAX_ID = 256
# The label of a comment that is empty, too long or in another language.
UNJUDGED = "unjudged"

_STATUS = {"accept": "accepted", "review": "pending", "reject": "rejected"}
_parents = comments.alias("parents")

# A comment with its article, its parent's text and the decision in force.
DETAILS = (
    sa.select(
        comments,
        articles.c.id.label("article_id"),
        articles.c.title,
        articles.c.url,
        articles.c.topic,
        _parents.c.text.label("parent_text"),
        decisions.c.actor,
        decisions.c.rule,
        decisions.c.note,
        decisions.c.at.label("decided_at"),
    )
    .outerjoin(articles, articles.c.pk == comments.c.article_pk)
    .outerjoin(_parents, _parents.c.id == comments.c.parent_id)
    .outerjoin(decisions, decisions.c.seq == comments.c.decision_seq)
)


@dataclass(frozen=True, slots=True)
class Article:
    id: str | None = None
    url: str | None = None
    title: str | None = None
    topic: str | None = None

    @property
    def key(self) -> str | None:
        name = self.id or self.url or self.title or self.topic
        return hashlib.sha256(storable(name).encode()).hexdigest()[:32] if name else None


@dataclass(frozen=True, slots=True)
class Submission:
    """`rejected` is a decision that the forum made before: such a comment is history."""

    id: str
    text: str
    article: Article
    parent_id: str | None = None
    author_id: str | None = None
    created_at: float | None = None
    rejected: bool | None = None


def second_look_share() -> float:
    """The share of automatic decisions that also go to a moderator, at random."""
    share = number_setting("SECOND_LOOK", float, 0, 1)
    return 0.02 if share is None else share


def find_comment(connection: sa.Connection, comment_id: str) -> Stored:
    row = (
        connection.execute(DETAILS.where(comments.c.id == storable(comment_id))).mappings().first()
    )
    if row is None:
        raise NotFoundError("There is no comment with this id.")
    return row


def get_comment(database: Database, comment_id: str) -> Stored:
    with database.read() as connection:
        return find_comment(connection, comment_id)


def decided_by_people(database: Database, limit: int) -> list[Stored]:
    """The latest decisions first."""
    query = DETAILS.where(comments.c.by_person == sa.true()).order_by(
        comments.c.decision_seq.desc()
    )
    with database.read() as connection:
        return list(connection.execute(query.limit(limit)).mappings())


def known_title(database: Database, article: Article) -> str | None:
    """The article's title, as given now or with an earlier comment."""
    if article.title or not article.key:
        return article.title
    with database.read() as connection:
        title: str | None = connection.scalar(
            sa.select(articles.c.title).where(articles.c.key == article.key)
        )
    return title


def stored_by_id(connection: sa.Connection, ids: Sequence[str]) -> dict[str, Stored]:
    rows = connection.execute(sa.select(comments).where(comments.c.id.in_(ids))).mappings()
    return {row["id"]: row for row in rows}


def add_comments(
    connection: sa.Connection, judged: Sequence[tuple[Submission, Result]], second_look: float
) -> list[str]:
    """Store comments with different ids. Returns "new", "edited" or "unchanged" for each."""
    existing = stored_by_id(connection, [submission.id for submission, _ in judged])
    article_pks = _article_pks(connection, [submission.article for submission, _ in judged])
    now = time.time()
    outcomes, new_rows, changed = [], [], []
    for submission, result in judged:
        old = existing.get(submission.id)
        if old and old["text"] == storable(submission.text):
            outcomes.append("unchanged")
            continue
        outcomes.append("edited" if old else "new")
        changed.append((submission, old))
        values = _judgement(submission, result)
        is_automatic = result.verdict != "review" and submission.rejected is None
        values["second_look"] = is_automatic and random.random() < second_look
        if old:
            retally(connection, [old], [])
            connection.execute(sa.update(comments).where(comments.c.pk == old["pk"]), values)
            continue
        new_rows.append(
            values
            | {
                "id": submission.id,
                "parent_id": submission.parent_id,
                "author_id": submission.author_id,
            }
            | {"article_pk": article_pks.get(submission.article.key)}
            | {"created_at": submission.created_at or now, "stored_at": now}
        )
    if new_rows:
        connection.execute(sa.insert(comments), new_rows)
    if changed:
        rows = stored_by_id(connection, [submission.id for submission, _ in changed])
        record(
            connection,
            [_first_entry(connection, rows[s.id], s, is_edit=bool(old)) for s, old in changed],
        )
    return outcomes


def _judgement(submission: Submission, result: Result) -> dict[str, Any]:
    scores = result.scores
    labels = [name for name in scores if name not in ("toxicity", REJECT) and scores[name] >= 0.5]
    labels.sort(key=scores.__getitem__, reverse=True)
    risk = max((scores[name] for name in (*ATTRIBUTES, REJECT) if name in scores), default=0.0)
    if not scores or unsupported_language(result.reasons):
        labels.append(UNJUDGED)
        risk = max(risk, 0.5)  # it sorts in the middle, not among the harmless
    return {
        "text": storable(submission.text),
        "is_history": submission.rejected is not None,
        "verdict": result.verdict,
        "risk": risk,
        "labels": f"|{'|'.join(labels)}|" if labels else "",
        "language": result.language,
        "model": result.model,
        "reasons": result.reasons,
        "scores": scores,
        "spans": [span | {"text": storable(span["text"])} for span in result.to_dict()["spans"]],
        "corrected_spans": None,
        # No decision is in force until `record` makes one.
        **{
            "status": "pending",
            "queue": "open",
            "by_person": False,
            "decision_seq": 0,
            "version": 0,
        },
    }


def history_entry(row: Stored, rejected: bool) -> Entry:
    status = "rejected" if rejected else "accepted"
    return Entry(row, "import", status, "done", by_person=True, is_history=True)


def _first_entry(
    connection: sa.Connection, row: Stored, submission: Submission, is_edit: bool
) -> Entry:
    if submission.rejected is not None:
        return history_entry(row, submission.rejected)
    status, reasons = _STATUS[row["verdict"]], row["reasons"]
    if is_edit and status == "accepted" and _last_human_status(connection, row["id"]) == "rejected":
        # Otherwise changing one letter would overrule the moderator.
        status, reasons = "pending", ["edited after a moderator rejected it"]
        held = {"verdict": "review", "reasons": reasons, "second_look": False}
        connection.execute(sa.update(comments).where(comments.c.pk == row["pk"]), held)
        row = {**row, **held}
    queue = "open" if status == "pending" or row["second_look"] else "done"
    return Entry(
        row, "edit" if is_edit else "score", status, queue, False, note="; ".join(reasons) or None
    )


def _last_human_status(connection: sa.Connection, comment_id: str) -> str | None:
    by_people = sa.select(decisions.c.status).where(
        decisions.c.comment_id == comment_id, decisions.c.by_person | (decisions.c.action == "undo")
    )
    status: str | None = connection.scalar(by_people.order_by(decisions.c.seq.desc()).limit(1))
    return status


def _article_pks(connection: sa.Connection, given: Sequence[Article]) -> dict[str | None, int]:
    """Store the articles, keeping what is known where a later comment says less."""
    pks: dict[str | None, int] = {}
    insert = upsert(connection, articles)
    merged = {
        name: sa.func.coalesce(insert.excluded[name], articles.c[name])
        for name in ("url", "title", "topic")
    }
    statement = insert.on_conflict_do_update(index_elements=["key"], set_=merged).returning(
        articles.c.pk
    )
    for article in dict.fromkeys(given):
        if key := article.key:
            topic = (article.topic or url_topic(article.url or "") or "").strip().lower()[:MAX_ID]
            values = {"id": article.id, "url": article.url, "title": article.title, "topic": topic}
            row = {name: storable(value) if value else None for name, value in values.items()}
            pks[key] = connection.execute(statement, row | {"key": key}).scalar_one()
    return pks
