"""The review page's accounts, logins and sessions."""

import secrets
import threading
import time
from dataclasses import dataclass
from functools import cache

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from comity.errors import ComityError, ConflictError, InputError, NotFoundError
from comity.store.database import Database, storable
from comity.store.keys import check_name, digest
from comity.store.schema import login_attempts, sessions, users

SESSION_SECONDS = 12 * 3600
THROTTLE_SECONDS = 15 * 60
MIN_PASSWORD = 10

# Failed logins allowed in THROTTLE_SECONDS. One address cannot lock an account for the others.
_MOST_FAILURES = {("user_name", "address"): 5, ("address",): 30, ("user_name",): 50}

_hasher = PasswordHasher()
_one_hash_at_a_time = threading.Lock()  # each takes 64 MB


class ThrottledError(ComityError):
    """Too many failed logins."""


@dataclass(frozen=True)
class User:
    name: str
    is_admin: bool


def _hash(password: str) -> str:
    if len(password) < MIN_PASSWORD:
        raise InputError(f"The password is too short: use at least {MIN_PASSWORD} characters.")
    with _one_hash_at_a_time:
        return _hasher.hash(storable(password))


@cache
def _decoy_hash() -> str:
    return _hash(secrets.token_hex())


def _account(name: str) -> str:
    return storable(name).strip().lower()


def create_user(database: Database, name: str, password: str, is_admin: bool) -> None:
    check_name(name := _account(name))
    password_hash = _hash(password)
    with database.write() as connection:
        if connection.scalar(sa.select(users.c.name).where(users.c.name == name)):
            raise ConflictError(f"There is an account named {name!r}: choose another name.")
        connection.execute(
            sa.insert(users).values(name=name, password_hash=password_hash, is_admin=is_admin)
        )


def set_password(database: Database, name: str, password: str) -> None:
    _change_user(database, name, sa.update(users).values(password_hash=_hash(password)))


def remove_user(database: Database, name: str) -> None:
    _change_user(database, name, sa.delete(users))


def _change_user(database: Database, name: str, change: sa.Update | sa.Delete) -> None:
    """Either change also ends the account's sessions and its lock-out."""
    name = _account(name)
    with database.write() as connection:
        if not connection.execute(change.where(users.c.name == name)).rowcount:
            raise NotFoundError(f"There is no account named {name!r}: see comity user list.")
        connection.execute(sa.delete(sessions).where(sessions.c.user_name == name))
        connection.execute(
            sa.delete(login_attempts).where(login_attempts.c.user_name == digest(name))
        )


def list_users(database: Database) -> list[User]:
    with database.read() as connection:
        return [
            User(row.name, row.is_admin)
            for row in connection.execute(sa.select(users).order_by(users.c.name))
        ]


def log_in(database: Database, name: str, password: str, address: str) -> str | None:
    """A new session's token, or None if name or password is wrong."""
    name, now = _account(name), time.time()
    # Hashed, since people type passwords into the name field.
    attempt = {"user_name": digest(name), "address": storable(address)}
    with database.write() as connection:
        connection.execute(
            sa.delete(login_attempts).where(login_attempts.c.at < now - THROTTLE_SECONDS)
        )
        for columns, most in _MOST_FAILURES.items():
            earlier = (
                sa.select(sa.func.count())
                .select_from(login_attempts)
                .filter_by(**{c: attempt[c] for c in columns})
            )
            if connection.execute(earlier).scalar_one() >= most:
                raise ThrottledError
        # Counted before the slow check, so that parallel guesses are throttled too.
        connection.execute(sa.insert(login_attempts).values(at=now, **attempt))
        stored = connection.scalar(sa.select(users.c.password_hash).where(users.c.name == name))
    expected = stored or _decoy_hash()  # an unknown name takes as long as a known one
    try:
        with _one_hash_at_a_time:
            _hasher.verify(expected, storable(password))
    except VerificationError:
        return None
    token = secrets.token_urlsafe(32)
    with database.write() as connection:
        connection.execute(sa.delete(login_attempts).filter_by(**attempt))
        connection.execute(sa.delete(sessions).where(sessions.c.expires_at < now))
        connection.execute(
            sa.insert(sessions).values(
                digest=digest(token), user_name=name, expires_at=now + SESSION_SECONDS
            )
        )
    return token


def session_user(database: Database, token: str) -> User | None:
    query = sa.select(users).join(sessions, sessions.c.user_name == users.c.name)
    with database.read() as connection:
        row = connection.execute(
            query.where(sessions.c.digest == digest(token), sessions.c.expires_at > time.time())
        ).first()
    return User(row.name, row.is_admin) if row else None


def log_out(database: Database, token: str) -> None:
    with database.write() as connection:
        connection.execute(sa.delete(sessions).where(sessions.c.digest == digest(token)))
