"""Detoxify's model as its users run it: in PyTorch, with float weights."""

from functools import cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.common import WORK
from comity.training.batches import length_batches, pad_ids
from comity.training.checkpoints import job_name

MODEL = "unitary/toxic-bert"
# In the order of `comity.results.ATTRIBUTES`.
_LABELS = ("toxic", "severe_toxic", "insult", "obscene", "threat", "identity_hate")


@cache
def tokenizer() -> Any:
    return AutoTokenizer.from_pretrained(MODEL)


@cache
def _model() -> Any:
    return AutoModelForSequenceClassification.from_pretrained(MODEL)


@torch.inference_mode()
def logits(texts: list[str], batch_size: int = 16) -> list[list[float]]:
    """Each text's logits in the order of `ATTRIBUTES`, computed in length-sorted batches."""
    model, encoded = _model(), tokenizer()(texts, truncation=True)["input_ids"]
    order = [model.config.label2id[name] for name in _LABELS]
    found = torch.zeros(len(texts), len(order))
    for rows in length_batches(list(map(len, encoded)), batch_size):
        found[rows] = model(*pad_ids([encoded[row] for row in rows])).logits[:, order]
    return found.tolist()


def kept_logits(texts: list[str]) -> np.ndarray:
    """The same, kept on disk for the next run."""
    path = WORK / f"toxic-bert-{job_name(texts)}.npy"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        np.save(path, logits(texts))
    return np.load(path)
