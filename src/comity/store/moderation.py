"""What moderators do: decide, undo, and correct the marked words."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

import sqlalchemy as sa

from comity.errors import ConflictError, InputError
from comity.store.comments import find_comment, stored_by_id
from comity.store.database import Database, storable
from comity.store.log import Entry, Stored, record
from comity.store.schema import comments, decisions

Action = Literal["accept", "reject", "defer"]
Rule = Literal["insult", "hate", "threat", "profanity", "spam", "off_topic", "illegal", "other"]

RULES = get_args(Rule)


def decision_entry(
    comment: Stored, action: Action, actor: str, rule: str | None, note: str | None
) -> Entry:
    if action == "defer":
        if comment["queue"] == "done":
            raise ConflictError("This comment is decided, so there is nothing to defer.")
        return Entry(comment, action, comment["status"], "deferred", comment["by_person"], actor)
    rule = (rule or "other") if action == "reject" else None
    return Entry(
        comment, action, f"{action}ed", "done", True, actor, rule, storable(note) if note else None
    )


def _check_version(comment: Stored, version: int | None) -> None:
    if version is not None and version != comment["version"]:
        who = comment["actor"] or "the model"
        raise ConflictError(
            f"This comment changed in the meantime: it is {comment['status']} ({who})."
        )


def decide(
    database: Database,
    comment_id: str,
    action: Action,
    actor: str,
    *,
    version: int | None = None,
    rule: str | None = None,
    note: str | None = None,
) -> int:
    """Record a decision and return its batch. It fails if the comment is no longer at `version`.

    Without a version, it fails rather than overturn what another person decided.
    """
    with database.write() as connection:
        comment = find_comment(connection, comment_id)
        _check_version(comment, version)
        entry = decision_entry(comment, action, actor, rule, note)
        if version is None and comment["by_person"]:
            if (comment["status"], comment["actor"], comment["rule"]) == (
                entry.status,
                actor,
                entry.rule,
            ):
                return int(comment["decision_seq"])  # a repeated request
            if comment["actor"] != actor and comment["status"] != entry.status:
                raise ConflictError(
                    f"Someone else has {comment['status']} this comment: send its version to "
                    "overrule that."
                )
        return record(connection, [entry])


def undo(database: Database, batch: int, actor: str) -> tuple[list[str], int]:
    """Take back one of `actor`'s own actions: the ids restored, and how many had changed since."""
    own = (
        decisions.c.batch == batch,
        decisions.c.actor == actor,
        decisions.c.action.in_(get_args(Action)),
    )
    before = decisions.alias("before")
    query = sa.select(decisions.c.seq.label("undone"), before).join(
        before, before.c.seq == decisions.c.previous_seq
    )
    with database.write() as connection:
        made = connection.execute(query.where(*own)).mappings().all()
        rows = stored_by_id(connection, [row["comment_id"] for row in made])
        entries = [
            Entry(
                comment,
                "undo",
                row["status"],
                row["queue"],
                row["by_person"],
                actor,
                row["rule"],
                restores=row["seq"],
            )
            for row in made
            if (comment := rows.get(row["comment_id"])) and comment["decision_seq"] == row["undone"]
        ]
        if not entries:
            raise ConflictError(
                "This can no longer be undone: the comment changed in the meantime."
            )
        record(connection, entries)
        return [entry.comment["id"] for entry in entries], len(made) - len(entries)


def correct_spans(
    database: Database, comment_id: str, version: int, bounds: Sequence[tuple[int, int]], actor: str
) -> None:
    with database.write() as connection:
        comment = find_comment(connection, comment_id)
        _check_version(comment, version)
        spans: list[dict[str, Any]] = []
        done = 0
        for start, end in sorted(bounds):
            if not done <= start < end <= len(comment["text"]):
                raise InputError("The spans overlap or lie outside the text.")
            if spans and comment["text"][done:start] == " ":  # neighbours form one span
                start = spans.pop()["start"]
            spans.append(
                {"start": start, "end": end, "text": comment["text"][start:end], "score": 1.0}
            )
            done = end
        connection.execute(
            sa.update(comments).where(comments.c.pk == comment["pk"]), {"corrected_spans": spans}
        )
        state = (comment["status"], comment["queue"], comment["by_person"])
        record(
            connection,
            [
                Entry(
                    comment,
                    "mark",
                    *state,
                    actor,
                    comment["rule"],
                    restores=comment["decision_seq"],
                )
            ],
        )
