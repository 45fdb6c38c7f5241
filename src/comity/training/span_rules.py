"""Chooses how token logits become spans, on validation comments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from comity.evaluation.spans import character_f1
from comity.models.encoding import Floats, Tokens
from comity.models.spans import SpanRule
from comity.text.mapped import MappedText

_THRESHOLDS = (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.65, 0.3, 0.7, 0.25, 0.2, 0.15)
_CIVIL_LIMITS = (0.5, 0.4, 0.3, 0.2, 0.1, 0.0)
_F1_WORTH_CIVILITY = 0.005


@dataclass(frozen=True, slots=True)
class Prediction:
    text: MappedText
    tokens: Tokens
    logits: Floats
    gold: frozenset[int]
    toxicity: float = 1.0


def mean_f1(rule: SpanRule, predictions: Sequence[Prediction]) -> float:
    return float(
        np.mean(
            [
                character_f1(rule.spans(p.text, p.tokens, p.logits, p.toxicity), p.gold)
                for p in predictions
            ]
        )
    )


def with_best_threshold(rule: SpanRule, predictions: Sequence[Prediction]) -> SpanRule:
    if rule.transitions is not None:
        return rule
    rules = [replace(rule, threshold=threshold) for threshold in _THRESHOLDS]
    return max(rules, key=lambda rule: mean_f1(rule, predictions))


def with_best_decoding(rule: SpanRule, predictions: Sequence[Prediction]) -> SpanRule:
    """A threshold for every word, or one for whether to mark the strongest and those near it."""
    if rule.transitions is not None:
        return rule
    gated = (replace(rule, threshold=1, always_explain=True, unmarked_below=t) for t in _THRESHOLDS)
    rules = with_best_threshold(rule, predictions), *gated
    return max(rules, key=lambda rule: mean_f1(rule, predictions))


def with_civil_limit(rule: SpanRule, predictions: Sequence[Prediction]) -> SpanRule:
    """Leave civil comments unmarked as far as the data agrees with the bundled model on toxicity.

    Span data is mostly all toxic, and a model trained on it would mark a word in any comment.
    """
    needed = mean_f1(replace(rule, civil_below=0.0), predictions) - _F1_WORTH_CIVILITY
    rules = (replace(rule, civil_below=limit) for limit in _CIVIL_LIMITS)
    return next(rule for rule in rules if mean_f1(rule, predictions) >= needed)
