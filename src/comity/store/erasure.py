"""Removes comments for good: on request, or when the retention period is over."""

import time

import sqlalchemy as sa

from comity.store.database import Database, storable
from comity.store.log import DAY
from comity.store.schema import comments, decisions, feedback

_AT_ONCE = 2_000


def erase_comment(database: Database, comment_id: str) -> int:
    comment_id = storable(comment_id)
    return _erase(database, comments.c.id == comment_id, feedback.c.comment_id == comment_id)


def erase_author(database: Database, author_id: str) -> int:
    return _erase(database, comments.c.author_id == storable(author_id), sa.false())


def erase_older_than(database: Database, days: float) -> int:
    """Comments that still wait for a decision are kept."""
    limit = time.time() - days * DAY
    decided = (comments.c.stored_at < limit) & (comments.c.status != "pending")
    return _erase(database, decided, feedback.c.stored_at < limit)


def _erase(
    database: Database, of_comments: sa.ColumnElement[bool], of_feedback: sa.ColumnElement[bool]
) -> int:
    """The log keeps who decided what and when, and loses its notes, which may quote the text."""
    erased = 0
    while True:
        with database.write() as connection:
            ids = connection.scalars(
                sa.select(comments.c.id).where(of_comments).limit(_AT_ONCE)
            ).all()
            connection.execute(
                sa.update(decisions).where(decisions.c.comment_id.in_(ids)).values(note=None)
            )
            connection.execute(sa.delete(feedback).where(feedback.c.comment_id.in_(ids)))
            erased += connection.execute(sa.delete(comments).where(comments.c.id.in_(ids))).rowcount
            if len(ids) < _AT_ONCE:
                erased += connection.execute(sa.delete(feedback).where(of_feedback)).rowcount
                break
    if erased and database.is_sqlite:
        # Deleted words linger in the search index until it is merged, and rows in the journal.
        with database.write() as connection:
            connection.exec_driver_sql(
                "INSERT INTO comment_words(comment_words) VALUES ('optimize')"
            )
        with database.read() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return erased
