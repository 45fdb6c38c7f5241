"""The connection to the store, which brings its tables up to date on opening."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite

from comity.errors import InputError, StoreUnavailableError
from comity.settings import data_folder, text_setting
from comity.store import schema

_WAIT_SECONDS = 10
_MIGRATION_LOCK = 0x636F6D69


class Database(AbstractContextManager["Database"]):
    def __init__(self, url: str) -> None:
        try:
            address = sa.make_url(url.replace("postgres://", "postgresql://", 1))
        except sa.exc.ArgumentError, ValueError:
            raise InputError(
                "COMITY_DATABASE_URL is not a URL: use sqlite:///FILE or postgresql://…."
            ) from None
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.name = address.set(query={}).render_as_string(hide_password=True)
        self.engine = _sqlite_engine(address) if self.is_sqlite else _postgres_engine(address)
        # SQLite's own waiting for a lock is by polling, which is slow and unfair.
        self._one_writer = threading.Lock() if self.is_sqlite else nullcontext()

    @classmethod
    def open(cls, url: str | None = None) -> Self:
        url = url or text_setting("DATABASE_URL")
        if url is None:
            data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            url = sa.URL.create(
                "sqlite", database=str(data_folder() / "comity.db")
            ).render_as_string()
        database = cls(url)
        database.migrate()
        return database

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    def migrate(self) -> None:
        config = Config()
        config.set_main_option(
            "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
        )
        with self.read() as connection:
            # Servers that start together take turns.
            lock = (
                "BEGIN IMMEDIATE"
                if self.is_sqlite
                else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            )
            connection.exec_driver_sql(lock)
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise InputError(
                    f"The database {self.name} is from a newer Comity: upgrade this one."
                ) from None
            connection.commit()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.IntegrityError, sa.exc.DataError, sa.exc.ProgrammingError:
            raise
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            # Only the first line: later ones can quote stored values.
            cause = str(getattr(error, "orig", "no free connection")).partition("\n")[0]
            raise StoreUnavailableError(
                f"The database {self.name} is unavailable ({cause}): check it and "
                "COMITY_DATABASE_URL."
            ) from None

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """A transaction that is the only writer, on any server, and is on disk when it ends."""
        with self._one_writer, self.read() as connection:
            connection.execute(
                sa.update(schema.clock).values(last_decision=schema.clock.c.last_decision)
            )
            yield connection
            connection.commit()


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def get_setting(connection: sa.Connection, name: str) -> Any:
    return connection.scalar(
        sa.select(schema.settings.c.value).where(schema.settings.c.name == name)
    )


def put_setting(connection: sa.Connection, name: str, value: Any) -> None:
    insert = upsert(connection, schema.settings).values(name=name, value=value)
    connection.execute(
        insert.on_conflict_do_update(index_elements=["name"], set_={"value": insert.excluded.value})
    )


def storable(text: str) -> str:
    """`text` at the same length, without the characters that a database cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "\N{REPLACEMENT CHARACTER}")


def _sqlite_engine(address: sa.URL) -> sa.Engine:
    if address.database in (None, "", ":memory:"):
        raise InputError("An in-memory database would lose everything: use sqlite:///FILE.")
    path = Path(address.database or "")
    if path.parent.is_dir() and not path.exists():
        path.touch(0o600)
    engine = sa.create_engine(
        address, hide_parameters=True, max_overflow=60, connect_args={"timeout": _WAIT_SECONDS}
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres_engine(address: sa.URL) -> sa.Engine:
    if address.get_backend_name() != "postgresql":
        raise InputError(
            f"Comity stores in SQLite or PostgreSQL, not {address.drivername}: change "
            "COMITY_DATABASE_URL."
        )
    try:
        return sa.create_engine(
            address.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_pre_ping=True,
            pool_timeout=_WAIT_SECONDS,
            connect_args={
                "connect_timeout": 3,
                "tcp_user_timeout": 1000 * _WAIT_SECONDS,
                "client_encoding": "utf8",
            },
        )
    except ImportError:
        raise InputError(
            "PostgreSQL needs the 'postgres' extra: run pip install '.[postgres]' in Comity's "
            "folder."
        ) from None
