"""Turns a site model's evidence into probabilities, and those into safe thresholds."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import beta
from sklearn.linear_model import LogisticRegression

from comity.evaluation.metrics import Scores, Truth, best_f1_cutoff

CONFIDENCE = 0.95

_USUAL_BLEND = np.array([0.6, 0.5, 0.0])
_PULL = np.array([2.0, 2.0, 0.05])
_CANDIDATES = np.unique(expit(np.linspace(-8, 0, 161)).round(4))


def fit_blend(evidence: Scores, truth: Truth) -> list[float]:
    """Logistic regression on the two logits, pulled towards an even blend where rows are few."""
    inputs = np.column_stack([evidence.reshape(-1, 2), np.ones(len(truth))])

    def loss(weights: Scores) -> tuple[float, Scores]:
        logits, away = inputs @ weights, weights - _USUAL_BLEND
        value = (np.logaddexp(0, logits) - truth * logits).sum() + _PULL @ away**2
        return value, inputs.T @ (expit(logits) - truth) + 2 * _PULL * away

    bounds = [(0, None), (0, None), (None, None)]
    return [float(weight) for weight in minimize(loss, _USUAL_BLEND, jac=True, bounds=bounds).x]


def smoothed_cutoff(truth: Truth, scores: Scores) -> float:
    """The cutoff with the best F1 on a curve through the labels, as a few of them are erratic."""
    logits = logit(scores.clip(1e-4, 1 - 1e-4))[:, None]
    chances = LogisticRegression(C=100).fit(logits, truth).predict_proba(logits)[:, 1]
    return best_f1_cutoff(chances, scores)


def safe_threshold(
    guide: tuple[Scores, Truth], proof: tuple[Scores, Truth], error: float, odds_factor: float
) -> float | None:
    """The highest score under which at most `error` of the comments are wrong, with CONFIDENCE.

    Both samples hold scores and whether deciding that row automatically would be wrong.
    `odds_factor` scales the odds of a wrong row from the samples to the live forum. `guide` picks
    the most promising candidate; from there `proof` tests candidates in rising order and stops at
    the first failure, so trying many costs no confidence.
    """
    start = int(np.argmin(_upper_bounds(*guide, odds_factor)))
    passed = np.logical_and.accumulate(_upper_bounds(*proof, odds_factor)[start:] <= error)
    return float(_CANDIDATES[start + passed.sum() - 1]) if passed.any() else None


def _upper_bounds(scores: Scores, wrong: Truth, odds_factor: float) -> Scores:
    """For each candidate, the Clopper-Pearson bound on the share of wrong rows under it."""
    decided = np.searchsorted(np.sort(scores), _CANDIDATES)
    errors = np.searchsorted(np.sort(scores[wrong]), _CANDIDATES)
    bound = np.where(
        errors < decided, beta.ppf(CONFIDENCE, errors + 1, np.maximum(decided - errors, 1)), 1.0
    )
    return np.asarray(bound * odds_factor / (bound * odds_factor + 1 - bound))
