"""Fits the n-gram half of a site model."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from comity.evaluation.metrics import Truth
from comity.models.encoding import Floats
from comity.models.ngrams import BUCKET_BITS, NGRAMS_FILE, NgramVector, ngram_counts

# At about 1,300 n-grams in a comment and its title, this bounds the memory at 3 GB.
_MOST_COMMENTS = 100_000
_PRIOR_COUNT = 4.0
# Many comments share a title, so at full length it would be learnt by heart.
_TITLE_SCALE = 0.3


def write_ngram_model(
    folder: Path, texts: Sequence[str], titles: Sequence[str], targets: Floats, learn: bool
) -> None:
    """One logistic regression per label on comment and title; with `learn` off, weights of zero."""
    rows = np.random.default_rng(0).permutation(len(texts))[:_MOST_COMMENTS].tolist()
    texts, titles, targets = [texts[n] for n in rows], [titles[n] for n in rows], targets[rows]
    idf = inverse_frequencies(texts)
    weights = np.zeros((2 * len(idf), targets.shape[1]), np.float16)
    own, title_weights = np.split(weights, 2)
    usual_title = np.zeros(targets.shape[1], np.float32)
    if learn:
        matrix = ngram_matrix(texts, titles, idf)
        known = np.flatnonzero(np.bincount(matrix.indices) >= 2)
        matrix = matrix[:, known]
        for label, column in enumerate(targets.T):
            rated = np.flatnonzero(~np.isnan(column))
            if len(known) and len(set(column[rated])) == 2:
                weights[known, label] = fitted = _weights(matrix[rated], column[rated] == 1)
                usual_title[label] = (matrix @ (fitted * (known >= len(idf))))[rated].mean()
    np.savez_compressed(
        folder / NGRAMS_FILE,
        idf=idf,
        weights=own,
        title_weights=title_weights * _TITLE_SCALE,
        usual_title=usual_title,
    )


def inverse_frequencies(texts: Sequence[str]) -> Floats:
    documents = np.zeros(2**BUCKET_BITS, np.float32)
    for text in texts:
        documents[ngram_counts(text)[0]] += 1
    idf: Floats = np.log((1 + len(texts)) / (1 + documents)) + 1
    return idf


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


def ngram_matrix(texts: Sequence[str], titles: Sequence[str], idf: Floats) -> csr_array:
    """A row per comment: its buckets, then its title's."""
    title_vector = lru_cache(1_000)(partial(NgramVector.of, idf=idf))
    values, buckets = [], []
    for text, title in zip(texts, titles, strict=True):
        vector = NgramVector.of(text, idf)
        values.append(vector.values)
        buckets.append(vector.buckets.astype(np.int32))
        if title:
            vector = title_vector(title)
            values[-1] = np.append(values[-1], vector.values * _TITLE_SCALE)
            buckets[-1] = np.append(buckets[-1], vector.buckets.astype(np.int32) + len(idf))
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    return csr_array(
        (np.concatenate(values), np.concatenate(buckets), starts), (len(texts), 2 * len(idf))
    )
