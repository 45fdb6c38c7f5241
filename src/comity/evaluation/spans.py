"""SemEval-2021's span figure: F1 over character offsets, per comment, then averaged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from comity.evaluation.metrics import Estimate, estimate
from comity.files.marked import MarkedText
from comity.results import Result, Span


def character_f1(spans: Iterable[Span], gold: frozenset[int]) -> float:
    marked = {offset for span in spans for offset in range(span.start, span.end)}
    return 2 * len(marked & gold) / (len(marked) + len(gold)) if marked or gold else 1.0


@dataclass(frozen=True)
class SpanFigures:
    comments: int
    f1: Estimate | None
    f1_where_toxic: Estimate | None
    # Of the comments that have no toxic words, the share that got no span.
    unmarked_where_civil: Estimate | None


def span_figures(texts: Sequence[MarkedText], results: Iterable[Result]) -> SpanFigures:
    scores = np.array(
        [character_f1(r.spans, t.offsets) for t, r in zip(texts, results, strict=True)]
    )
    toxic = np.array([bool(text.offsets) for text in texts], bool)
    return SpanFigures(
        len(texts), *(estimate(np.mean, part) for part in (scores, scores[toxic], scores[~toxic]))
    )
