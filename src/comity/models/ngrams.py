"""Hashed character n-grams: a second opinion beside an encoder."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from comity.models.encoding import Floats, Ints

NGRAMS_FILE = "ngrams.npz"
BUCKET_BITS = 19
_LONGEST = 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def ngram_counts(text: str) -> tuple[Ints, Ints]:
    """The buckets of the text's 1- to 5-grams, ascending, and how often each occurs."""
    spaced = f" {' '.join(text.lower().split())} "
    codes = np.frombuffer(spaced.encode("utf-32-le"), np.uint32).astype(np.uint64)
    hashes = [(codes + np.uint64(1)) * _MULTIPLIER]
    for length in range(1, _LONGEST):
        shorter = hashes[-1][:-1]
        hashes.append(((shorter ^ (shorter >> np.uint64(29))) + codes[length:]) * _MULTIPLIER)
    buckets = np.concatenate(hashes) >> np.uint64(64 - BUCKET_BITS)
    return np.unique(buckets.astype(np.int64), return_counts=True)


@dataclass(frozen=True, slots=True)
class NgramVector:
    """A sparse TF-IDF vector of length one."""

    buckets: Ints
    values: Floats

    @classmethod
    def of(cls, text: str, idf: Floats) -> NgramVector:
        buckets, counts = ngram_counts(text)
        values = (1 + np.log(counts, dtype=np.float32)) * idf[buckets]
        return cls(buckets, values / max(float(np.linalg.norm(values)), 1e-9))

    def logits(self, weights: Floats) -> Floats:
        """`weights` has a row per bucket and a column per label."""
        logits: Floats = self.values @ weights[self.buckets]
        return logits

    def cosine(self, other: NgramVector) -> float:
        places = np.searchsorted(self.buckets, other.buckets).clip(max=len(self.buckets) - 1)
        shared = self.buckets[places] == other.buckets
        return float(self.values[places[shared]] @ other.values[shared])


@dataclass(frozen=True)
class NgramModel:
    """Judges toxicity by spelling alone, and so knows rare words that a small encoder does not."""

    idf: Floats
    weights: Floats

    @classmethod
    def load(cls, folder: Path) -> NgramModel | None:
        if not (folder / NGRAMS_FILE).exists():
            return None
        with np.load(folder / NGRAMS_FILE, allow_pickle=False) as arrays:
            return cls(arrays["idf"].astype(np.float32), arrays["weights"].astype(np.float32))

    def save(self, folder: Path) -> None:
        idf, weights = self.idf.astype(np.float16), self.weights.astype(np.float16)
        np.savez_compressed(folder / NGRAMS_FILE, idf=idf, weights=weights)

    def features(self, text: str, tokens: int) -> Floats:
        """The text's logit, as a feature of each of its `tokens`."""
        return np.full((tokens, 1), NgramVector.of(text, self.idf).logits(self.weights), np.float32)
