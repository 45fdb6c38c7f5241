"""A temporary store with model-written example comments."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from comity.files.table import open_table
from comity.scoring.moderator import load
from comity.store.accounts import create_user
from comity.store.database import Database
from comity.store.importing import import_table
from comity.store.keys import create_key
from comity.terminal import say

_COMMENTS = Path(__file__).with_name("demo_comments.csv")
_SECOND_LOOK = 0.25  # enough for a few to appear


@contextmanager
def demo_store() -> Iterator[Database]:
    with (
        tempfile.TemporaryDirectory(prefix="comity-demo-") as folder,
        Database.open(f"sqlite:///{Path(folder) / 'demo.db'}") as database,
    ):
        with open_table(_COMMENTS) as table:
            import_table(database, load(), table, _SECOND_LOOK)
        password = secrets.token_hex(6)
        create_user(database, "demo", password, is_admin=True)
        say(f"Log in as demo with the password {password}")
        say(f"The API key is {create_key(database, 'demo')}")
        say("Everything in this demo is deleted when you stop it with Ctrl+C.")
        yield database
