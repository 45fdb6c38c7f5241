"""Runs a site model: forumBERT and character n-grams, blended into calibrated scores."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from comity.models.encoding import Floats, TextEncoder
from comity.models.folder import GRAPH, ModelFolder
from comity.models.graph import Graph
from comity.models.ngrams import NGRAMS_FILE, NgramVector
from comity.models.spans import sigmoid
from comity.parallel import ordered_map
from comity.results import OFF_TOPIC
from comity.text.cleaning import clean
from comity.text.identity import text_hash

TRAINED_ON_FILE = "trained_on.npy"

_TITLE_TOKENS = 64
_TITLE_CHARACTERS = 1_000
_ARTICLES_REMEMBERED = 2_048


def clean_title(title: str | None) -> str:
    return clean((title or "")[:_TITLE_CHARACTERS]).text.strip()


def title_ids(encoder: TextEncoder, title: str) -> list[int]:
    return encoder.ids(title)[: min(_TITLE_TOKENS, encoder.window // 2)]


def joint_prefix(encoder: TextEncoder, title: str) -> list[int]:
    """What precedes the comment when both share one sequence, as in the paper's baseline."""
    return encoder.ids("TITLE") + title_ids(encoder, title) + encoder.ids("COMMENT")


@dataclass(frozen=True, slots=True)
class _Article:
    vector: Floats
    prefix: list[int]
    ngram_logits: Floats
    ngrams: NgramVector | None = None


class SiteModel:
    def __init__(self, folder: ModelFolder) -> None:
        settings = folder.settings
        self.folder = folder
        self.labels: list[str] = settings["labels"]
        self.score_names = self.labels + [OFF_TOPIC] * settings["off_topic"]
        self.cutoffs: dict[str, float] = settings["cutoffs"]
        self._architecture: str = settings["architecture"]
        self.set_blend(settings["blend"])
        self._encoder = folder.text_encoder()
        self._graph = Graph(folder.path / GRAPH)
        self._no_title = np.zeros(settings["width"], np.float32)
        with np.load(folder.path / NGRAMS_FILE, allow_pickle=False) as ngrams:
            self._idf, self._ngram_weights = ngrams["idf"], ngrams["weights"]
            # Format 1 has no weights for titles. A comment without a title gets the usual one's.
            self._title_weights = ngrams.get("title_weights", np.zeros_like(self._ngram_weights))
            self._usual_title = ngrams.get("usual_title", np.zeros(len(self.labels), np.float32))
        self._article = lru_cache(_ARTICLES_REMEMBERED)(self._encode_article)

    def set_blend(self, blend: dict[str, list[float]]) -> None:
        """Per score: weights for the encoder's and the n-grams' evidence, and an offset."""
        self._blend = np.array([blend[name] for name in self.score_names], np.float32)

    def scores(self, text: str, title: str | None, threads: int = 1) -> dict[str, float]:
        evidence = self.evidence(text, title, threads)
        blend = self._blend[: len(evidence)]
        logits = (evidence * blend[:, :2]).sum(1) + blend[:, 2]
        return dict(zip(self.score_names, sigmoid(logits).tolist(), strict=False))

    def evidence(self, text: str, title: str | None, threads: int = 1) -> Floats:
        """The encoder's and the n-grams' logit per label, then for off-topic given a title."""
        article = self._article((title or "")[:_TITLE_CHARACTERS])
        ids = self._encoder.ids(text)
        windows = self._encoder.windows(len(ids))
        outputs = ordered_map(
            lambda window: self._run(article.prefix + ids[window], article.vector)["logits"],
            windows,
            min(threads, len(windows)),
        )
        logits = np.array(list(outputs))
        ngrams = NgramVector.of(text, self._idf)
        labels = len(self.labels)
        # One bad passage is enough to reject; one fitting passage is enough to be on topic.
        rows = [
            *zip(
                logits[:, :labels].max(0),
                ngrams.logits(self._ngram_weights) + article.ngram_logits,
                strict=True,
            )
        ]
        if article.ngrams and OFF_TOPIC in self.score_names:
            rows.append((logits[:, labels].min(), -10 * ngrams.cosine(article.ngrams)))
        return np.array(rows, np.float32)

    def trained_on(self, text: str) -> bool:
        """Whether the text, or a copy of it, went into training or calibration."""
        return text_hash(text) in self._training_hashes

    @cached_property
    def _training_hashes(self) -> frozenset[int]:
        return frozenset(np.load(self.folder.path / TRAINED_ON_FILE, allow_pickle=False).tolist())

    def _run(self, ids: list[int], title: Floats) -> dict[str, Floats]:
        return self._graph.run(ids=np.array(self._encoder.framed(ids), np.int64), title=title)

    def _encode_article(self, raw_title: str) -> _Article:
        title = clean_title(raw_title)
        if self._architecture == "joint":
            return _Article(self._no_title, joint_prefix(self._encoder, title), self._usual_title)
        if not title or self._architecture == "comment":
            return _Article(self._no_title, [], self._usual_title)
        vector = self._run(title_ids(self._encoder, title), self._no_title)["vector"]
        ngrams = NgramVector.of(title, self._idf)
        return _Article(vector, [], ngrams.logits(self._title_weights), ngrams)
