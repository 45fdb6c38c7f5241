"""The log of decisions: the one way a comment's state changes, and the feed that reports it."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from comity.store.database import Database, upsert
from comity.store.schema import clock, comments, decisions, tallies

DAY = 86_400
EVENT_FIELDS = [
    "seq",
    "at",
    "comment_id",
    "action",
    "status",
    "automatic",
    "moderator",
    "rule",
    "note",
    "model",
]

_TALLY_KEYS = ("day", "verdict", "status", "by_person", "second_look")
_SET_STATE = sa.update(comments).where(comments.c.pk == sa.bindparam("of"))

Stored = Mapping[Any, Any]


@dataclass(frozen=True, slots=True)
class Entry:
    """`status` is pending, accepted or rejected; `queue` is open, deferred or done."""

    comment: Stored
    action: str
    status: str
    queue: str
    by_person: bool
    actor: str | None = None
    rule: str | None = None
    note: str | None = None
    # For an undo: the earlier decision that is in force again.
    restores: int | None = None
    is_history: bool = False


def record(connection: sa.Connection, entries: Sequence[Entry]) -> int:
    """Log the entries as one batch and apply them to their comments. Returns the batch's number."""
    advance = sa.update(clock).values(last_decision=clock.c.last_decision + len(entries))
    batch: int = (
        connection.execute(advance.returning(clock.c.last_decision)).scalar_one() - len(entries) + 1
    )
    now = time.time()
    logged, states = [], []
    for seq, entry in enumerate(entries, batch):
        state = {"status": entry.status, "queue": entry.queue, "by_person": entry.by_person}
        states.append(
            state
            | {"of": entry.comment["pk"], "decision_seq": entry.restores or seq, "version": seq}
        )
        logged.append(
            state
            | {
                name: getattr(entry, name)
                for name in ("action", "actor", "rule", "note", "is_history")
            }
            | {"seq": seq, "batch": batch, "at": now, "comment_id": entry.comment["id"]}
            | {
                "model": entry.comment["model"],
                "previous_seq": entry.comment["decision_seq"] or None,
            }
        )
    if entries:
        connection.execute(sa.insert(decisions), logged)
        connection.execute(_SET_STATE, states)
        before = [entry.comment for entry in entries]
        retally(
            connection, before, [{**old, **new} for old, new in zip(before, states, strict=True)]
        )
    return batch


def retally(connection: sa.Connection, before: Iterable[Stored], after: Iterable[Stored]) -> None:
    changes: Counter[tuple[Any, ...]] = Counter()
    for step, rows in ((-1, before), (1, after)):
        for row in rows:
            if row["decision_seq"] and not row["is_history"]:
                changes[(int(row["stored_at"] // DAY), *(row[key] for key in _TALLY_KEYS[1:]))] += (
                    step
                )
    if rows := [
        dict(zip(_TALLY_KEYS, key, strict=True), count=n) for key, n in changes.items() if n
    ]:
        insert = upsert(connection, tallies)
        total = {"count": tallies.c["count"] + insert.excluded["count"]}
        connection.execute(
            insert.on_conflict_do_update(index_elements=_TALLY_KEYS, set_=total), rows
        )


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def as_event(row: Stored) -> dict[str, Any]:
    """A log entry as the feed, the webhook and the export show it. It holds no comment text."""
    derived = {
        "at": iso_time(row["at"]),
        "automatic": not row["by_person"],
        "moderator": row["actor"],
    }
    return {name: derived[name] if name in derived else row[name] for name in EVENT_FIELDS}


def events_after(
    database: Database, cursor: int, limit: int, with_history: bool = False
) -> list[dict[str, Any]]:
    """Imported history is left out by default: the forum made those decisions itself."""
    query = (
        sa.select(decisions).where(decisions.c.seq > cursor).order_by(decisions.c.seq).limit(limit)
    )
    with database.read() as connection:
        rows = connection.execute(query if with_history else query.where(~decisions.c.is_history))
        return [as_event(row) for row in rows.mappings()]


def all_events(database: Database) -> Iterator[dict[str, Any]]:
    cursor = 0
    while page := events_after(database, cursor, 2_000, with_history=True):
        yield from page
        cursor = page[-1]["seq"]


def latest_events(database: Database, limit: int) -> list[dict[str, Any]]:
    with database.read() as connection:
        rows = connection.execute(
            sa.select(decisions).order_by(decisions.c.seq.desc()).limit(limit)
        )
        return [as_event(row) for row in rows.mappings()]
