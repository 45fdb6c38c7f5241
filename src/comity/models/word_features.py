"""The toxic-span paper's two extra inputs: a word's TF-IDF weight and its presence on a list."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from comity.models.encoding import Floats, Tokens
from comity.text.cleaning import clean
from comity.text.words import WORD

FEATURES_FILE = "word_features.json"


def _words(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(clean(text).text)]


@dataclass(frozen=True)
class WordFeatures:
    """Either part may be absent. Features belong to words, and all of a word's tokens get them."""

    documents: int = 0
    document_counts: dict[str, int] | None = None
    word_list: list[str] | None = None

    @classmethod
    def fit(
        cls, texts: Sequence[str], tfidf: bool, word_list: Iterable[str] | None
    ) -> WordFeatures:
        counts = Counter(word for text in texts for word in set(_words(text))) if tfidf else None
        return cls(
            len(texts),
            None if counts is None else dict(sorted(counts.items())),
            None if word_list is None else sorted({" ".join(_words(e)) for e in word_list} - {""}),
        )

    @classmethod
    def load(cls, folder: Path) -> WordFeatures:
        path = folder / FEATURES_FILE
        return cls(**json.loads(path.read_bytes())) if path.exists() else cls()

    def save(self, folder: Path) -> None:
        if self.size:
            (folder / FEATURES_FILE).write_text(json.dumps(asdict(self)), encoding="utf-8")

    @property
    def size(self) -> int:
        return (self.document_counts is not None) + (self.word_list is not None)

    def per_token(self, tokens: Tokens) -> Floats:
        columns = []
        if self.size:
            words = [tokens.text[start:end].lower() for start, end in tokens.words]
            if self.document_counts is not None:
                columns.append(self._tfidf(words, self.document_counts))
            if self.word_list is not None:
                columns.append(self.listed(words))
        return tokens.per_token(
            np.array(columns, np.float32).reshape(self.size, len(tokens.words)).T
        )

    def listed(self, words: list[str]) -> Floats:
        """1 for each lower-case word that is on the list, alone or as part of a phrase."""
        found = np.zeros(len(words), np.float32)
        for start, word in enumerate(words):
            for phrase in self._phrases.get(word, ()):
                if words[start : start + len(phrase)] == phrase:
                    found[start : start + len(phrase)] = 1
        return found

    @cached_property
    def _phrases(self) -> dict[str, list[list[str]]]:
        by_first_word: dict[str, list[list[str]]] = {}
        for phrase in map(str.split, self.word_list or ()):
            by_first_word.setdefault(phrase[0], []).append(phrase)
        return by_first_word

    def _tfidf(self, words: list[str], document_counts: dict[str, int]) -> Floats:
        """Smoothed TF-IDF, scaled so that the comment's weightiest word has 1."""
        weights = {
            word: count * (math.log((1 + self.documents) / (1 + document_counts.get(word, 0))) + 1)
            for word, count in Counter(words).items()
        }
        return np.array([weights[word] for word in words], np.float32) / max(
            weights.values(), default=1
        )
