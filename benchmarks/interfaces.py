"""Scoring through the library, the command line and HTTP, on small and large inputs."""

import csv
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import batched
from pathlib import Path

import polars

import comity
from benchmarks.common import (
    COMITY,
    arguments,
    print_table,
    run,
    seconds,
    short_comments,
    untuned_comments,
)
from tests.support.server import Server


def write_comments(path: Path, texts: list[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return path


def post_batches(server: Server, texts: list[str]) -> None:
    for batch in batched(texts, 1000):
        body = {"comments": [{"text": text} for text in batch]}
        server.api.post("/v1/score", json=body).raise_for_status()


def by_size(
    inputs: dict[str, list[str]], server: Server, folder: Path
) -> Iterator[tuple[str, ...]]:
    moderator = comity.load()
    moderator.score("Warm.")

    def library(texts: list[str]) -> object:
        if len(texts) == 1:
            return moderator.score(texts[0])
        return sum(1 for _ in moderator.score_many(texts))

    for name, texts in inputs.items():
        file = write_comments(folder / "in.csv", texts)
        own = seconds(partial(library, texts))
        command = run(COMITY, "score", file, "-o", folder / "out.jsonl")
        http = seconds(partial(post_batches, server, texts))
        times = (f"{s:.3f} s" if s < 1 else f"{s:.1f} s" for s in (own, command.seconds, http))
        yield name, *times, f"{command.megabytes:.0f} MB"


def features(texts: list[str], server: Server, folder: Path) -> Iterator[tuple[str, str]]:
    """Each as a multiple of the library's time for the same comments."""
    moderator, file = comity.load(), write_comments(folder / "in.csv", texts)
    labelled = folder / "labelled.csv"
    polars.DataFrame({"text": texts, "label": [n % 2 for n in range(len(texts))]}).write_csv(
        labelled
    )
    store = f"COMITY_DATABASE_URL=sqlite:///{folder}/import.db"

    def singly(path: str, body: Callable[[int, str], object]) -> None:
        for number, text in enumerate(texts):
            server.api.post(path, json=body(number, text)).raise_for_status()

    def moderations() -> None:
        for batch in batched(texts, 100):
            server.api.post("/v1/moderations", json={"input": batch}).raise_for_status()

    jobs: dict[str, Callable[[], object]] = {
        "`score_table`, Polars": lambda: moderator.score_table(polars.Series(texts)),
        "`comity score --mask` to HTML": lambda: run(
            COMITY, "score", file, "--mask", "-o", folder / "out.html"
        ),
        "`comity evaluate --report`": lambda: run(
            COMITY, "evaluate", labelled, "--report", folder / "report.html"
        ),
        "`comity import`": lambda: run("env", store, COMITY, "import", file),
        "`/v1/moderations`, 100 a request": moderations,
        "`/v1/comments`, one at a time": lambda: singly(
            "/v1/comments", lambda number, text: {"id": number, "text": text}
        ),
    }
    library = seconds(lambda: list(moderator.score_many(texts)))
    for name, job in jobs.items():
        yield name, f"{seconds(job) / library:.2f}"


def main() -> None:
    options = arguments(__doc__, large=200_000)
    real = untuned_comments(options.data)
    inputs = {
        "1 comment": real[:1],
        "2,000 comments": real[:2000],
        "1 comment of 100,000 characters": [" ".join(real[::2])[:100_000]],
        **{
            f"{count:,} short comments": short_comments(options.data, count)
            for count in (options.large // 10, options.large)
        },
    }
    with tempfile.TemporaryDirectory() as folder, Server(f"sqlite:///{folder}/s.db") as server:
        print_table(
            ["Feature, 2,000 comments", "Time against the library"],
            features(real[:2000], server, Path(folder)),
        )
        print_table(
            ["Input", "Library", "`comity score`", "`/v1/score`", "Peak memory of `comity score`"],
            by_size(inputs, server, Path(folder)),
        )


if __name__ == "__main__":
    main()
