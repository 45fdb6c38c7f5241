"""The stored results as Markdown tables."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from benchmarks.common import table_lines
from benchmarks.papers import published
from benchmarks.papers.forums import FOLDS_OF_SLOW_SYSTEMS, POST_LABELS, SIZES
from benchmarks.papers.runs import Figures, stored
from comity.evaluation.metrics import Estimate, estimate, f1, precision, recall
from comity.results import REJECT

SPAN_NAMES = {
    "list-alone": "Word list alone",
    "distilbert": "DistilBERT",
    "tfidf": "+ TF-IDF",
    "word-list": "+ word list",
    "both": "+ both",
    "crf": "+ CRF",
    "raters": "Per rater",
    "roberta": "Per rater, RoBERTa",
    "ensemble": "Ensemble",
    "trial-ensemble": "Ensemble, decoded for trial",
}
FORUM_NAMES = {
    "counts": "Logistic regression, counts",
    "doc2vec": "Logistic regression, doc2vec",
    "doc2vec-network": "Three-layer network, doc2vec",
    "doc2vec-svm": "RBF SVM, doc2vec",
    "lstm": "LSTM",
    "comment": "BERT, comment",
    "joint": "BERT, title and comment",
    "forumbert": "forumBERT",
    "paper-configuration": "forumBERT, the paper's configuration",
    "default-frozen": "Comity, no layer trained",
    "default-top": "Comity, top layer",
    "default": "Comity, all defaults",
}


def cases(experiment: str, system: str) -> dict[str, Figures]:
    prefix = f"{experiment}/{system}/"
    return {
        k.removeprefix(prefix): v for k, v in stored(experiment).items() if k.startswith(prefix)
    }


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(table_lines(header, rows))


def _three_digits(values: Iterable[float | None]) -> list[str]:
    return ["" if value is None else f"{value:.3f}" for value in values]


def _rows_of(records: Iterable[Figures], label: str) -> tuple[np.ndarray, np.ndarray]:
    """The truth and the flags that the records' confusion counts stand for, pooled."""
    kinds = np.repeat(range(4), np.sum([record[label]["counts"] for record in records], axis=0))
    return kinds >= 2, kinds % 2 == 1


def _f1(records: Iterable[Figures], label: str) -> str:
    figure = estimate(f1, *_rows_of(records, label))
    return f"{figure.value:.3f} ± {(figure.high - figure.low) / 2:.2f}"


def span_scores() -> str:
    rows = []
    for system, name in SPAN_NAMES.items():
        paper = " / ".join(_three_digits(published.SPANS.get(system, ())))
        runs = cases("spans", system)
        for seed, run in runs.items():
            label = f"{name}, seed {seed}" if len(runs) > 1 else name
            trial, at_half = _three_digits([run["trial"], run.get("test at 0.5")])
            rows.append((label, trial, Estimate(*run["test"]), at_half, paper))
    return _table(["System", "Trial", "Test", "Test at 0.5", "Paper, validation / test"], rows)


def span_errors() -> str:
    rows = []
    for system, name in SPAN_NAMES.items():
        if run := cases("spans", system).get("0"):
            rows.append((name, *(f"{count:,}" for count in run["counts"])))
        if counts := published.SPAN_ERRORS.get(system):
            rows.append((f"{name}, in the paper", "", *(f"{count:,}" for count in counts)))
    return _table(["System", "Rightly unmarked", "Wrongly marked", "Missed", "Found"], rows)


def whole_set(experiment: str) -> str:
    rows = []
    for system, name in FORUM_NAMES.items():
        if run := cases(experiment, system).get("all"):
            truth, flags = _rows_of([run], REJECT)
            shares = precision(truth, flags), recall(truth, flags), (truth == flags).mean()
            figures = [*_three_digits(shares), _f1([run], REJECT), Estimate(*run[REJECT]["auc"])]
            rows.append((name, *figures, *_three_digits(published.NDR.get(system, [None])[-1:])))
    return _table(
        ["System", "Precision", "Recall", "Accuracy", "F1", "AUC", "Paper's F1, NDR"], rows
    )


def by_size() -> str:
    rows = []
    for system, name in FORUM_NAMES.items():
        if any(runs := [cases("rp-mod", system).get(size) for size in SIZES]):
            cells = [
                f"{_f1([run], REJECT)} ({run[REJECT]['auc'][0]:.3f})" if run else "" for run in runs
            ]
            paper = " / ".join(_three_digits(published.NDR.get(system, ())[:3]))
            rows.append((name, *cells, paper))
    return _table(
        ["F1 (AUC)", "1,024 rows", "8,192 rows", "All rows", "Paper's F1, NDR sport"], rows
    )


def million_posts() -> str:
    rows = []
    for system, name in FORUM_NAMES.items():
        for experiment, kind in (("million-posts", "shuffled"), ("official-folds", "official")):
            runs = list(cases(experiment, system).values())
            # A default with all folds is also shown on those that the slow systems have.
            counts = (
                {len(runs), FOLDS_OF_SLOW_SYSTEMS} if system == "default-frozen" else {len(runs)}
            )
            for count in sorted(counts, reverse=True) if runs else ():
                cells = (_f1(runs[:count], label) for label in POST_LABELS)
                rows.append((name, f"{count} {kind}", *cells))
        if figures := published.MILLION_POSTS.get(system):
            rows.append(("", "the paper's", *_three_digits(figures)))
    return _table(["System", "Folds", *POST_LABELS], rows)


def protocols() -> str:
    """Which runs were made with which options."""
    counts = Counter(
        (experiment, run["protocol"])
        for experiment in ("spans", "rp-mod", "austrotox", "million-posts", "adaptation")
        for run in stored(experiment).values()
        if run["protocol"] != "baseline"
    )
    rows = ((experiment, count, protocol) for (experiment, protocol), count in counts.items())
    return _table(["Experiment", "Runs", "Options that differ from the defaults"], rows)
