"""Starts the server and stops it cleanly."""

import logging
import signal
import socket
from functools import partial
from pathlib import Path

import uvicorn

from comity.errors import InputError
from comity.server.app import create_app
from comity.server.background import Chore, running
from comity.server.keys import KeyCheck
from comity.server.live_model import LiveModel
from comity.server.services import Services
from comity.server.webhook import Webhook
from comity.server.workers import Workers
from comity.settings import number_setting, text_setting
from comity.store.accounts import list_users
from comity.store.comments import second_look_share
from comity.store.database import Database
from comity.store.erasure import erase_older_than
from comity.store.keys import list_keys
from comity.store.models import ModelChoices
from comity.terminal import say


def serve(
    database: Database, host: str, port: int, model: Path | None = None, is_demo: bool = False
) -> None:
    """A demo ignores the settings that would reach outside its temporary store."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    live = LiveModel(database, ModelChoices(model))
    services = Services(
        database, live, Workers(live.moderator.threads), KeyCheck(database), second_look_share()
    )
    chores: list[Chore] = [(live.follow, 2)]
    if not is_demo and (webhook := Webhook.from_settings(database)):
        chores.append((webhook.deliver, 0.5))
    if days := number_setting("RETENTION_DAYS", float, 0, 36_500):
        chores.append((partial(erase_older_than, database, days), 3600))
    config = uvicorn.Config(
        create_app(services),
        log_level="warning",
        access_log=False,  # Perspective's keys are in the query string
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=30,
        forwarded_allow_ips=text_setting("TRUSTED_PROXIES") or "127.0.0.1,::1",
    )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error.strerror}): choose another --port or --host."
        ) from None
    # Connections inherit this. Without it, each answer's body waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    say(
        f"Comity is at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/ "
        f"with {live.moderator.name}."
    )
    if not any(user.is_admin for user in list_users(database)):
        say("To use the review page, create an admin: comity user create NAME --admin")
    if not list_keys(database):
        say("To use the API, create a key: comity key create NAME")
    # uvicorn raises the signal again once it has finished all requests; by then it means nothing.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    with listener, running(chores):
        uvicorn.Server(config).run([listener])
