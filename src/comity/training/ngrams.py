"""Fits the n-gram half of a site model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from comity.evaluation.metrics import Truth
from comity.models.encoding import Floats
from comity.models.ngrams import BUCKET_BITS, NgramVector, ngram_counts
from comity.models.site import NGRAMS_FILE

# At about 1,000 n-grams a comment, this bounds the memory at 2 GB.
_MOST_COMMENTS = 100_000
_PRIOR_COUNT = 4.0


def write_ngram_model(folder: Path, texts: Sequence[str], targets: Floats, learn: bool) -> None:
    """One logistic regression per label; with `learn` off, weights of zero."""
    rows = np.random.default_rng(0).permutation(len(texts))[:_MOST_COMMENTS]
    texts, targets = [texts[row] for row in rows], targets[rows]
    documents = np.zeros(2**BUCKET_BITS, np.float32)
    for text in texts:
        documents[ngram_counts(text)[0]] += 1
    idf = np.log((1 + len(texts)) / (1 + documents)) + 1
    weights = np.zeros((len(idf), targets.shape[1]), np.float16)
    if learn:
        known = np.flatnonzero(documents >= 2)
        matrix = _matrix(texts, idf)[:, known]
        for label, column in enumerate(targets.T):
            rated = np.flatnonzero(~np.isnan(column))
            if len(known) and len(set(column[rated])) == 2:
                weights[known, label] = _weights(matrix[rated], column[rated] == 1)
    np.savez_compressed(folder / NGRAMS_FILE, idf=idf, weights=weights)


def _weights(matrix: csr_array, truth: Truth) -> Floats:
    """The more one-sided an n-gram is, the larger its weight may grow (the idea of NBSVM)."""
    yes, no = (
        np.bincount(matrix[side].indices, minlength=matrix.shape[1]) for side in (truth, ~truth)
    )
    # The prior follows the classes' sizes, or every rare n-gram would speak for the rarer class.
    prior = _PRIOR_COUNT * np.array([yes.sum(), no.sum()]) / (yes.sum() + no.sum())
    scale = abs(np.log((yes / prior[0] + 1) / (no / prior[1] + 1)))
    matrix.data *= scale[matrix.indices]
    model = LogisticRegression(
        C=4.0, class_weight="balanced", solver="liblinear", dual=True, random_state=0
    )
    weights: Floats = model.fit(matrix, truth).coef_[0] * scale
    return weights


def _matrix(texts: Sequence[str], idf: Floats) -> csr_array:
    values, buckets = [], []
    for text in texts:
        vector = NgramVector.of(text, idf)
        values.append(vector.values)
        buckets.append(vector.buckets.astype(np.int32))
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    return csr_array(
        (np.concatenate(values), np.concatenate(buckets), starts), (len(texts), len(idf))
    )
