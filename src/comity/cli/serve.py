"""`comity serve` and `comity demo`."""

from typing import Annotated

from typer import Option

from comity.cli.options import Model

Port = Annotated[int, Option(min=0, max=65535, envvar="COMITY_PORT", help="0 picks a free one.")]


def serve(
    port: Port = 8000,
    host: Annotated[
        str, Option(envvar="COMITY_HOST", help="0.0.0.0 opens it to other machines.")
    ] = "127.0.0.1",
    model: Model = None,
) -> None:
    """Serve the APIs and the review page."""
    from comity.server import run
    from comity.store.database import Database

    with Database.open() as database:
        run.serve(database, host, port, model)


def demo(port: Port = 8000) -> None:
    """Try the review page on example comments, in a temporary store."""
    from comity.review.demo import demo_store
    from comity.server import run

    with demo_store() as database:
        run.serve(database, "127.0.0.1", port, is_demo=True)
