"""Fits the n-gram model whose opinion the encoder builds on."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import Ridge

from comity.models.ngrams import NgramModel
from comity.text.cleaning import clean
from comity.training.ngrams import inverse_frequencies, ngram_matrix
from recipes.bundled.sources import Row, without_markup

_PENALTY = 2.0
_PRIOR_COUNT = 4
_LANGUAGE_WEIGHTS = {"de": 1.5, "en": 0.7}


def fit_ngrams(rows: list[Row]) -> NgramModel:
    """Ridge regression on toxicity's logit. A one-sided n-gram's weight may grow larger."""
    rows = list(filter(_is_lexical, rows))
    texts = [clean(without_markup(row.text)).text for row in rows]
    targets = logit(np.clip([row.labels["toxicity"] for row in rows], 0.02, 0.98))
    idf = inverse_frequencies(texts)
    matrix = ngram_matrix(texts, [""] * len(texts), idf)[:, : len(idf)]
    present = matrix.sign()
    counts = present.sum(0)
    leaning = present.T @ (targets - targets.mean()) / (counts + _PRIOR_COUNT)
    scale = (abs(leaning) + 0.1) * (counts >= 2)
    scale /= np.sqrt(matrix.power(2).sum(0) @ scale**2 / len(texts))
    matrix.data *= scale[matrix.indices]
    importance = [_LANGUAGE_WEIGHTS[row.language] for row in rows]
    weights = Ridge(_PENALTY, tol=1e-2).fit(matrix, targets, importance).coef_ * scale
    return NgramModel(idf, weights.astype(np.float32))


def _is_lexical(row: Row) -> bool:
    """The English hate sets would teach that identity words are abuse."""
    is_hateful = row.source in ("mhs", "edos") and row.labels["identity_attack"] >= 0.7
    return row.source not in ("dynahate", "hatexplain") and not is_hateful
