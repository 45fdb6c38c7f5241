"""The tables as they are today. Every change needs a migration. Times are Unix seconds."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

# SQLite numbers rows by itself only in a column of exactly this type.
_Serial = BigInteger().with_variant(Integer, "sqlite")
_Json = JSON(none_as_null=True)

# One row. Every write locks it first, so decisions are committed in the order of their numbers.
clock = Table(
    "clock", metadata, Column("last_decision", BigInteger, primary_key=True, autoincrement=False)
)

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", _Json),
)

articles = Table(
    "articles",
    metadata,
    Column("pk", _Serial, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("id", Text),
    Column("url", Text),
    Column("title", Text),
    Column("topic", Text, index=True),
)

comments = Table(
    "comments",
    metadata,
    Column("pk", _Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("article_pk", BigInteger),
    Column("parent_id", Text),
    Column("author_id", Text, index=True),
    Column("created_at", Double, nullable=False),
    Column("stored_at", Double, nullable=False, index=True),
    Column("is_history", Boolean, nullable=False),
    # The model's judgement.
    Column("verdict", Text, nullable=False),
    Column("risk", Double, nullable=False),
    Column("labels", Text, nullable=False),  # those that apply, strongest first: |threat|insult|
    Column("language", Text),
    Column("model", Text, nullable=False),
    Column("second_look", Boolean, nullable=False),
    # The decision in force. `version` is the number of the comment's latest log entry.
    Column("status", Text, nullable=False),
    Column("queue", Text, nullable=False),
    Column("by_person", Boolean, nullable=False),
    Column("decision_seq", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("text", Text, nullable=False),
    Column("reasons", _Json, nullable=False),
    Column("scores", _Json, nullable=False),
    Column("spans", _Json, nullable=False),
    Column("corrected_spans", _Json),
    # These hold every column that the review page filters by, so it never reads a row in vain.
    Index("ix_comments_by_risk", "queue", "risk", "verdict", "labels", "article_pk"),
    Index("ix_comments_by_age", "queue", "created_at", "verdict", "labels", "article_pk", "risk"),
    Index(
        "ix_comments_by_article",
        "article_pk",
        "queue",
        "risk",
        "verdict",
        "labels",
        "created_at",
    ),
    Index("ix_comments_by_person", "by_person", "decision_seq"),
)

# The log. Each row holds the state that it left the comment in.
decisions = Table(
    "decisions",
    metadata,
    Column("seq", _Serial, primary_key=True, autoincrement=False),
    Column("comment_id", Text, nullable=False, index=True),
    Column("action", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("queue", Text, nullable=False),
    Column("by_person", Boolean, nullable=False),
    Column("actor", Text),
    Column("rule", Text),
    Column("note", Text),
    Column("model", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("previous_seq", BigInteger),
    # The first number among the decisions made by one action.
    Column("batch", BigInteger, nullable=False, index=True),
    Column("is_history", Boolean, nullable=False),
)

# Comments counted by day of arrival and present state, so that the dashboard reads few rows.
tallies = Table(
    "tallies",
    metadata,
    Column("day", Integer, primary_key=True),
    Column("verdict", Text, primary_key=True),
    Column("status", Text, primary_key=True),
    Column("by_person", Boolean, primary_key=True),
    Column("second_look", Boolean, primary_key=True),
    Column("count", BigInteger, nullable=False),
)

feedback = Table(
    "feedback",
    metadata,
    Column("key", Text, primary_key=True),
    Column("comment_id", Text, index=True),
    Column("text", Text, nullable=False),
    Column("title", Text),
    Column("url", Text),
    Column("labels", _Json, nullable=False),
    Column("stored_at", Double, nullable=False, index=True),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
)

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("password_hash", Text, nullable=False),
    Column("is_admin", Boolean, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("user_name", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    Column("pk", _Serial, primary_key=True),
    Column("user_name", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("at", Double, nullable=False),
)
