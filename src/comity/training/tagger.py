"""An encoder with a head that marks tokens and, optionally, heads that score attributes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from comity.models.encoding import Floats, TextEncoder, Tokens
from comity.models.folder import GRAPH
from comity.models.word_features import WordFeatures
from comity.text.mapped import MappedText
from comity.training.batches import pad, pad_ids
from comity.training.crf import CRF
from comity.training.export import Drift, export_graph
from comity.training.loop import Batch, Task
from comity.training.pooling import AttentionPooling, rated_loss

# Beside hundreds of hidden values, an input between 0 and 1 would barely register.
_FEATURE_SCALE = 4.0
# The token loss is summed and divided by this, so that every token weighs the same in any batch.
_TYPICAL_TOKENS = 12


@dataclass(frozen=True, slots=True)
class TaggerExample:
    """One window with its start and end tokens. NaN marks a target that is not known."""

    ids: list[int]
    features: Floats
    token_targets: Floats
    attribute_targets: Floats

    def __len__(self) -> int:
        return len(self.ids)

    def inputs(self) -> dict[str, np.ndarray]:
        """What an exported graph takes."""
        ids = {"ids": np.array(self.ids, np.int64)}
        return {**ids, "features": self.features} if self.features.size else ids


def token_targets(text: MappedText, tokens: Tokens, per_character: Floats) -> Floats:
    """Each word's mean target over its characters in the original text, given to its tokens."""
    per_word = [per_character[slice(*text.to_original(*word))].mean() for word in tokens.words]
    return tokens.per_token(np.array(per_word, np.float32))


def window_examples(
    encoder: TextEncoder,
    tokens: Tokens,
    features: WordFeatures,
    targets: Floats,
    attribute_targets: Sequence[float] = (),
) -> list[TaggerExample]:
    values = features.per_token(tokens)
    return [
        TaggerExample(
            encoder.framed(tokens.ids[window]),
            encoder.padded(values[window]),
            encoder.padded(targets[window], np.nan),
            np.array(attribute_targets, np.float32),
        )
        for window in encoder.windows(len(tokens.ids))
    ]


class TaggerTask(Task[TaggerExample]):
    def __init__(
        self, encoder: Any, features: int = 0, attributes: int = 0, crf: bool = False
    ) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder = encoder
        self.token_head = nn.Linear(width + features, 1)
        nn.init.constant_(self.token_head.bias, -3.0)  # few words are toxic
        self.crf = CRF() if crf else None
        self.pooling = AttentionPooling(width) if attributes else None
        self.attribute_head = nn.Linear(width, attributes) if attributes else None

    def logits(
        self,
        ids: torch.Tensor,
        features: torch.Tensor | None = None,
        mask: torch.Tensor | None = None,
    ) -> dict[str, torch.Tensor]:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        extended = (
            states if features is None else torch.cat([states, features * _FEATURE_SCALE], -1)
        )
        outputs = {"token_logits": self.token_head(extended).squeeze(-1).float()}
        if self.pooling and self.attribute_head:
            outputs["attribute_logits"] = self.attribute_head(self.pooling(states, mask)).float()
        return outputs

    def batch_logits(self, batch: Batch) -> dict[str, torch.Tensor]:
        return self.logits(batch["ids"], batch["features"], batch["mask"])

    def collate(self, examples: Sequence[TaggerExample]) -> Batch:
        ids, mask = pad_ids([example.ids for example in examples])
        return {
            "ids": ids,
            "mask": mask,
            "features": pad([example.features for example in examples]),
            "token_targets": pad([example.token_targets for example in examples], np.nan),
            "attribute_targets": pad([example.attribute_targets for example in examples]),
        }

    def forward(self, batch: Batch) -> torch.Tensor:
        return self.loss(self.batch_logits(batch), batch) / len(batch["ids"])

    def loss(self, outputs: dict[str, torch.Tensor], batch: Batch) -> torch.Tensor:
        logits, targets = outputs["token_logits"], batch["token_targets"]
        if self.crf:
            loss: torch.Tensor = self.crf(logits, (targets >= 0.5).long(), ~targets.isnan())
        else:
            loss = rated_loss(logits, targets).sum()
        loss = loss / _TYPICAL_TOKENS
        if self.attribute_head:
            loss = loss + rated_loss(outputs["attribute_logits"], batch["attribute_targets"]).sum()
        return loss

    def export(self, folder: Path, samples: Sequence[TaggerExample], int8: bool = True) -> Drift:
        inputs = [sample.inputs() for sample in samples]
        return export_graph(self, self.logits, inputs, folder / GRAPH, int8=int8)
