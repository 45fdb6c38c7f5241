"""The review page's questions to the store, each answered from an index."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

import sqlalchemy as sa

from comity.store.comments import DETAILS
from comity.store.database import Database, storable
from comity.store.log import Stored
from comity.store.schema import articles, clock, comments

BARS = 20
PAGE_SIZE = 50
# A search looks at this many of the newest comments that have its words.
MOST_SEARCH_HITS = 5_000

_MOST_SEARCH_WORDS = 8
_RECENT_ARTICLES = 200


Queue = Literal["open", "deferred", "done"]
Sort = Literal["risk", "oldest", "newest"]


@dataclass(frozen=True)
class View:
    """Risk runs from `low` up to but not including `high`, both in percent; 100 includes 100."""

    queue: Queue = "open"
    sort: Sort = "risk"
    article: int | None = None
    topic: str = ""
    verdict: str = ""
    label: str = ""
    text: str = ""
    low: int = 0
    high: int = 100


def matching(connection: sa.Connection, view: View) -> list[sa.ColumnElement[bool]]:
    conditions: list[sa.ColumnElement[bool]] = []
    if words := re.findall(r"[^\W_]+", view.text)[:_MOST_SEARCH_WORDS]:
        conditions.append(comments.c.pk.in_(_search(connection, words, view.queue)))
        # Joining nothing to the column keeps the planner off the queue's index, and on the hits.
        conditions.append(comments.c.queue + "" == view.queue)
    else:
        conditions.append(comments.c.queue == view.queue)
    if view.article is not None:
        conditions.append(comments.c.article_pk == view.article)
    if view.topic:
        conditions.append(
            comments.c.article_pk.in_(
                sa.select(articles.c.pk).where(articles.c.topic == storable(view.topic))
            )
        )
    if view.verdict:
        conditions.append(comments.c.verdict == storable(view.verdict))
    if view.label:
        conditions.append(has_label(view.label))
    if view.low > 0:
        conditions.append(comments.c.risk >= view.low / 100)
    if view.high < 100:
        conditions.append(comments.c.risk < view.high / 100)
    return conditions


def has_label(label: str) -> sa.ColumnElement[bool]:
    return comments.c.labels.contains(f"|{storable(label)}|", autoescape=True)


def _search(connection: sa.Connection, words: list[str], queue: str) -> Any:
    """The comments in which each of the words begins a word."""
    if connection.dialect.name == "sqlite":
        query = " AND ".join([f"queue:{queue}", *(f'text:"{word}"*' for word in words)])
        sql = "SELECT rowid FROM comment_words WHERE comment_words MATCH :query ORDER BY rowid DESC"
        values = {"query": query}
    else:
        sql = (
            "SELECT pk FROM comments WHERE queue = :queue AND "
            "to_tsvector('simple', left(text, 50000)) @@ to_tsquery('simple', :query) ORDER BY pk "
            "DESC"
        )
        values = {"query": " & ".join(f"{word}:*" for word in words), "queue": queue}
    return sa.text(f"{sql} LIMIT {MOST_SEARCH_HITS}").bindparams(**values).columns(sa.column("pk"))


def page(database: Database, view: View, offset: int = 0) -> list[Stored]:
    order = {
        "risk": comments.c.risk.desc(),
        "oldest": comments.c.created_at,
        "newest": comments.c.created_at.desc(),
    }
    with database.read() as connection:
        chosen = (
            sa.select(comments.c.pk).where(*matching(connection, view)).order_by(order[view.sort])
        )
        pks = connection.scalars(chosen.limit(PAGE_SIZE).offset(offset)).all()
        rows = {
            row["pk"]: row
            for row in connection.execute(DETAILS.where(comments.c.pk.in_(pks))).mappings()
        }
    return [rows[pk] for pk in pks if pk in rows]


def histogram(database: Database, view: View) -> list[int]:
    """How many of the view's comments fall into each bar of risk, whatever its range."""
    step = 100 // BARS
    with database.read() as connection:
        if view.text or view.topic or view.article is not None:
            # These are not ordered by risk in any index, so go through them once.
            bar = sa.cast(
                comments.c.risk * 10_000 + (0.5 if database.is_sqlite else 0), sa.Integer
            ) // (100 * step)
            query = sa.select(bar, sa.func.count()).where(
                *matching(connection, replace(view, low=0, high=100))
            )
            counts = [0] * BARS
            for index, found in connection.execute(query.group_by(sa.text("1"))):
                counts[min(index, BARS - 1)] += found
            return counts
        bars = (
            matching(connection, replace(view, low=low, high=low + step))
            for low in range(0, 100, step)
        )
        counters = [
            sa.select(sa.func.count()).select_from(comments).where(*bar).scalar_subquery()
            for bar in bars
        ]
        return list(connection.execute(sa.select(*counters)).one())


def count(database: Database, view: View) -> int:
    with database.read() as connection:
        query = sa.select(sa.func.count()).select_from(comments)
        return connection.execute(query.where(*matching(connection, view))).scalar_one()


def filter_choices(database: Database, view: View) -> tuple[list[tuple[int, str]], list[str]]:
    """The newest articles along with the view's own, and the topics."""
    named = sa.select(
        articles.c.pk,
        sa.func.coalesce(articles.c.title, articles.c.url, articles.c.id, articles.c.topic).label(
            "name"
        ),
    )
    topics = (
        sa.select(articles.c.topic).where(articles.c.topic.is_not(None)).group_by(articles.c.topic)
    )
    with database.read() as connection:
        rows = [
            *connection.execute(named.where(articles.c.pk == view.article)).mappings(),
            *connection.execute(
                named.order_by(articles.c.pk.desc()).limit(_RECENT_ARTICLES)
            ).mappings(),
        ]
        largest = connection.scalars(
            topics.order_by(sa.func.count().desc()).limit(_RECENT_ARTICLES)
        )
        return list({row["pk"]: row["name"] for row in rows}.items()), sorted(
            {*largest, view.topic} - {""}
        )


def last_decision(connection: sa.Connection) -> int:
    return int(connection.execute(sa.select(clock.c.last_decision)).scalar_one())
