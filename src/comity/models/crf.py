"""Decoding for a linear-chain CRF with two tags: 0 (harmless) and 1 (toxic).

A token's logit is the score of tag 1, against zero for tag 0. `transitions[a][b]` scores tag `b`
after tag `a`, and the text is framed by tag 0 on both sides.
"""

import numpy as np
from numpy.typing import NDArray

from comity.models.encoding import Floats

Transitions = list[list[float]]


def viterbi(logits: Floats, transitions: Transitions) -> NDArray[np.int64]:
    """The likeliest tag sequence."""
    (stay_out, enter), (leave, stay_in) = transitions
    out, inside = 0.0, -np.inf
    came_from: list[tuple[bool, bool]] = []
    for logit in logits.tolist():
        came_from.append((inside + leave > out + stay_out, inside + stay_in > out + enter))
        out, inside = (
            max(out + stay_out, inside + leave),
            max(out + enter, inside + stay_in) + logit,
        )
    tag = inside + leave > out + stay_out
    tags = []
    for origins in reversed(came_from):
        tags.append(tag)
        tag = origins[tag]
    return np.array(tags[::-1], np.int64)


def marginals(logits: Floats, transitions: Transitions) -> NDArray[np.float64]:
    """Each token's probability of tag 1, over all tag sequences."""
    (stay_out, enter), (leave, stay_in) = transitions

    def odds_from_one_side(logits: list[float], enter: float, leave: float) -> list[float]:
        odds = [enter - stay_out]
        for logit in logits[:-1]:
            last = odds[-1] + logit
            odds.append(np.logaddexp(enter, last + stay_in) - np.logaddexp(stay_out, last + leave))
        return odds[: len(logits)]

    before = odds_from_one_side(logits.tolist(), enter, leave)
    after = odds_from_one_side(logits.tolist()[::-1], leave, enter)[::-1]
    return np.asarray((1 + np.tanh((np.array(before) + logits + np.array(after)) / 2)) / 2)
