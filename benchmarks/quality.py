"""The bundled model, as shipped, on test sets and on data of other forums."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import comity
from benchmarks.common import arguments, print_table
from comity.evaluation.metrics import auc, estimate, macro_f1
from comity.evaluation.spans import span_figures
from comity.files.marked import read_marked
from comity.files.table import open_table
from comity.results import ATTRIBUTES
from recipes.bundled.sources import germeval, perspective, table

Labelled = list[tuple[str, bool]]

moderator = comity.load()


def judged(rows: Labelled) -> tuple[np.ndarray, np.ndarray, list[comity.Result]]:
    results = list(moderator.score_many(text for text, _ in rows))
    toxicity = np.array([result.scores.get("toxicity", 0) for result in results])
    return np.array([label for _, label in rows]), toxicity, results


def test_sets(data: Path) -> Iterator[tuple[str, object]]:
    with open_table(data / "open/toxic-spans/tsd_test.csv") as file:
        marked = read_marked(file)
    figures = span_figures(marked, moderator.score_many(text.text for text in marked))
    yield "SemEval-2021 toxic spans, character F1", figures.f1
    tweets = germeval(data / "open/germeval2018/test.tsv")
    truth, toxicity, _ = judged([(row.text, bool(row.labels["offence"])) for row in tweets])
    for cutoff in (0.5, 0.6, 0.7):
        figure = estimate(macro_f1, truth, toxicity > cutoff)
        yield f"GermEval 2018, macro F1 at toxicity {cutoff}", figure


def reported_half(rows: Labelled) -> Labelled:
    """The other half is free for choosing between models."""
    return [row for row in rows if zlib.crc32(row[0].encode()) % 2]


def other_forums(research: Path) -> Iterator[tuple[object, ...]]:
    with (research / "austrotox/german.jsonl").open(encoding="utf-8") as lines:
        austrian = [(row["Comment"], bool(row["Label"])) for row in map(json.loads, lines)]
    crowd = table(research / "rp-mod/RP-Crowd-3-folds.csv")
    english = table(research / "unhealthy-comments/test.csv")
    for name, rows in {
        "AustroTox (German), offensive": reported_half(austrian),
        "RP-Crowd-3 (German), abusive": reported_half(
            [(r["text"], float(r["label"]) > 0) for r in crowd]
        ),
        "Unhealthy Comments (English), hostile": [
            (row["comment"], float(row["hostile"]) > 0) for row in english
        ],
    }.items():
        truth, toxicity, results = judged(rows)
        held = np.array([result.verdict != "accept" for result in results])
        marked = np.array([bool(result.spans) for result in results])
        shares = (held[truth].mean(), held[~truth].mean(), marked[~truth].mean())
        yield name, f"{len(rows):,}", estimate(auc, truth, toxicity), *(f"{s:.1%}" for s in shares)


def perspective_agreement(data: Path) -> Iterator[tuple[object, ...]]:
    rows = perspective(data / "open", held_out=True)
    results = list(moderator.score_many(row.text for row in rows))
    for name in ATTRIBUTES:
        theirs = np.array([row.labels[name] for row in rows])
        ours = np.array([result.scores[name] for result in results])
        same = [
            f"{((ours > t) == (theirs > t)).mean():.1%} ({(ours > t).sum()} / {(theirs > t).sum()})"
            for t in (0.7, 0.8, 0.9)
        ]
        yield name, f"{np.corrcoef(ours, theirs)[0, 1]:.2f}", *same
    print(f"\n{len(rows):,} comments; in brackets, how many pass with Comity / with Perspective.")


def identities(research: Path) -> Iterator[tuple[object, ...]]:
    groups: dict[str, Labelled] = defaultdict(list)
    for row in table(research / "hatecheck/english.csv"):
        case = (row["test_case"], row["label_gold"] == "hateful")
        groups[row["target_ident"] or "no group"].append(case)
    for name, rows in sorted(groups.items()):
        truth, _, results = judged(rows)
        held = np.array([result.verdict != "accept" for result in results])
        yield name, *(f"{held[side].mean():.0%}" if side.any() else "-" for side in (truth, ~truth))


def main() -> None:
    data = arguments(__doc__).data
    print_table(["Test set", "Figure"], test_sets(data))
    print_table(
        ["Data and label", "Comments", "AUC", "Toxic, held", "Others, held", "Others, with a span"],
        other_forums(data / "research"),
    )
    print_table(
        ["Attribute", "Correlation", *(f"Same side of {t}" for t in (0.7, 0.8, 0.9))],
        perspective_agreement(data),
    )
    print_table(["Target", "Hateful, held", "Not hateful, held"], identities(data / "research"))


if __name__ == "__main__":
    main()
