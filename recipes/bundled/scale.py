"""Stretches the scores about 0.5, since a small model's stay short of Perspective's high ones."""

from pathlib import Path

import numpy as np
import torch
from scipy.special import logit

from comity.results import ATTRIBUTES
from recipes.bundled.examples import examples
from recipes.bundled.sources import perspective
from recipes.bundled.task import Trained

_THRESHOLDS = np.array([0.7, 0.8, 0.9])
# The rarer attributes have too few high scores to justify more.
_MOST_STRETCH = 1.4


def match_perspective(model: Trained, data: Path) -> None:
    """About as many comments then pass the usual thresholds as do with Perspective."""
    task = model.task
    rows = examples(perspective(data, held_out=False), model.encoder, model.ngrams)
    ours = torch.stack(task.predict(rows, lambda b: task.batch_logits(b)["attribute_logits"]))
    theirs = np.array([row.attribute_targets for row in rows])
    for index, name in enumerate(ATTRIBUTES):
        under = (theirs[:, index, None] < _THRESHOLDS).mean(0)
        reached = np.quantile(ours[:, index].numpy(), under).clip(0.01)
        stretch = float(np.clip(logit(_THRESHOLDS).sum() / reached.sum(), 1, _MOST_STRETCH))
        task.attribute_head.weight.data[index] *= stretch
        task.attribute_head.bias.data[index] *= stretch
        task.ngram_shares[index] *= stretch
        print(f"{name}: stretched by {stretch:.2f}")
