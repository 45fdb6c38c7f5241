"""How much of a queue a model decides alone, and how often it is then wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from comity.evaluation.metrics import Truth


@dataclass(frozen=True)
class Side:
    comments: int
    wrong: int
    share: float
    error: float | None

    def __str__(self) -> str:
        if self.error is None:
            return "none"
        checked = f"{self.wrong} of {self.comments:,} checked"
        return f"{self.share:.1%} of the queue, {self.error:.1%} of them wrongly ({checked})"


@dataclass(frozen=True)
class Workload:
    accepted: Side
    rejected: Side

    def __str__(self) -> str:
        left = 1 - self.accepted.share - self.rejected.share
        return (
            f"Accepted automatically: {self.accepted}\nRejected automatically: {self.rejected}\n"
            f"Left to the moderators: {abs(left):.1%}"
        )


def workload(verdicts: Sequence[str], rejected: Truth, odds_factor: float = 1.0) -> Workload:
    """`odds_factor` weighs the rejected rows up or down to their share in the live forum."""
    weights = np.where(rejected, odds_factor, 1.0)

    def side(verdict: str, wrong: Truth) -> Side:
        decided = np.array([given == verdict for given in verdicts], bool)
        if not decided.any():
            return Side(0, 0, 0.0, None)
        weight = weights[decided].sum()
        return Side(
            int(decided.sum()),
            int((decided & wrong).sum()),
            round(float(weight / weights.sum()), 4),
            round(float(weights[decided & wrong].sum() / weight), 4),
        )

    return Workload(side("accept", rejected), side("reject", ~rejected))
