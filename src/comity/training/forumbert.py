"""forumBERT: one encoder reads title and comment apart, and a head joins them."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from comity.models.encoding import Floats
from comity.models.folder import GRAPH
from comity.training.batches import pad, pad_ids
from comity.training.export import Drift, export_graph
from comity.training.loop import Batch, Task
from comity.training.pooling import AttentionPooling, rated_loss
from comity.training_options import Architecture

_HIDDEN = 256
_TITLE_DROPOUT = 0.15  # so that the model also works without a title
_COSINE_SCALE = 15.0
_OTHER_TITLES = 256


@dataclass(frozen=True, slots=True)
class ForumExample:
    ids: list[int]
    title_ids: tuple[int, ...]
    targets: Floats

    def __len__(self) -> int:
        return len(self.ids)


class _PaperHead(nn.Module):
    """Two linear layers over the joined vectors. One logit stands for a two-way softmax."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(2 * width, width), nn.Linear(width, labels))

    def forward(self, comment: torch.Tensor, title: torch.Tensor) -> Any:
        return self.layers(torch.cat([title, comment], -1))


class _InteractingHead(nn.Module):
    """Sees how a comment and a title differ, which a linear head cannot."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(3 * width, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, labels)
        )

    def forward(self, comment: torch.Tensor, title: torch.Tensor) -> Any:
        return self.layers(torch.cat([title, comment * title, (comment - title).abs()], -1))


class ForumTask(Task[ForumExample]):
    """The logits are one per label, then one for off-topic if that is learnt."""

    positive_weights: torch.Tensor
    other_titles: torch.Tensor

    def __init__(
        self, encoder: Any, architecture: Architecture, positive_weights: Floats, off_topic: bool
    ) -> None:
        super().__init__()
        width, labels = encoder.config.hidden_size, len(positive_weights)
        self.encoder, self.width = encoder, width
        self.register_buffer("positive_weights", torch.tensor(positive_weights))
        self.register_buffer("other_titles", torch.zeros(1, width))
        self.is_paper = architecture == Architecture.paper
        self.pooling = AttentionPooling(width)
        self.comment_head = nn.Linear(width, labels)
        self.title_head: nn.Module | None = None
        if self.is_paper:
            self.title_head = _PaperHead(width, labels)
            self.pooling.requires_grad_(False)
            self.comment_head.requires_grad_(False)
        elif architecture == Architecture.default:
            self.title_head = _InteractingHead(width, labels)
        self.learns_off_topic = off_topic

    def encode(
        self, ids: torch.Tensor, mask: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The token states, and the one vector that stands for the text beside another."""
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        if self.is_paper:
            return states, states[:, 0]
        if mask is None:
            return states, states.mean(1)
        return states, (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def label_logits(
        self,
        states: torch.Tensor,
        mask: torch.Tensor | None,
        vector: torch.Tensor,
        title: torch.Tensor,
    ) -> torch.Tensor:
        """`title` is all zeros where there is none."""
        parts = [] if self.is_paper else [self.comment_head(self.pooling(states, mask))]
        if self.title_head:
            parts.append(self.title_head(vector, title))
        return torch.stack(parts).float().sum(0)

    def fits(self, vectors: torch.Tensor, titles: torch.Tensor) -> torch.Tensor:
        """A row for each comment: how well it fits each of the titles."""
        normalize = nn.functional.normalize
        return normalize(vectors, dim=-1) @ normalize(titles, dim=-1).T * _COSINE_SCALE

    def remember_titles(self, examples: Sequence[ForumExample]) -> None:
        """Keep some titles' vectors. A comment is off topic if it fits these better than its own.

        Training only ranks a comment's titles, so a fit means little without others beside it.
        """
        articles = list({e.title_ids: e for e in examples if e.title_ids}.values())
        chosen = random.Random(0).sample(articles, min(len(articles), _OTHER_TITLES))
        self.other_titles = torch.stack(self.predict(chosen, self.own_titles))

    def collate(self, examples: Sequence[ForumExample]) -> Batch:
        ids, mask = pad_ids([example.ids for example in examples])
        batch = {
            "ids": ids,
            "mask": mask,
            "targets": pad([example.targets for example in examples]),
        }
        titles = list(dict.fromkeys(example.title_ids for example in examples if example.title_ids))
        batch["title_of"] = torch.tensor(
            [titles.index(e.title_ids) if e.title_ids else -1 for e in examples]
        )
        if titles:
            batch["title_ids"], batch["title_mask"] = pad_ids([list(title) for title in titles])
        return batch

    def title_vectors(self, batch: Batch) -> torch.Tensor:
        """Each of the batch's articles encoded once, then zeros for the comments without one."""
        none = self.positive_weights.new_zeros(1, self.width)
        if "title_ids" not in batch:
            return none
        return torch.cat([self.encode(batch["title_ids"], batch["title_mask"])[1], none])

    def own_titles(self, batch: Batch) -> torch.Tensor:
        """The title's vector for each of the batch's comments."""
        return self.title_vectors(batch)[batch["title_of"]]

    def batch_logits(self, batch: Batch) -> torch.Tensor:
        states, vectors = self.encode(batch["ids"], batch["mask"])
        return self.label_logits(states, batch["mask"], vectors, self.own_titles(batch))

    def forward(self, batch: Batch) -> torch.Tensor:
        states, vectors = self.encode(batch["ids"], batch["mask"])
        titles, own, targets = self.title_vectors(batch), batch["title_of"], batch["targets"]
        shown = (
            own
            if self.is_paper
            else own.masked_fill(torch.rand(own.shape, device=own.device) < _TITLE_DROPOUT, -1)
        )
        logits = self.label_logits(states, batch["mask"], vectors, titles[shown])
        loss = rated_loss(
            logits, targets, torch.where(targets == 1, self.positive_weights, 1.0)
        ).sum()
        loss = loss / len(own) / math.sqrt(targets.shape[1])
        if self.learns_off_topic:
            # The batch's other titles are the swapped ones: a comment's own should fit it best.
            fits = self.fits(vectors[own >= 0], titles[:-1])
            swapped = nn.functional.cross_entropy(fits, own[own >= 0], reduction="sum")
            loss = loss + 0.5 * swapped / len(own)
        return loss

    def outputs(self, ids: torch.Tensor, title: torch.Tensor) -> dict[str, torch.Tensor]:
        states, vector = self.encode(ids, None)
        logits = self.label_logits(states, None, vector, title)
        if self.learns_off_topic:
            usual = self.fits(vector, self.other_titles).exp().mean(-1, keepdim=True).log()
            logits = torch.cat([logits, usual - self.fits(vector, title)], -1)
        return {"logits": logits, "vector": vector}

    def export(self, folder: Path, samples: Sequence[ForumExample], int8: bool) -> Drift:
        titles = self.predict(samples, self.own_titles)
        inputs = [
            {"ids": np.array(sample.ids, np.int64), "title": title.numpy()}
            for sample, title in zip(samples, titles, strict=True)
        ]
        return export_graph(self, self.outputs, inputs, folder / GRAPH, int8)
