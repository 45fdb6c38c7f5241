"""Commands on the store: import, export, keys and accounts."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, prompt

import comity
from comity.cli.options import File, Model, reads_files

if TYPE_CHECKING:
    from comity.files.readers.source import ReadOptions
    from comity.store.database import Database

Name = Annotated[str, Argument()]


def _database() -> Database:
    from comity.store.database import Database

    return Database.open()


@reads_files("text", "id", "title", "label", "article", "url", "topic", "parent", "author", "date")
def import_comments(
    reading: ReadOptions,
    file: File,
    model: Model = None,
    id_prefix: Annotated[str, Option(help="Put this before the file's ids.")] = "",
    update: Annotated[
        bool, Option("--update", help="Take a known id with another text as an edit.")
    ] = False,
) -> None:
    """Fill the queue from a file, or the history where rows have labels."""
    from comity.files.table import open_table
    from comity.store.comments import second_look_share
    from comity.store.importing import import_table
    from comity.store.models import chosen_model

    with open_table(file, reading) as table, _database() as database:
        moderator = comity.load(model or chosen_model(database))
        counts = import_table(database, moderator, table, second_look_share(), id_prefix, update)
    print(
        f"{counts['review']:,} queued for review, {counts['accept']:,} accepted, "
        f"{counts['reject']:,} rejected, "
        f"{counts['history']:,} added to the history, {counts['unchanged']:,} already stored."
    )


def export(
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help="A .jsonl, .csv, .parquet or .xlsx file."),
    ],
    log: Annotated[bool, Option("--log", help="Write the log of all decisions instead.")] = False,
) -> None:
    """Write people's decisions and span corrections in the form that training reads."""
    from comity.files.atomic import refuse_input
    from comity.store.exporting import export_log, export_training_data

    with _database() as database:
        refuse_input(output, [Path(database.engine.url.database or "")])
        print(f"{(export_log if log else export_training_data)(database, output):,} rows written.")


def create_key(name: Name) -> None:
    """Print a new API key. It cannot be shown again."""
    from comity.store import keys

    with _database() as database:
        print(keys.create_key(database, name))


def list_keys() -> None:
    """List the keys' names."""
    from comity.store import keys
    from comity.store.log import iso_time

    with _database() as database:
        for key in keys.list_keys(database):
            print(f"{key['name']}\tcreated {iso_time(key['created_at'])}")


def revoke_key(name: Name) -> None:
    """Revoke a key, on running servers too."""
    from comity.store import keys

    with _database() as database:
        keys.revoke_key(database, name)


def _password() -> str:
    if sys.stdin.isatty():
        return str(prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


def create_user(
    name: Name,
    admin: Annotated[bool, Option("--admin", help="May manage models and accounts.")] = False,
) -> None:
    """Create an account. The password is asked for, or read from stdin."""
    from comity.store import accounts

    with _database() as database:
        accounts.create_user(database, name, _password(), admin)


def list_users() -> None:
    """List the accounts."""
    from comity.store import accounts

    with _database() as database:
        for user in accounts.list_users(database):
            print(f"{user.name}\t{'admin' if user.is_admin else 'moderator'}")


def set_password(name: Name) -> None:
    """Set a new password and end the account's sessions."""
    from comity.store import accounts

    with _database() as database:
        accounts.set_password(database, name, _password())


def remove_user(name: Name) -> None:
    """Remove an account. Its decisions stay in the log."""
    from comity.store import accounts

    with _database() as database:
        accounts.remove_user(database, name)
