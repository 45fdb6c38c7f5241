"""The LSTM baseline, as a task of Comity's training loop."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from comity.evaluation.metrics import auc
from comity.training.batches import pad, pad_ids
from comity.training.loop import Batch, Schedule, Task, fit
from comity.training.pooling import rated_loss

_WIDTH = 128
_MOST_WORDS = 200
_SCHEDULE = Schedule(epochs=8, batch_size=32, head_learning_rate=3e-3, checks_per_epoch=1)


@dataclass(frozen=True)
class _Example:
    ids: list[int]
    targets: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)


class _Lstm(Task[_Example]):
    def __init__(self, words: int, labels: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(words, _WIDTH)
        nn.init.normal_(self.embeddings.weight, std=0.1)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH, batch_first=True)
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(_WIDTH, labels))

    def collate(self, examples: Sequence[_Example]) -> Batch:
        ids, mask = pad_ids([example.ids for example in examples])
        return {"ids": ids, "mask": mask, "targets": pad([e.targets for e in examples])}

    def logits(self, batch: Batch) -> torch.Tensor:
        states, _ = self.lstm(self.embeddings(batch["ids"]))
        return self.head(states.masked_fill(~batch["mask"][..., None], -1).amax(1))

    def forward(self, batch: Batch) -> torch.Tensor:
        return rated_loss(self.logits(batch), batch["targets"]).mean()


def lstm_scores(
    words: list[list[str]],
    targets: np.ndarray,
    training: np.ndarray,
    validation: np.ndarray,
    folder: Path,
) -> np.ndarray:
    """Logits for every row. `training` and `validation` hold row numbers."""
    counts = Counter(word for row in training for word in words[row])
    ids = {word: n for n, word in enumerate((w for w, c in counts.items() if c > 1), 1)}
    examples = [
        _Example([ids.get(word, 0) for word in row[:_MOST_WORDS]] or [0], labels)
        for row, labels in zip(words, targets, strict=True)
    ]
    torch.manual_seed(0)
    task = _Lstm(len(ids) + 1, targets.shape[1])

    def scores(rows: Sequence[int]) -> np.ndarray:
        return torch.stack(task.predict([examples[row] for row in rows], task.logits)).numpy()

    def validate() -> float:
        columns = zip(targets[validation].T, scores(validation).T, strict=True)
        return float(np.nanmean([auc(t[~np.isnan(t)] == 1, s[~np.isnan(t)]) for t, s in columns]))

    checkpoint = folder.with_name(f"{folder.name}.pt")
    fit(task, [examples[row] for row in training], validate, _SCHEDULE, checkpoint)
    checkpoint.unlink()
    return scores(range(len(examples)))
