"""`comity train` with default options: RP-Mod's decisions, and AustroTox's article titles."""

import json
import random
import tempfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import comity
from benchmarks.common import COMITY, arguments, print_table, run, seconds
from comity.evaluation.metrics import auc, estimate
from recipes.bundled.sources import table

Measures = Iterator[tuple[str, object]]


def train(rows: list[dict[str, object]], output: Path) -> str:
    file = output.with_suffix(".jsonl")
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    cost = run(COMITY, "train", file, "-o", output, show=True)
    return f"{cost.seconds / 60:.0f} min, {cost.megabytes / 1000:.1f} GB"


def decisions(research: Path, model: Path) -> Measures:
    rows = table(research / "rp-mod/RP-Mod-folds.csv")
    known = [{"text": r["text"], "label": r["label"]} for r in rows if float(r["ten_folds"]) < 8]
    test = [row for row in rows if float(row["ten_folds"]) >= 8]
    yield "RP-Mod: training on folds 0 to 7", train(known, model)
    results = list(comity.load(model).score_many(row["text"] for row in test))
    rejected = np.array([float(row["label"]) > 0 for row in test])
    scores = np.array([result.scores["reject"] for result in results])
    yield "RP-Mod: AUC on folds 8 and 9", estimate(auc, rejected, scores)
    for verdict, wrong in (("accept", rejected), ("reject", ~rejected)):
        chosen = np.array([result.verdict == verdict for result in results])
        errors = f"{wrong[chosen].sum()} of {chosen.sum()}"
        yield f"RP-Mod: wrong among the verdicts `{verdict}` there", errors


def titles(research: Path, model: Path) -> Measures:
    with (research / "austrotox/german.jsonl").open(encoding="utf-8") as lines:
        rows = [
            {"text": row["Comment"], "title": row["Article_title"], "label": row["Label"]}
            for row in map(json.loads, lines)
        ]
    test = [row for row in rows if zlib.crc32(row["title"].encode()) % 5 == 0]
    unseen = {row["title"] for row in test}
    known = [row for row in rows if row["title"] not in unseen]
    yield "AustroTox: training on four fifths of the articles", train(known, model)

    def scored(moderator: comity.Moderator, comments: list[comity.Comment]) -> list[float]:
        return [result.scores.get("off_topic", 0) for result in moderator.score_many(comments)]

    rng, names = random.Random(0), sorted(unseen)
    own = [comity.Comment(row["text"], row["title"]) for row in test]
    swapped = [comity.Comment(c.text, rng.choice([n for n in names if n != c.title])) for c in own]
    scores = np.array(scored(comity.load(model), own + swapped))
    truth = np.repeat([False, True], len(own))
    yield "AustroTox: AUC of `off_topic` on the other articles", estimate(auc, truth, scores)

    grouped = [comity.Comment(c.text, names[n // 50]) for n, c in enumerate(own)]
    bare = [comity.Comment(comment.text) for comment in own]
    titled, untitled = (seconds(partial(scored, comity.load(model), c)) for c in (grouped, bare))
    yield "Scoring time, 50 comments an article, against no titles", f"{titled / untitled:.2f}"


if __name__ == "__main__":
    data = arguments(__doc__).data / "research"
    with tempfile.TemporaryDirectory() as folder:
        measured = [*decisions(data, Path(folder, "rp")), *titles(data, Path(folder, "austrotox"))]
    print_table(["Measure", "Result"], measured)
