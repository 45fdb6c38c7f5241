"""`comity import`: a file's rows into the queue, or into the history if they have labels."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from itertools import batched, tee
from typing import TYPE_CHECKING

from comity.errors import InputError
from comity.files.dates import read_dates
from comity.files.labels import read_label
from comity.files.table import Table
from comity.results import Comment
from comity.store.comments import (
    MAX_ID,
    Article,
    Submission,
    add_comments,
    history_entry,
    stored_by_id,
)
from comity.store.database import Database, storable
from comity.store.log import record
from comity.terminal import progress_bar

if TYPE_CHECKING:
    from comity.scoring.moderator import Moderator

_AT_ONCE = 500


def import_table(
    database: Database,
    moderator: Moderator,
    table: Table,
    second_look: float,
    id_prefix: str = "",
    update: bool = False,
) -> Counter[str]:
    """Score and store a file's rows, after checking them all. A second run adds nothing."""
    _check(database, _submissions(table, id_prefix), table.name, update)
    outcomes: Counter[str] = Counter()

    def unstored() -> Iterator[Submission]:
        for batch in batched(_submissions(table, id_prefix), _AT_ONCE):
            with database.write() as connection:
                known = stored_by_id(connection, [submission.id for submission in batch])
                same = {
                    s.id: s
                    for s in batch
                    if s.id in known and known[s.id]["text"] == storable(s.text)
                }
                # The forum may have decided a comment that nobody here has.
                decided = [
                    s
                    for s in same.values()
                    if s.rejected is not None and not known[s.id]["by_person"]
                ]
                record(connection, [history_entry(known[s.id], bool(s.rejected)) for s in decided])
            outcomes.update({"history": len(decided), "unchanged": len(same) - len(decided)})
            bar.advance(task, len(same))
            yield from (submission for submission in batch if submission.id not in same)

    with progress_bar() as bar:
        task = bar.add_task("Importing", total=len(table))
        submissions, ahead = tee(unstored())
        results = moderator.score_many(Comment(s.text, s.article.title) for s in ahead)
        for batch in batched(zip(submissions, results, strict=True), _AT_ONCE):
            with database.write() as connection:
                add_comments(connection, batch, second_look)
            outcomes.update(
                result.verdict if s.rejected is None else "history" for s, result in batch
            )
            bar.advance(task, len(batch))
    return outcomes


def _submissions(table: Table, id_prefix: str) -> Iterator[Submission]:
    label = table.roles.get("label")
    copies: Counter[str] = Counter()
    for row, date in zip(table, read_dates(table), strict=True):
        identifier = row["id"].strip()
        if not identifier:  # derived from the content, so that two files without ids do not collide
            content = ascii(
                [row[role] for role in ("text", "title", "url", "article", "author", "date")]
            )
            identifier = hashlib.sha256(content.encode()).hexdigest()[:20]
            copies[identifier] += 1
            identifier += f"-{copies[identifier]}" * (copies[identifier] > 1)
        names = [
            name and prefix + name
            for name, prefix in (
                (identifier, id_prefix),
                (row["parent"].strip(), id_prefix),
                (row["author"], ""),
            )
        ]
        if any(len(name) > MAX_ID or re.search(r"[\0-\x1f\ud800-\udfff]", name) for name in names):
            raise InputError(
                f"{row.place}: an id or author is over {MAX_ID} characters or not plain text: "
                "correct it."
            )
        yield Submission(
            names[0],
            row["text"],
            Article(*(row[role].strip() or None for role in ("article", "url", "title", "topic"))),
            names[1] or None,
            names[2] or None,
            date.timestamp() if date else None,
            read_label(row, label) if label else None,
        )


def _check(database: Database, submissions: Iterator[Submission], file: str, update: bool) -> None:
    seen: set[str] = set()
    for batch in batched(submissions, _AT_ONCE):
        with database.read() as connection:
            known = (
                {} if update else stored_by_id(connection, [submission.id for submission in batch])
            )
        for submission in batch:
            if submission.id in seen:
                raise InputError(
                    f"{file} has the id {submission.id!r} twice: correct it, or use --id-column ''."
                )
            seen.add(submission.id)
            if submission.id in known and known[submission.id]["text"] != storable(submission.text):
                raise InputError(
                    f"The store has another text under the id {submission.id!r}: keep both with "
                    "--id-prefix, or take the file's as an edit with --update."
                )
