"""Posts the decision feed to the forum, signed as the Standard Webhooks specification says."""

import base64
import hmac
import json
import logging
import time
from dataclasses import dataclass
from typing import Self

import httpx

from comity.errors import InputError
from comity.server import metrics
from comity.settings import text_setting
from comity.store.database import Database, get_setting, put_setting
from comity.store.log import events_after
from comity.store.queue import last_decision

_STATE = "webhook"
_EVENTS_PER_POST = 100
_TIMEOUT_SECONDS = 5
_LEASE_SECONDS = 20
_LONGEST_PAUSE_SECONDS = 300

logger = logging.getLogger("comity")


@dataclass(frozen=True)
class Webhook:
    """Its place in the feed is stored, so deliveries keep their order and outlive any server."""

    database: Database
    url: str
    secret: bytes
    client: httpx.Client

    @classmethod
    def from_settings(cls, database: Database) -> Self | None:
        url, secret = text_setting("WEBHOOK_URL"), text_setting("WEBHOOK_SECRET") or ""
        if url is None:
            return None
        try:
            address = httpx.URL(url)
            key = (
                base64.b64decode(secret[6:], validate=True)
                if secret.startswith("whsec_")
                else secret.encode()
            )
            if address.scheme not in ("http", "https") or not address.host or len(key) < 16:
                raise ValueError
        except httpx.InvalidURL, ValueError:
            raise InputError(
                "The webhook needs an http(s) COMITY_WEBHOOK_URL and a COMITY_WEBHOOK_SECRET of "
                "at least 16 characters."
            ) from None
        with database.write() as connection:
            if get_setting(connection, _STATE) is None:
                put_setting(
                    connection,
                    _STATE,
                    {"cursor": last_decision(connection), "failures": 0, "due": 0},
                )
        return cls(database, url, key, httpx.Client(timeout=_TIMEOUT_SECONDS))

    def deliver(self) -> bool:
        """Post the next decisions if they are due. Returns whether that worked."""
        with self.database.read() as connection:
            state, newest = get_setting(connection, _STATE), last_decision(connection)
        if state["due"] > time.time() or state["cursor"] >= newest:
            return False
        leased = state | {"due": time.time() + _LEASE_SECONDS}
        if not self._advance(state, leased):
            return False  # another server has it
        events = events_after(self.database, state["cursor"], _EVENTS_PER_POST)
        if events and (problem := self._post(events)):
            pause = min(2 ** min(state["failures"], 20), _LONGEST_PAUSE_SECONDS)
            logger.warning("The webhook failed (%s); trying again in %d s.", problem, pause)
            metrics.webhook_failures.inc()
            self._advance(
                leased, state | {"failures": state["failures"] + 1, "due": time.time() + pause}
            )
            return False
        return self._advance(
            leased, {"cursor": events[-1]["seq"] if events else newest, "failures": 0, "due": 0}
        )

    def _advance(self, expected: object, state: object) -> bool:
        with self.database.write() as connection:
            if is_ours := bool(get_setting(connection, _STATE) == expected):
                put_setting(connection, _STATE, state)
        return is_ours

    def _post(self, events: list[dict[str, object]]) -> str | None:
        body = json.dumps({"decisions": events})
        name, now = f"decisions-{events[0]['seq']}-{events[-1]['seq']}", int(time.time())
        signature = base64.b64encode(
            hmac.digest(self.secret, f"{name}.{now}.{body}".encode(), "sha256")
        ).decode()
        headers = {
            "content-type": "application/json",
            "webhook-id": name,
            "webhook-timestamp": str(now),
            "webhook-signature": f"v1,{signature}",
        }
        try:
            with self.client.stream("POST", self.url, content=body, headers=headers) as response:
                return None if response.is_success else f"status {response.status_code}"
        except httpx.HTTPError as error:
            return type(error).__name__
