"""The `comity` command. Commands import what they need when they run, so that help is quick."""

import signal
import sys

import typer

from comity.cli import evaluate, score, serve, store, train
from comity.errors import ComityError


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


app = _group("Self-hosted comment moderation in German and English.")
app.command()(score.check)
app.command()(score.score)
app.command()(train.train)
app.command()(train.train_spans)
app.command()(train.adapt)
app.command()(evaluate.evaluate)
app.command()(serve.serve)
app.command()(serve.demo)
app.command("import")(store.import_comments)
app.command()(store.export)

_keys = _group("Manage API keys.")
_keys.command("create")(store.create_key)
_keys.command("list")(store.list_keys)
_keys.command("revoke")(store.revoke_key)
app.add_typer(_keys, name="key")

_users = _group("Manage the review page's accounts.")
_users.command("create")(store.create_user)
_users.command("list")(store.list_users)
_users.command("password")(store.set_password)
_users.command("remove")(store.remove_user)
app.add_typer(_users, name="user")


def main() -> None:
    # Unwinding on a termination signal removes half-written output.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="comity")
    except (ComityError, OSError) as error:
        from comity.terminal import say

        say(f"Error: {' '.join(str(error).splitlines())}")
        sys.exit(1)
