import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from standardwebhooks import Webhook
from support.samples import CIVIL, RUDE
from support.server import Server, wait_for

SECRET = "whsec_" + "c2VjcmV0" * 4


@pytest.fixture
def forum():
    """Receives webhooks, and refuses them until `is_up`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = Webhook(SECRET).verify(
                self.rfile.read(int(self.headers["content-length"])), dict(self.headers)
            )
            is_up = forum.is_up
            (forum.received if is_up else forum.refused).extend(body["decisions"])
            self.send_response(204 if is_up else 500)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as forum:
        forum.is_up, forum.received, forum.refused = False, [], []
        threading.Thread(target=forum.serve_forever, daemon=True).start()
        yield forum
        forum.shutdown()


def score(server, texts):
    return server.api.post("/v1/score", json={"comments": [{"text": text} for text in texts]})


def waiting(server, lane):
    return f'comity_waiting_characters{{lane="{lane}"}} 0.0' not in server.api.get("/metrics").text


def test_comments_and_their_webhooks_survive_a_kill(new_database, forum):
    url = new_database()
    settings = {"WEBHOOK_URL": f"http://127.0.0.1:{forum.server_port}", "WEBHOOK_SECRET": SECRET}
    with Server(url, **settings) as first:
        ids = [first.submit(RUDE)["id"] for _ in range(5)]
        wait_for(lambda: forum.refused)
        ids.append(first.submit(CIVIL)["id"])
        first.process.kill()
    forum.is_up = True
    with Server(url, **settings) as second:
        assert [second.comment(name)["status"] for name in ids] == ["pending"] * 5 + ["accepted"]
        wait_for(lambda: len(forum.received) >= 6)
    assert [event["comment_id"] for event in forum.received] == ids


def test_two_servers_share_postgresql_and_score_while_it_is_down(postgres):
    url = postgres.new_database()
    with Server(url) as one, Server(url) as other:
        comment = one.submit(RUDE)
        assert other.comment(comment["id"]) == comment
        postgres.stop()
        try:
            refusal = one.api.post("/v1/comments", json={"id": "1", "text": CIVIL})
            assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
            assert score(one, [CIVIL]).status_code == 200
        finally:
            postgres.start()
        assert one.submit(CIVIL)["status"] == "accepted"


def test_overload_is_refused_and_a_single_comment_overtakes_a_batch(sqlite_url):
    with Server(sqlite_url, THREADS=1) as server, ThreadPoolExecutor() as pool:
        batch = pool.submit(score, server, [CIVIL * 4] * 250)
        wait_for(lambda: waiting(server, "bulk"))
        refusal = score(server, ["a" * 150_000] * 10)
        assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "1")
        assert score(server, [RUDE]).status_code == 200 and not batch.done()

        server.process.terminate()  # a clean shutdown finishes what was admitted
        assert len(batch.result().json()["results"]) == 250
        assert server.process.wait(30) == 0
