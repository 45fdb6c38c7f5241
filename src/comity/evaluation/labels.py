"""Compares a model's scores and verdicts with the labels that people gave."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from comity.errors import InputError
from comity.evaluation import metrics
from comity.evaluation.metrics import Estimate, Scores, Truth, estimate
from comity.evaluation.workload import Workload, workload
from comity.files.labelled import LabelledComment
from comity.results import ATTRIBUTES, REJECT, Comment, Result
from comity.scoring.moderator import Moderator
from comity.terminal import progress_bar

_MOST_TOPICS = 20

Judged = list[tuple[LabelledComment, Result]]


@dataclass(frozen=True)
class LabelFigures:
    """Precision, recall and F1 are those of the `minority` class, at `cutoff`."""

    score: str
    comments: int
    positives: int
    minority: int
    cutoff: float
    auc: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None
    macro_f1: Estimate | None


@dataclass(frozen=True)
class Evaluation:
    labels: dict[str, LabelFigures]
    topics: dict[str, dict[str, LabelFigures]]
    workload: Workload | None
    unscored: int
    seen_in_training: int


def judge(moderator: Moderator, comments: Sequence[LabelledComment]) -> Judged:
    results = moderator.score_many(Comment(c.text, c.title, c.id) for c in comments)
    with progress_bar() as bar:
        return list(
            zip(comments, bar.track(results, len(comments), description="Scoring"), strict=True)
        )


def score_for(label: str, moderator: Moderator) -> str:
    """The score that answers a label. Without a site's own, toxicity answers the decision."""
    if label in moderator.score_names:
        return label
    attribute = label.removeprefix("site_")
    return attribute if attribute in ATTRIBUTES else "toxicity"


def rated(judged: Judged, label: str, score: str) -> Judged:
    return [(c, result) for c, result in judged if label in c.labels and score in result.scores]


def arrays(judged: Judged, label: str, score: str) -> tuple[Truth, Scores]:
    pairs = rated(judged, label, score)
    truth = np.array([comment.labels[label] for comment, _ in pairs], bool)
    return truth, np.array([result.scores[score] for _, result in pairs])


def evaluate_labels(moderator: Moderator, judged: Judged) -> Evaluation:
    names = list(dict.fromkeys(name for comment, _ in judged for name in comment.labels))
    if not names:
        raise InputError("No comment has a label: fill in the label column.")
    cutoffs = moderator.site.cutoffs if moderator.site else {}

    def figures(part: Judged) -> dict[str, LabelFigures]:
        by_label = {}
        for label in names:
            score = score_for(label, moderator)
            minority = int(metrics.rarer_class(arrays(judged, label, score)[0]))
            cutoff = cutoffs.get(score, moderator.policy.review_above)
            by_label[label] = _figures(score, *arrays(part, label, score), minority, cutoff)
        return by_label

    topics = Counter(comment.topic for comment, _ in judged if comment.topic).most_common(
        _MOST_TOPICS
    )
    decided = [(c.labels[REJECT], result.verdict) for c, result in judged if REJECT in c.labels]
    return Evaluation(
        figures(judged),
        {
            topic: figures([pair for pair in judged if pair[0].topic == topic])
            for topic, _ in topics
        },
        workload([v for _, v in decided], np.array([r for r, _ in decided])) if decided else None,
        sum(not result.scores for _, result in judged),
        sum(moderator.site.trained_on(c.text) for c, _ in judged) if moderator.site else 0,
    )


def _figures(
    score: str, truth: Truth, scores: Scores, minority: int, cutoff: float
) -> LabelFigures:
    pair = truth == minority, (scores > cutoff) == minority
    return LabelFigures(
        score,
        len(truth),
        int(truth.sum()),
        minority,
        cutoff,
        estimate(metrics.auc, truth, scores),
        *(
            estimate(f, *pair)
            for f in (metrics.precision, metrics.recall, metrics.f1, metrics.macro_f1)
        ),
    )
