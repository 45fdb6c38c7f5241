"""One decision for a whole range of the queue, counted before it is made."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from comity.errors import InputError
from comity.store.comments import UNJUDGED
from comity.store.database import Database
from comity.store.log import Stored, record
from comity.store.moderation import decision_entry
from comity.store.queue import View, has_label, last_decision, matching
from comity.store.schema import comments

MAX_BULK = 5_000
_EXAMPLES = 5
BulkAction = Literal["accept", "reject"]


@dataclass(frozen=True)
class Preview:
    """`count` stops at one over MAX_BULK. `as_of` is the log entry at which it was taken."""

    count: int
    as_of: int
    most_doubtful: list[Stored]


def _selection(connection: sa.Connection, view: View, as_of: int) -> sa.Select[*tuple[object, ...]]:
    """Second looks and what the model could not judge must be read one by one."""
    waiting = (comments.c.status == "pending", comments.c.version <= as_of, ~has_label(UNJUDGED))
    return sa.select(comments).where(*matching(connection, view), *waiting).limit(MAX_BULK + 1)


def preview(database: Database, view: View, action: BulkAction) -> Preview:
    with database.read() as connection:
        as_of = last_decision(connection)
        selection = _selection(connection, view, as_of)
        counted = selection.with_only_columns(comments.c.pk).subquery()
        count = connection.execute(sa.select(sa.func.count()).select_from(counted)).scalar_one()
        doubt = comments.c.risk.desc() if action == "accept" else comments.c.risk
        examples = connection.execute(selection.order_by(doubt).limit(_EXAMPLES)).mappings()
        return Preview(count, as_of, list(examples))


def decide_all(
    database: Database, view: View, as_of: int, action: BulkAction, actor: str, rule: str | None
) -> tuple[int, int]:
    """Decide what `view` showed at log entry `as_of` and nobody touched since: (batch, count)."""
    with database.write() as connection:
        rows = connection.execute(_selection(connection, view, as_of)).mappings().all()
        if len(rows) > MAX_BULK:
            raise InputError(f"One action decides at most {MAX_BULK:,} comments: narrow the range.")
        entries = [decision_entry(row, action, actor, rule, "in bulk") for row in rows]
        return record(connection, entries), len(rows)
