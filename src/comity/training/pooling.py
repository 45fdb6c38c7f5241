"""Reads a whole text's labels off its token vectors."""

import torch
from torch import nn


class AttentionPooling(nn.Module):
    """A weighted mean that can rest on a few tokens, so civil text beside them dilutes little."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.Linear(width, 1)
        nn.init.zeros_(self.attention.weight)

    def forward(self, states: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
        weights: torch.Tensor = self.attention(states)
        if mask is not None:
            weights = weights.masked_fill(~mask[..., None], -1e4)
        return (weights.softmax(1) * states).sum(1)


def rated_loss(
    logits: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor | float = 1.0
) -> torch.Tensor:
    """Weighted cross-entropy per element, and zero where the target is NaN (not rated)."""
    losses = nn.functional.binary_cross_entropy_with_logits(
        logits.float(), targets.nan_to_num(), reduction="none"
    )
    return losses * weights * ~targets.isnan()
