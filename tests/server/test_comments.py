"""Comity's own API, on SQLite and on PostgreSQL."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.samples import CIVIL, RUDE
from support.server import Server

from comity.store.erasure import erase_older_than


@pytest.fixture(scope="module")
def server(new_database):
    with Server(new_database()) as running:
        yield running


def decide(server, comment, action, **more):
    return server.api.post(f"/v1/comments/{comment['id']}/decision", json={"action": action} | more)


def test_score_equals_the_library(server, moderator):
    reply = server.api.post(
        "/v1/score", json={"comments": [{"text": RUDE, "title": "A"}, {"text": ""}]}
    )
    assert reply.json()["results"] == [moderator.score(text).to_dict() for text in (RUDE, "")]


def test_a_comment_is_stored_once_however_often_it_is_sent(server):
    body = {"id": "story/1", "text": RUDE, "title": "Rain", "url": "https://example.org/weather/1"}
    with ThreadPoolExecutor(6) as pool:
        codes = pool.map(lambda _: server.api.post("/v1/comments", json=body).status_code, range(6))
    assert sorted(codes) == [200] * 5 + [201]
    stored = server.comment("story/1")
    assert (stored["status"], stored["title"], stored["topic"]) == ("pending", "Rain", "weather")
    assert len(server.feed("story/1")) == 1


def test_an_edit_is_judged_again_and_cannot_overrule_a_moderator(server):
    comment = server.submit(CIVIL)
    assert comment["status"] == "accepted"
    assert server.submit(RUDE, id=comment["id"])["status"] == "pending"
    decide(server, comment, "reject")
    assert server.submit(CIVIL, id=comment["id"])["status"] == "pending"


def test_a_rejection_reaches_the_feed_and_has_a_statement(server):
    comment = server.submit("Du bist ein Idiot.")
    statement = decide(server, comment, "reject", rule="insult", moderator="desk").json()[
        "statement"
    ]
    assert (statement["rule"], statement["automatic"]) == ("insult", False)
    assert "Beleidigung" in statement["text"] and "Idiot" in statement["text"]
    scored, rejected = server.feed(comment["id"])
    assert (rejected["status"], rejected["moderator"], rejected["model"]) == (
        "rejected",
        "desk",
        comment["model"],
    )
    assert server.api.get("/v1/decisions", params={"cursor": scored["seq"]}).json() == {
        "decisions": [rejected],
        "cursor": rejected["seq"],
    }


def test_nobody_is_overruled_unknowingly(server):
    comment = server.submit(RUDE)
    first = decide(server, comment, "reject", moderator="day").json()
    assert decide(server, comment, "accept", moderator="night").status_code == 409
    assert (
        decide(server, comment, "accept", moderator="night", version=comment["version"]).status_code
        == 409
    )
    assert (
        decide(server, comment, "accept", moderator="night", version=first["version"]).status_code
        == 200
    )


def test_characters_that_databases_dislike(server):
    body = b'{"id": "odd", "text": "\\u0000 \\ud83d you idiot", "title": "\\u0000"}'
    stored = server.api.post("/v1/comments", content=body).json()
    assert stored["text"] == "\ufffd \ufffd you idiot"


def test_erasure_by_comment_and_by_author(server):
    first, second, other = (server.submit(f"Zyxwvut {RUDE}", author_id=name) for name in "aab")
    assert server.api.delete("/v1/authors/a").json() == {"erased": 2}
    assert [
        server.api.get(f"/v1/comments/{c['id']}").status_code for c in (first, second, other)
    ] == [404, 404, 200]
    assert server.api.delete(f"/v1/comments/{other['id']}").json() == {"erased": 1}
    if server.database.is_sqlite:
        files = Path(server.database.engine.url.database).parent.iterdir()
        assert not any(b"yxwvut" in file.read_bytes() for file in files)


def test_retention_spares_recent_and_waiting_comments(server, monkeypatch):
    decided, waiting = server.submit(CIVIL), server.submit(RUDE)
    assert erase_older_than(server.database, 1) == 0
    later = time.time() + 2 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    erase_older_than(server.database, 1)
    assert (
        "error" in server.comment(decided["id"]) and server.comment(waiting["id"])["text"] == RUDE
    )


def test_no_generated_request_gives_a_500(server, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    options = [
        "--checks",
        "not_a_server_error,response_schema_conformance",
        "--phases",
        "fuzzing",
        "--max-examples",
        "20",
        "--seed",
        "1",
    ]
    done = subprocess.run(
        [*command, *options, "-H", f"Authorization: Bearer {server.key}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
