import csv
from dataclasses import replace

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from support.samples import CIVIL, RUDE, write_csv

from comity.errors import ConflictError
from comity.store import bulk, moderation, queue, schema
from comity.store.comments import get_comment
from comity.store.database import Database
from comity.store.log import events_after
from comity.store.queue import View
from comity.store.statistics import statistics

ROWS = [
    ("rude", RUDE, "Rain", "weather", ""),
    ("threat", "I will find you and kill you, moron.", "Derby", "sport", ""),
    ("foreign", "Спасибо за статью.", "Derby", "sport", ""),
    ("civil", CIVIL, "Rain", "weather", ""),
    ("old", "Buy cheap watches", "Rain", "weather", "spam"),
]


@pytest.fixture
def file(tmp_path):
    columns = ("id", "text", "title", "topic", "label")
    return write_csv(tmp_path / "in.csv", [dict(zip(columns, row, strict=True)) for row in ROWS])


@pytest.fixture
def database(new_database, cli, file, monkeypatch):
    monkeypatch.setenv("COMITY_DATABASE_URL", new_database())
    monkeypatch.setenv("COMITY_SECOND_LOOK", "0")
    assert (
        "3 queued for review, 1 accepted, 0 rejected, 1 added to the history"
        in cli("import", file).out
    )
    with Database.open() as opened:
        yield opened


def shown(database, **view):
    return {comment["id"] for comment in queue.page(database, View(**view))}


def test_migrations_give_todays_tables(database):
    def is_ours(name, kind, _):
        return not (name or "").startswith(("comment_words", "ix_comments_words"))

    with database.read() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_ours})
        assert compare_metadata(context, schema.metadata) == []


def test_a_database_from_a_later_release_is_left_alone(database, cli):
    with database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = 'later'"))
    assert "newer Comity" in cli("key", "list").error


def test_importing_again_adds_nothing_and_overwrites_nothing(database, cli, file):
    assert "5 already stored" in cli("import", file).out
    write_csv(file, [{"id": "new", "text": CIVIL}, {"id": "rude", "text": "Another text"}])
    assert "--id-prefix" in cli("import", file).error
    assert shown(database, queue="done") == {"civil", "old"}


def test_filters(database):
    assert shown(database) == {"rude", "threat", "foreign"}
    assert shown(database, topic="weather") == shown(database, text="STUP idi") == {"rude"}
    assert shown(database, label="threat") == {"threat"}
    assert shown(database, label="unjudged") == shown(database, high=60) == {"foreign"}
    assert shown(database, text='"; DROP TABLE comments; --') == set()
    assert sum(queue.histogram(database, View())) == 3
    assert sum(queue.histogram(database, View(topic="sport"))) == 2


def test_bulk_takes_only_what_was_counted_and_can_be_undone(database):
    preview = bulk.preview(database, View(), "accept")
    assert preview.count == 2  # not the comment that could not be judged
    moderation.correct_spans(database, "threat", None, [], "other")
    batch, count = bulk.decide_all(database, View(), preview.as_of, "accept", "desk", None)
    assert count == 1 and shown(database) == {"threat", "foreign"}
    with pytest.raises(ConflictError):
        moderation.undo(database, batch, "other")
    assert moderation.undo(database, batch, "desk") == (["rude"], 0)
    last = events_after(database, 0, 100)[-1]
    assert (last["comment_id"], last["action"], last["status"]) == ("rude", "undo", "pending")


def test_undo_does_not_take_back_a_later_decision(database):
    batch = moderation.decide(database, "rude", "accept", "day")
    moderation.decide(
        database, "rude", "reject", "night", version=get_comment(database, "rude")["version"]
    )
    with pytest.raises(ConflictError):
        moderation.undo(database, batch, "day")


def test_the_dashboard_follows_decisions_and_undo(database):
    before = statistics(database)
    assert (before.automatic.part, before.automatic.whole, before.backlog) == (1, 4, 3)
    batch = moderation.decide(database, "civil", "reject", "desk")
    after = statistics(database)
    assert (after.overruled.part, after.overruled.whole) == (1, 1)
    assert replace(after, overruled=before.overruled) == before
    moderation.undo(database, batch, "desk")
    assert statistics(database) == before


def test_export_holds_only_what_people_decided_or_marked(database, cli, tmp_path):
    moderation.decide(database, "rude", "reject", "desk")
    moderation.correct_spans(database, "threat", None, [(20, 24), (25, 28)], "desk")
    cli("export", "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert {name: row["label"] for name, row in rows.items()} == {
        "rude": "1",
        "threat": "",
        "old": "1",
    }
    assert '"text": "kill you"' in rows["threat"]["spans"] and not rows["rude"]["spans"]
    assert "Too few rows: 2 have" in cli("train", "-o", tmp_path / "model").error
