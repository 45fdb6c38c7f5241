import re
import tomllib

import httpx
import pytest
from support import ROOT
from support.samples import RUDE

from comity.store.accounts import create_user, remove_user


def token(client, address):
    return re.search(r'name="token" value="(\w+)"', client.get(address).text)[1]


def log_in(client, name, password):
    return client.post(
        "/login", data={"name": name, "password": password, "token": token(client, "/login")}
    )


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url) as opened:
        yield opened


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/bulk?action=accept",
        "/mark?comment=1",
        "/try",
        "/dashboard",
        "/log",
        "/log.csv",
        "/models",
        "/accounts",
    ],
)
def test_pages_need_a_login(client, path):
    token(client, "/login")
    assert client.get(path).headers["location"] == "./login"


def test_a_login_starts_a_new_guarded_session_and_logout_ends_it(client, server):
    token(client, "/login")
    before = client.cookies["comity_session"]
    cookie = log_in(client, "Desk", server.password).headers["set-cookie"]
    assert before not in cookie and "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]
    assert {client.get(path).status_code for path in ("/models", "/accounts")} == {403}
    client.post("/logout", data={"token": token(client, "/")})
    assert client.get("/").status_code == 303


def test_a_form_needs_the_pages_token(client, server):
    comment = server.submit(RUDE)
    log_in(client, "desk", server.password)
    form = {"comment": comment["id"], "version": comment["version"], "choice": "accept"}
    signed = form | {"token": token(client, "/")}
    assert client.post("/decide", data=form).status_code == 403
    assert (
        client.post("/decide", data=signed, headers={"Sec-Fetch-Site": "cross-site"}).status_code
        == 403
    )
    assert server.comment(comment["id"])["status"] == "pending"
    assert client.post("/decide", data=signed).status_code == 303
    assert f"{comment['id']},accept,accepted,false,desk" in client.get("/log.csv").text


def test_guessing_is_throttled(client, server):
    create_user(server.database, "guessed", server.password, is_admin=False)
    assert [log_in(client, "guessed", "wrong").status_code for _ in range(5)] == [401] * 5
    assert log_in(client, "guessed", server.password).status_code == 429


def test_a_removed_account_is_logged_out(client, server):
    create_user(server.database, "leaver", server.password, is_admin=False)
    log_in(client, "leaver", server.password)
    assert client.get("/dashboard").status_code == 200
    remove_user(server.database, "leaver")
    assert client.get("/dashboard").status_code == 303


def test_the_first_start_says_how_to_create_the_admin(server):
    assert "comity user create NAME --admin" in server.log


def test_both_languages_have_the_same_phrases():
    def blanks(language):
        phrases = tomllib.loads((ROOT / f"src/comity/translations/{language}.toml").read_text())
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in phrases.items()}

    assert blanks("de") == blanks("en")
