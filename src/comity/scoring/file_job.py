"""Scores a file into a file, and picks up where an interrupted run left off."""

import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, tee
from pathlib import Path
from typing import IO, get_args

from comity.files.atomic import whole_file
from comity.files.layout import Layout
from comity.files.table import Row, Table
from comity.files.writers import Record, writer_for
from comity.results import Comment, Result, Verdict
from comity.scoring.moderator import Moderator
from comity.terminal import progress_bar, say

Scorer = Callable[[Iterable[Comment]], Iterator[Result]]


def verdict_counts(tally: Counter[str]) -> str:
    counts = ", ".join(f"{tally[verdict]:,} {verdict}" for verdict in get_args(Verdict))
    unscored = f" ({tally['unscored']:,} empty or too long to score)" if tally["unscored"] else ""
    return f"Verdicts: {counts}{unscored}."


class FileJob:
    """`tally` counts the verdicts, and under "unscored" the empty or overlong texts."""

    def __init__(
        self, moderator: Moderator, table: Table, mask: bool = False, scorer: Scorer | None = None
    ) -> None:
        self._moderator, self._table, self._mask = moderator, table, mask
        self._scorer = scorer or moderator.score_many
        self.tally: Counter[str] = Counter()

    def records(self) -> Iterator[Record]:
        return self._joined(self._layout(""), self._scored(iter(self._table)))

    def write(self, output: Path) -> None:
        write = writer_for(output)
        layout = self._layout(output.suffix.lower())
        with whole_file(output) as draft:
            if draft == output:  # a pipe has nothing to resume
                write(draft, layout.columns, self._joined(layout, self._scored(iter(self._table))))
                return
            journal = output.with_name(f".{output.name}.progress")
            journal.touch(0o600)
            with journal.open("r+b") as file:
                write(draft, layout.columns, self._joined(layout, self._resumed(file)))
        journal.unlink()

    def _layout(self, suffix: str) -> Layout:
        return Layout(self._table, self._moderator.score_names, suffix, self._mask)

    def _joined(self, layout: Layout, scored: Iterator[tuple[Row, Record]]) -> Iterator[Record]:
        with progress_bar() as bar:
            task = bar.add_task("Scoring", total=len(self._table))
            for row, result in scored:
                self.tally[result["verdict"]] += 1
                self.tally["unscored"] += not result["scores"]
                bar.advance(task)
                yield layout.record(row, result)

    def _scored(self, rows: Iterator[Row]) -> Iterator[tuple[Row, Record]]:
        rows, ahead = tee(rows)
        results = self._scorer(row.comment() for row in ahead)
        return zip(rows, (result.to_dict() for result in results), strict=True)

    def _resumed(self, journal: IO[bytes]) -> Iterator[tuple[Row, Record]]:
        """The journal's results for as long as they match their rows, then new ones."""
        setup = f"{self._moderator.name} {self._moderator.policy}"

        def seal(row: Row) -> bytes:
            return b"%08x " % zlib.crc32(ascii((setup, row.comment())).encode())

        done = size = 0
        for row, line in zip(self._table, journal, strict=False):
            if not (line.startswith(seal(row)) and line.endswith(b"}\n")):
                break
            done, size = done + 1, size + len(line)
            yield row, json.loads(line.partition(b" ")[2])
        if done:
            say(f"Resuming after {done:,} comments that were already scored.")
        journal.seek(size)
        journal.truncate()
        for row, result in self._scored(islice(self._table, done, None)):
            journal.write(seal(row) + json.dumps(result).encode() + b"\n")
            yield row, result
