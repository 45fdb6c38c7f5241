"""The first tables, and the word index for searching comments."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

_ADD_WORDS = "INSERT INTO comment_words(rowid, text, queue) VALUES (new.pk, new.text, new.queue);"
_DROP_WORDS = (
    "INSERT INTO comment_words(comment_words, rowid, text, queue) "
    "VALUES ('delete', old.pk, old.text, old.queue);"
)
_WORD_INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE comment_words USING fts5(text, queue, content=comments, "
        "content_rowid=pk, detail=column, columnsize=0)",
        f"CREATE TRIGGER words_added AFTER INSERT ON comments BEGIN {_ADD_WORDS} END",
        f"CREATE TRIGGER words_dropped AFTER DELETE ON comments BEGIN {_DROP_WORDS} END",
        "CREATE TRIGGER words_changed AFTER UPDATE OF text, queue ON comments "
        f"WHEN old.text != new.text OR old.queue != new.queue BEGIN {_DROP_WORDS} {_ADD_WORDS} END",
    ],
    "postgresql": [
        "CREATE INDEX comment_words ON comments USING gin (to_tsvector('simple', left(text, "
        "50000)))"
    ],
}


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
        sa.UniqueConstraint("digest"),
    )
    op.create_table(
        "articles",
        sa.Column("pk", _SERIAL, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("topic", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("key"),
    )
    op.create_index(op.f("ix_articles_topic"), "articles", ["topic"], unique=False)
    op.create_table(
        "clock",
        sa.Column("last_decision", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("last_decision"),
    )
    op.create_table(
        "comments",
        sa.Column("pk", _SERIAL, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("article_pk", sa.BigInteger(), nullable=True),
        sa.Column("parent_id", sa.Text(), nullable=True),
        sa.Column("author_id", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("stored_at", sa.Double(), nullable=False),
        sa.Column("is_history", sa.Boolean(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("risk", sa.Double(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("second_look", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("by_person", sa.Boolean(), nullable=False),
        sa.Column("decision_seq", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("reasons", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("scores", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("spans", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("corrected_spans", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("id"),
    )
    op.create_index(op.f("ix_comments_author_id"), "comments", ["author_id"], unique=False)
    op.create_index(
        "ix_comments_by_age",
        "comments",
        ["queue", "created_at", "verdict", "labels", "article_pk", "risk"],
        unique=False,
    )
    op.create_index(
        "ix_comments_by_article",
        "comments",
        ["article_pk", "queue", "risk", "verdict", "labels", "created_at"],
        unique=False,
    )
    op.create_index(
        "ix_comments_by_person", "comments", ["by_person", "decision_seq"], unique=False
    )
    op.create_index(
        "ix_comments_by_risk",
        "comments",
        ["queue", "risk", "verdict", "labels", "article_pk"],
        unique=False,
    )
    op.create_index(op.f("ix_comments_stored_at"), "comments", ["stored_at"], unique=False)
    op.create_table(
        "decisions",
        sa.Column("seq", _SERIAL, autoincrement=False, nullable=False),
        sa.Column("comment_id", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("by_person", sa.Boolean(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=True),
        sa.Column("rule", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("previous_seq", sa.BigInteger(), nullable=True),
        sa.Column("batch", sa.BigInteger(), nullable=False),
        sa.Column("is_history", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index(op.f("ix_decisions_batch"), "decisions", ["batch"], unique=False)
    op.create_index(op.f("ix_decisions_comment_id"), "decisions", ["comment_id"], unique=False)
    op.create_table(
        "feedback",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("comment_id", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("labels", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("stored_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index(op.f("ix_feedback_comment_id"), "feedback", ["comment_id"], unique=False)
    op.create_index(op.f("ix_feedback_stored_at"), "feedback", ["stored_at"], unique=False)
    op.create_table(
        "login_attempts",
        sa.Column("pk", _SERIAL, nullable=False),
        sa.Column("user_name", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("pk"),
    )
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("user_name", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "tallies",
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("by_person", sa.Boolean(), nullable=False),
        sa.Column("second_look", sa.Boolean(), nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("day", "verdict", "status", "by_person", "second_look"),
    )
    op.create_table(
        "users",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("is_admin", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.execute("INSERT INTO clock VALUES (0)")
    for statement in _WORD_INDEX[op.get_bind().dialect.name]:
        op.execute(statement)
