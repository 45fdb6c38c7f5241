import json
import re
import socket

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.server import wait_for

from comity.server.errors import ApiError
from comity.server.guard import MAX_DEPTH, DepthCheck
from comity.store.keys import list_keys


def test_every_api_route_needs_a_key(server):
    paths = httpx.get(f"{server.url}/openapi.json").json()["paths"]
    assert len(paths) >= 9
    for path, methods in paths.items():
        for method in methods:
            assert httpx.request(method, server.url + path.replace("{id}", "1")).status_code in (
                401,
                403,
            )


def test_keys_are_hashed_and_revoked_at_once(server, cli, monkeypatch):
    monkeypatch.setenv("COMITY_DATABASE_URL", str(server.database.engine.url))
    key = cli("key", "create", "forum").out.removesuffix("\n")

    def status():
        return httpx.get(
            f"{server.url}/v1/decisions", headers={"Authorization": f"Bearer {key}"}
        ).status_code

    assert status() == 200
    assert "forum" in cli("key", "list").out and key not in str(list_keys(server.database))
    cli("key", "revoke", "forum")
    wait_for(lambda: status() == 401, 5)


def test_logs_and_metrics_hold_no_key_or_text(server):
    server.api.post(
        f"/v1alpha1/comments:analyze?key={server.key}", json={"comment": {"text": "private words"}}
    )
    refusal = server.api.post("/v1/score", json={"comments": "private words"})
    metrics = server.api.get("/metrics").text
    assert 'route="/v1/score",status="422"' in metrics
    for output in (server.log, metrics, refusal.text):
        assert server.key not in output and "private" not in output


@pytest.mark.parametrize(
    ("length", "start", "status"), [(10**9, b"", b"413"), (10**6, b"[" * 100, b"400")]
)
def test_a_huge_or_deep_body_is_refused_before_it_has_arrived(server, length, start, status):
    head = (
        f"POST /v1/score HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {server.key}\r\n"
        f"Content-Length: {length}\r\n\r\n"
    )
    with socket.create_connection(
        ("127.0.0.1", httpx.URL(server.url).port), timeout=10
    ) as connection:
        connection.sendall(head.encode() + start)
        assert connection.recv(100).split()[1] == status


@given(st.text('[]{}"\\a'), st.integers(MAX_DEPTH - 2, MAX_DEPTH + 2), st.integers(1, 9))
def test_depth_is_counted_outside_strings_in_any_chunks(text, depth, size):
    body = f"[{json.dumps(text)},{'[' * (depth - 1)}{json.dumps(text)}{']' * depth}".encode()
    check, refused = DepthCheck(), False
    try:
        for start in range(0, len(body), size):
            check.feed(body[start : start + size])
    except ApiError:
        refused = True
    assert refused == (depth > MAX_DEPTH)


def test_the_api_docs_load_nothing_from_elsewhere(server):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', httpx.get(f"{server.url}/docs").text)
    assert addresses and all(address.startswith("/") for address in addresses)
    assert {httpx.get(server.url + address).status_code for address in addresses} == {200}
