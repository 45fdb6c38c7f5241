"""A real `comity serve` in its own process."""

import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from comity.store.database import Database
from comity.store.keys import create_key


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Server:
    """`api` sends a valid key. Further keywords are COMITY_* settings."""

    def __init__(
        self,
        database_url,
        *arguments,
        command=(sys.executable, "-m", "comity", "serve"),
        **settings,
    ):
        self.database = Database.open(database_url)
        self.key = create_key(self.database, secrets.token_hex(4))
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "log"
        chosen = {
            "DATABASE_URL": database_url,
            "SECOND_LOOK": 0,
            "DATA_DIR": self._folder.name,
        } | settings
        environment = os.environ | {f"COMITY_{name}": str(value) for name, value in chosen.items()}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, "--port", "0", *map(str, arguments)],
                env=environment,
                stdout=log,
                stderr=log,
            )
        self.url = wait_for(self._address)[0]
        self.api = httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {self.key}"}, timeout=60
        )
        self.api.get("/healthz").raise_for_status()

    def _address(self):
        assert self.process.poll() is None, self.log
        return re.search(r"http://127\.0\.0\.1:\d+", self.log)

    @property
    def log(self):
        return self._log.read_text()

    def submit(self, text, **fields):
        body = {"id": secrets.token_hex(6), "text": text} | fields
        return self.api.post("/v1/comments", json=body).raise_for_status().json()

    def comment(self, comment_id):
        return self.api.get(f"/v1/comments/{comment_id}").json()

    def feed(self, comment_id):
        events = self.api.get("/v1/decisions", params={"limit": 1000}).json()["decisions"]
        return [event for event in events if event["comment_id"] == comment_id]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.api.close()
        self.process.terminate()
        self.process.wait(60)
        self.database.engine.dispose()
        log = self.log
        self._folder.cleanup()
        assert " ERROR " not in log and "Traceback" not in log, log
