"""API keys. They are random, so a fast hash is enough to store them safely."""

import hashlib
import re
import secrets
import time

import sqlalchemy as sa

from comity.errors import ConflictError, InputError, NotFoundError
from comity.store.database import Database, storable
from comity.store.schema import api_keys


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.@+ -]{0,63}", name):
        raise InputError(
            "A name has up to 64 letters, digits, spaces and . @ + - _: choose another."
        )


def create_key(database: Database, name: str) -> str:
    check_name(name)
    key = f"comity_{secrets.token_hex(24)}"
    with database.write() as connection:
        if connection.scalar(sa.select(api_keys.c.name).where(api_keys.c.name == name)):
            raise ConflictError(f"There is a key named {name!r}: choose another name or revoke it.")
        connection.execute(
            sa.insert(api_keys).values(name=name, digest=digest(key), created_at=time.time())
        )
    return key


def list_keys(database: Database) -> list[sa.RowMapping]:
    with database.read() as connection:
        return list(connection.execute(sa.select(api_keys).order_by(api_keys.c.name)).mappings())


def revoke_key(database: Database, name: str) -> None:
    with database.write() as connection:
        if not connection.execute(
            sa.delete(api_keys).where(api_keys.c.name == storable(name))
        ).rowcount:
            raise NotFoundError(f"There is no key named {name!r}: see comity key list.")
