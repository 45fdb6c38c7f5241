"""From token logits to spans of whole words in the original text."""

from dataclasses import dataclass

import numpy as np
import regex

from comity.models.crf import Transitions, marginals, viterbi
from comity.models.encoding import Floats, Tokens
from comity.results import Span
from comity.text.mapped import MappedText

_GAP_WITHIN_SPAN = regex.compile(r" ?|-|[,/] ?")
_NEAR_THE_STRONGEST = 0.6


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = (1 + np.tanh(logits / 2)) / 2
    return probabilities


@dataclass(frozen=True)
class SpanRule:
    """Which words to mark: Viterbi's choice if there are `transitions`, else by `threshold`."""

    threshold: float = 0.5
    transitions: Transitions | None = None
    # A comment with less toxicity than this is civil and gets no spans.
    civil_below: float = 0.0
    # In any other comment, mark the strongest word and those near it, even under the threshold.
    always_explain: bool = False
    # But mark nothing if even the strongest word scores less than this.
    unmarked_below: float = 0.0
    # Unless the comment has this much toxicity, which a moderator will want explained.
    explained_from: float | None = None

    def word_scores(self, tokens: Tokens, logits: Floats) -> Floats:
        if self.transitions is None:
            return tokens.per_word(sigmoid(logits))
        return tokens.per_word(marginals(logits, self.transitions).astype(np.float32))

    def spans(
        self, text: MappedText, tokens: Tokens, logits: Floats, toxicity: float = 1.0
    ) -> list[Span]:
        if toxicity < self.civil_below or not tokens.words:
            return []
        scores = self.word_scores(tokens, logits)
        needs_reason = self.explained_from is not None and toxicity >= self.explained_from
        if scores.max() < self.unmarked_below and not needs_reason:
            return []
        if self.transitions is None:
            marked = scores >= self.threshold
        else:
            marked = tokens.per_word(viterbi(logits, self.transitions).astype(np.float32)) >= 0.5
        if self.always_explain:
            marked |= scores >= _NEAR_THE_STRONGEST * scores.max()

        runs: list[tuple[int, int, float]] = []
        previous_end = 0
        for index in np.flatnonzero(marked).tolist():
            word_start, word_end = tokens.words[index]
            start, end = text.to_original(word_start, word_end)
            score = float(scores[index])
            if runs and (
                start < runs[-1][1]
                or _GAP_WITHIN_SPAN.fullmatch(text.text, previous_end, word_start)
            ):
                start, _, earlier_score = runs.pop()
                score = max(score, earlier_score)
            runs.append((start, end, score))
            previous_end = word_end
        return [
            Span(start, end, text.original[start:end], round(score, 4))
            for start, end, score in runs
        ]
