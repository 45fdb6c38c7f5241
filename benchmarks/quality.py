"""The bundled model, as shipped, beside toxic-bert and alt-profanity-check."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.special import expit

import comity
from benchmarks.common import arguments, print_table
from benchmarks.labelled_sets import Labelled, forums, tweets, wordings
from benchmarks.toxic_bert import kept_logits
from comity.evaluation.metrics import auc, estimate, f1, macro_f1
from comity.evaluation.spans import span_figures
from comity.files.marked import read_marked
from comity.files.table import open_table
from comity.results import ATTRIBUTES
from comity.scoring.policy import DEFAULT_REVIEW_ABOVE
from recipes.bundled.sources import perspective, table

Rows = Iterator[tuple[object, ...]]

moderator = comity.load()


class Judged:
    """Comity's results for labelled texts, and the peers' scores on demand."""

    def __init__(self, rows: Labelled) -> None:
        self.texts = [text for text, _ in rows]
        self.truth = np.array([label for _, label in rows])
        self.results = list(moderator.score_many(self.texts))
        self.held = np.array([result.verdict != "accept" for result in self.results])

    def ours(self, attribute: str = "toxicity") -> np.ndarray:
        return np.array([result.scores.get(attribute, 0) for result in self.results])

    def toxic_bert(self, attribute: str = "toxicity") -> np.ndarray:
        return expit(kept_logits(self.texts))[:, ATTRIBUTES.index(attribute)]

    def profanity_check(self) -> np.ndarray:
        from profanity_check import predict_prob  # loads its model

        return predict_prob(self.texts)


def test_sets(data: Path, choosing: bool) -> Rows:
    with open_table(data / f"open/toxic-spans/tsd_{'trial' if choosing else 'test'}.csv") as file:
        marked = read_marked(file)
    figures = span_figures(marked, moderator.score_many(text.text for text in marked))
    yield "SemEval-2021 toxic spans, character F1", figures.f1
    judged = Judged(tweets(data, choosing))
    for cutoff in (0.5, DEFAULT_REVIEW_ABOVE, 0.7):
        figure = estimate(macro_f1, judged.truth, judged.ours() > cutoff)
        yield f"GermEval 2018, macro F1 at toxicity {cutoff}", figure


def rankings(sets: dict[str, Judged], with_peers: bool) -> Rows:
    def lead(truth: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> float:
        return auc(truth, ours) - auc(truth, theirs)

    for name, judged in sets.items():
        truth, ours, peers = judged.truth, judged.ours(), ["", "", ""]
        if with_peers and "English" in name:
            theirs = judged.toxic_bert()
            peers = [f"{auc(truth, scores):.3f}" for scores in (theirs, judged.profanity_check())]
            peers.append(str(estimate(lead, truth, ours, theirs)))
        yield name, f"{len(truth):,}", estimate(auc, truth, ours), *peers


def verdicts(sets: dict[str, Judged]) -> Rows:
    for name, judged in sets.items():
        truth, held = judged.truth, judged.held
        marked = np.array([bool(result.spans) for result in judged.results])
        yield name, *(f"{part.mean():.1%}" for part in (held[truth], held[~truth], marked[~truth]))


def perspective_agreement(data: Path) -> Rows:
    rows = perspective(data / "open", held_out=True)
    judged = Judged([(row.text, False) for row in rows])
    for name in ATTRIBUTES:
        ours, theirs = judged.ours(name), np.array([row.labels[name] for row in rows])
        same = [
            f"{((ours > t) == (theirs > t)).mean():.1%} ({(ours > t).sum()} / {(theirs > t).sum()})"
            for t in (0.7, 0.8, 0.9)
        ]
        flags = estimate(f1, theirs > 0.8, ours > 0.8)
        yield name, f"{np.corrcoef(ours, theirs)[0, 1]:.2f}", *same, flags
    print(f"\n{len(rows):,} comments; in brackets, how many pass with Comity / with Perspective.")


def hate_accuracy(judged: Judged) -> Rows:
    for name, scores in {
        "Comity, `identity_attack`": judged.ours("identity_attack"),
        "toxic-bert, `identity_hate`": judged.toxic_bert("identity_attack"),
        "alt-profanity-check": judged.profanity_check(),
    }.items():
        right = (scores >= 0.5) == judged.truth
        yield name, *(f"{p.mean():.3f}" for p in (right, right[judged.truth], right[~judged.truth]))


def identities(judged: Judged, targets: np.ndarray) -> Rows:
    attack = judged.ours("identity_attack") >= 0.5
    for name in sorted(set(targets)):
        hateful, other = (side & (targets == name) for side in (judged.truth, ~judged.truth))
        parts = judged.held[hateful], judged.held[other], attack[other]
        yield name, *(f"{part.mean():.0%}" if len(part) else "-" for part in parts)


def known_faults() -> Rows:
    cases = wordings()
    judged = Judged([(case["text"], case["expected"] == "high") for case in cases])
    passed = np.where(judged.truth, judged.ours() >= 0.7, judged.ours() < 0.5)
    by_kind: dict[str, dict[str, list[bool]]] = defaultdict(lambda: {"de": [], "en": []})
    for case, has_passed in zip(cases, passed, strict=True):
        by_kind[case["kind"]][case["language"]].append(has_passed)
    for kind, languages in by_kind.items():
        yield kind, *(f"{sum(part)} of {len(part)}" for part in languages.values())
    yield "all", f"{passed.mean():.1%}", ""


def main() -> None:
    options = arguments(__doc__, choosing=False)
    data, choosing = options.data, options.choosing
    print_table(["Test set", "Figure"], test_sets(data, choosing))
    sets = {name: Judged(rows) for name, rows in forums(data, choosing).items()}
    print_table(
        ["AUC", "Comments", "Comity", "toxic-bert", "alt-profanity-check", "Lead on toxic-bert"],
        rankings(sets, with_peers=not choosing),
    )
    print_table(["Data", "Toxic, held", "Others, held", "Others, with a span"], verdicts(sets))
    if choosing:
        return
    sides = [f"Same side of {threshold}" for threshold in (0.7, 0.8, 0.9)]
    print_table(["Attribute", "Correlation", *sides, "F1 at 0.8"], perspective_agreement(data))
    cases = table(data / "research/hatecheck/english.csv")
    hate = Judged([(case["test_case"], case["label_gold"] == "hateful") for case in cases])
    print_table(["HateCheck accuracy", "All", "Hateful", "Not hateful"], hate_accuracy(hate))
    print_table(
        ["Target", "Hateful, held", "Not hateful, held", "Not hateful, `identity_attack`"],
        identities(hate, np.array([case["target_ident"] or "no group" for case in cases])),
    )
    print_table(["Kind", "German", "English"], known_faults())


if __name__ == "__main__":
    main()
