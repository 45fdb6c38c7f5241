"""What the bundled model learns: six scores on top of the n-grams' opinion, and toxic words."""

from dataclasses import dataclass
from typing import Any

import torch

from comity.models.encoding import TextEncoder
from comity.models.ngrams import NgramModel
from comity.results import ATTRIBUTES
from comity.training.loop import Batch
from comity.training.pooling import rated_loss
from comity.training.tagger import TaggerExample, TaggerTask

_ATTRIBUTE_WEIGHTS = torch.tensor([2.0, 0.3, 0.5, 0.5, 0.7, 0.8])
# How much of the n-grams' logit each attribute takes. The encoder learns the remainder, so it
# overrules them where word order matters. Fixed, since it would learn to trust its own memory.
_NGRAM_SHARES = torch.tensor([0.7, 0.3, 0.5, 0.3, 0.0, 0.0])
# Cross-entropy barely tells 0.03 from 0.1, and so would leave civil comments in no order.
_LOGIT_LOSS_WEIGHT = 0.25


class ToxicityTask(TaggerTask):
    def __init__(self, encoder: Any) -> None:
        super().__init__(encoder, attributes=len(ATTRIBUTES))
        self.register_buffer("ngram_shares", _NGRAM_SHARES.clone(), persistent=False)

    def logits(
        self,
        ids: torch.Tensor,
        features: torch.Tensor | None = None,
        mask: torch.Tensor | None = None,
    ) -> dict[str, torch.Tensor]:
        outputs = super().logits(ids, mask=mask)
        added = 0 if features is None else features[:, 0] * self.ngram_shares
        return outputs | {"attribute_logits": outputs["attribute_logits"] + added}

    def loss(self, outputs: dict[str, torch.Tensor], batch: Batch) -> torch.Tensor:
        logits, targets = outputs["token_logits"], batch["token_targets"]
        scores = batch["attribute_targets"]
        attributes = rated_loss(outputs["attribute_logits"], scores, _ATTRIBUTE_WEIGHTS.to(scores))
        # Where nobody marked the words of a toxic row, its strongest word should still stand out.
        unknown = targets.isnan() & batch["mask"]
        unknown[:, 0] = False
        unknown[torch.arange(len(unknown)), batch["mask"].sum(1) - 1] = False
        strongest = logits.masked_fill(~unknown, -30).amax(1)
        is_unmarked = unknown.any(1) & (scores[:, 0] > 0.7)
        hints = rated_loss(strongest, 0.7 * scores[:, 0], is_unmarked)
        order = torch.nn.functional.huber_loss(
            outputs["attribute_logits"][:, 0], scores[:, 0].logit(0.015), reduction="sum"
        )
        words = 0.25 * rated_loss(logits, targets).sum() + 0.1 * hints.sum()
        return attributes.sum() + _LOGIT_LOSS_WEIGHT * order + words


@dataclass(frozen=True)
class Trained:
    """A trained model's parts, with the examples that its export is checked on."""

    task: ToxicityTask
    encoder: TextEncoder
    validation: list[TaggerExample]
    ngrams: NgramModel
