"""`comity check` and `comity score`."""

import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import comity
from comity.cli.options import AsJson, Model, RejectAbove, ReviewAbove, reads_files
from comity.errors import InputError

if TYPE_CHECKING:
    from comity.files.readers.source import ReadOptions

_COLOURS = {"accept": "green", "review": "yellow", "reject": "red"}


def check(
    text: Annotated[str, Argument(help="The comment, or - for stdin.")],
    title: Annotated[str | None, Option(help="The title of its article.")] = None,
    model: Model = None,
    as_json: AsJson = False,
    review_above: ReviewAbove = None,
    reject_above: RejectAbove = None,
) -> None:
    """Judge one comment and highlight its toxic words."""
    from comity.files.table import explained
    from comity.files.writers.json_rows import json_line

    if text == "-":
        with explained("standard input", None):
            text = sys.stdin.buffer.read().decode()
    result = comity.load(model, review_above=review_above, reject_above=reject_above).score(
        text, title=title
    )
    if as_json:
        sys.stdout.buffer.write(json_line(result.to_dict()).encode())
    else:
        _show(text, result)


def _show(text: str, result: comity.Result) -> None:
    from rich.console import Console
    from rich.text import Text

    from comity.highlights import pieces
    from comity.terminal import printable

    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    has_colour = console.is_terminal and console.color_system and not console.no_color
    shown = Text()
    for part, score in pieces(printable(text), result.to_dict()["spans"]):
        marked = part if has_colour else f"[{part}]"
        shown.append(*((part,) if score is None else (marked, "bold white on red")))
    console.print(shown)
    verdict = Text(result.verdict, f"bold {_COLOURS[result.verdict]}")
    console.print(
        Text.assemble("\n", verdict, ": " * bool(result.reasons), "; ".join(result.reasons))
    )
    width = max(map(len, result.scores), default=0)
    for name, value in result.scores.items():
        console.print(
            f"  {printable(name):{width}}  {value:.2f}  {'#' * round(20 * value)}".rstrip()
        )


@reads_files("text", "id", "title")
def score(
    reading: ReadOptions,
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Files of comments, or - for stdin.")
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A .jsonl, .json, .csv, .tsv, .parquet, .xlsx or .html file; a folder for "
            "several files.  [default: JSON Lines on stdout]",
        ),
    ] = None,
    model: Model = None,
    mask: Annotated[
        bool, Option("--mask", help="Add each text with its toxic words masked.")
    ] = False,
    review_above: ReviewAbove = None,
    reject_above: RejectAbove = None,
    output_format: Annotated[
        str, Option("--format", help="The ending of the files written to a folder.")
    ] = "jsonl",
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Score on a Ray cluster: auto, local or its address."),
    ] = None,
) -> None:
    """Score files of comments."""
    from comity.files.atomic import refuse_input
    from comity.files.table import open_table
    from comity.files.writers.json_rows import json_line
    from comity.scoring.file_job import FileJob, verdict_counts
    from comity.terminal import say

    outputs = _outputs(files, output, output_format)
    for target in filter(None, outputs):
        refuse_input(target, files)
    moderator = comity.load(model, review_above=review_above, reject_above=reject_above)
    tally: Counter[str] = Counter()
    with ExitStack() as stack:
        scorer = None
        if ray:
            from comity.scoring.cluster import cluster_scorer

            scorer = stack.enter_context(cluster_scorer(moderator, ray))
        for file, path in zip(files, outputs, strict=True):
            with open_table(file, reading) as table:
                job = FileJob(moderator, table, mask, scorer)
                if path:
                    job.write(path)
                else:
                    sys.stdout.buffer.writelines(
                        json_line(record).encode() for record in job.records()
                    )
                    sys.stdout.buffer.flush()
                tally += job.tally
    say(verdict_counts(tally))


def _outputs(files: list[Path], output: Path | None, ending: str) -> list[Path | None]:
    if output is None or (len(files) == 1 and not output.is_dir()):
        return [output] * len(files)
    if output.suffix and not output.is_dir():
        raise InputError(f"Several files need a folder as -o, and {output} is none.")
    stems = [Path(file.name.removesuffix(".gz")).stem for file in files]
    if len(set(stems)) < len(stems):
        raise InputError("Two of the files have the same name: score them into separate folders.")
    output.mkdir(parents=True, exist_ok=True)
    return [output / f"{stem}.{ending.lstrip('.')}" for stem in stems]
