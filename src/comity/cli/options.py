"""Options that several commands share."""

import functools
import inspect
from annotationlib import Format
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

File = Annotated[
    Path,
    Argument(
        help="CSV, TSV, JSON, JSON Lines, Parquet, xlsx, a WordPress or Disqus export, or - for "
        "stdin."
    ),
]
Model = Annotated[Path | None, Option(metavar="DIR", help="A folder from train or train-spans.")]
ReviewAbove = Annotated[
    float | None, Option(help="Hold comments with an attribute above this.  [default: 0.6]")
]
RejectAbove = Annotated[
    float | None, Option(help="Reject comments with toxicity above this.  [default: never]")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Labels = Annotated[
    list[str] | None, Option("--label", metavar="COLUMN", help="A label column; may be repeated.")
]
Topic = Annotated[str | None, Option(help="Use only this topic's comments.")]

_COLUMN_HELP = {
    "text": "The comments' column; a number if the file has no header.",
    "label": "The column of moderators' decisions.",
    "article": "The column of article ids.",
    "parent": "The column of parent comments' ids.",
}


def reads_files(*roles: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command --encoding and a --ROLE-column for each role, gathered in its `reading`."""
    helps = {
        f"{role}_column": _COLUMN_HELP.get(role, f"The {role} column; '' for none.")
        for role in roles
    }
    helps["encoding"] = "The file's encoding.  [default: utf-8]"
    if "date" in roles:
        helps["date_format"] = "How dates are written, such as %d/%m/%Y."

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            from comity.files.readers.source import ReadOptions

            columns = {
                role: name
                for role in roles
                if (name := arguments.pop(f"{role}_column")) is not None
            }
            reading = ReadOptions(
                columns, arguments.pop("encoding"), arguments.pop("date_format", None)
            )
            command(reading=reading, **arguments)

        signature = inspect.signature(command, annotation_format=Format.FORWARDREF)
        own = [p for p in signature.parameters.values() if p.name != "reading"]
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[str | None, Option(help=text)],
            )
            for name, text in helps.items()
        ]
        run.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
        return run

    return decorate
