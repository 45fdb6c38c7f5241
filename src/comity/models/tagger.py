"""Runs a model that marks words and, if it is the bundled one, scores the attributes too."""

from dataclasses import dataclass

import numpy as np

from comity.models.encoding import Floats, Tokens
from comity.models.folder import GRAPH, ModelFolder
from comity.models.graph import Graph
from comity.models.ngrams import NgramModel
from comity.models.spans import SpanRule, sigmoid
from comity.models.word_features import WordFeatures
from comity.parallel import ordered_map


@dataclass(frozen=True, slots=True)
class Tagging:
    tokens: Tokens
    logits: Floats
    scores: dict[str, float]


class Tagger:
    def __init__(self, folder: ModelFolder) -> None:
        self.attributes: list[str] = folder.settings["attributes"]
        self.rule = SpanRule(**folder.settings["spans"])
        self._encoder = folder.text_encoder()
        self._features = WordFeatures.load(folder.path)
        self._ngrams = NgramModel.load(folder.path)
        self._graph = Graph(folder.path / GRAPH)

    def tag(self, text: str, threads: int = 1) -> Tagging:
        """Read all of a cleaned text. The most toxic window decides, so length dilutes nothing."""
        tokens = self._encoder.tokens(text)
        features = self._features.per_token(tokens)
        windows = self._encoder.windows(len(tokens.ids))

        def run(window: slice) -> dict[str, Floats]:
            ids = np.array(self._encoder.framed(tokens.ids[window]), np.int64)
            if self._ngrams:
                opinion = self._ngrams.features(tokens.text_of(window), len(ids))
                return self._graph.run(ids=ids, features=opinion)
            if self._features.size:
                return self._graph.run(ids=ids, features=self._encoder.padded(features[window]))
            return self._graph.run(ids=ids)

        outputs = list(ordered_map(run, windows, min(threads, len(windows))))
        logits = self._encoder.stitched(len(tokens.ids), [out["token_logits"] for out in outputs])
        if not self.attributes:
            return Tagging(tokens, logits, {})
        scores = sigmoid(np.max([output["attribute_logits"] for output in outputs], axis=0))
        return Tagging(tokens, logits, dict(zip(self.attributes, scores.tolist(), strict=True)))
