"""Figures for yes/no labels and their intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Truth = NDArray[np.bool_]
Scores = NDArray[np.floating[Any]]

_RESAMPLES = 300


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


def estimate(figure: Callable[..., float], *columns: NDArray[Any]) -> Estimate | None:
    """None where the figure is not defined, such as an AUC with one class."""
    if not len(columns[0]) or np.isnan(value := figure(*columns)):
        return None
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(columns[0]), size=len(columns[0])) for _ in range(_RESAMPLES))
    resampled = [value, *(figure(*(column[rows] for column in columns)) for rows in draws)]
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    return Estimate(round(float(value), 4), round(float(low), 4), round(float(high), 4))


def share(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else np.nan


def precision(truth: Truth, flagged: Truth) -> float:
    return share((truth & flagged).sum(), flagged.sum())


def recall(truth: Truth, flagged: Truth) -> float:
    return share((truth & flagged).sum(), truth.sum())


def f1(truth: Truth, flagged: Truth) -> float:
    return share(2 * (truth & flagged).sum(), truth.sum() + flagged.sum())


def macro_f1(truth: Truth, flagged: Truth) -> float:
    return (f1(truth, flagged) + f1(~truth, ~flagged)) / 2


def auc(truth: Truth, scores: Scores) -> float:
    """The chance that a true row outscores a false one, ties counting half."""
    negatives, positives = np.sort(scores[~truth]), np.sort(scores[truth])
    wins = sum(np.searchsorted(negatives, positives, side).sum() for side in ("left", "right"))
    return share(wins / 2, len(negatives) * len(positives))


def precision_recall_curve(truth: Truth | Scores, scores: Scores) -> tuple[Scores, Scores, Scores]:
    """For each distinct score, falling: it, and the precision and recall of flagging from it up."""
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.cumsum(truth[order], dtype=float)[ends]
    return scores[order][ends], hits / (ends + 1), hits / max(truth.sum(), 1)


def rarer_class(truth: Truth | Scores) -> bool:
    """True in about balanced data, where chance would otherwise decide."""
    return bool(truth.sum() <= 0.6 * len(truth))


def best_f1_cutoff(truth: Truth | Scores, scores: Scores) -> float:
    """The score from which to flag, for the best F1 of the rarer class. Truth may be chances."""
    if not rarer_class(truth):
        return -best_f1_cutoff(1 - truth.astype(float), -scores)
    cutoffs, precisions, recalls = precision_recall_curve(truth, scores)
    best = int(np.argmax(precisions * recalls / np.maximum(precisions + recalls, 1e-9)))
    return float(cutoffs[best : best + 2].mean())
