import pytest
from support.browser import chromium, log_in
from support.server import Server

from comity.store.accounts import create_user

PASSWORD = "a long test password"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    with Server(f"sqlite:///{folder}/comity.db", MODELS_DIR=folder / "models") as running:
        running.models, running.password = folder / "models", PASSWORD
        for name in ("admin", "desk"):
            create_user(running.database, name, PASSWORD, is_admin=name == "admin")
        yield running


@pytest.fixture
def visit(browser, server):
    """Opens a logged-in page. A script error or a breach of the content policy fails the test."""
    contexts, faults = [], []

    def open_page(address="", name="desk", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda note: "Content Security" in note.text and faults.append(note.text)
        )
        page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
        log_in(page, server.url, name, PASSWORD)
        page.goto(f"{server.url}/{address}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
