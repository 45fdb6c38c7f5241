"""The training side of the CRF that `comity.models.crf` decodes."""

import torch
from torch import nn


class CRF(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(2, 2))

    def forward(self, logits: torch.Tensor, tags: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """The summed negative log-likelihood of `tags`. Tokens outside `mask` are held at tag 0."""
        logits = nn.functional.pad(logits.masked_fill(~mask, -1e4), (0, 1), value=-1e4)
        tags = nn.functional.pad(tags * mask, (1, 1))
        gold = (logits * tags[:, 1:] + self.transitions[tags[:, :-1], tags[:, 1:]]).sum(1)

        emissions = torch.stack([torch.zeros_like(logits), logits], dim=-1)
        paths = self.transitions[0] + emissions[:, 0]
        for position in range(1, logits.shape[1]):
            paths = (paths[:, :, None] + self.transitions).logsumexp(1) + emissions[:, position]
        return (paths[:, 0] - gold).sum()
