"""Detoxify's model as its users run it: in PyTorch, with float weights."""

from functools import cache
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.common import WORK
from comity.parallel import batched
from recipes.bundled.english_teacher import LABELS, MODEL
from recipes.bundled.inference import cached_map


@cache
def tokenizer() -> Any:
    return AutoTokenizer.from_pretrained(MODEL)


@cache
def model() -> Any:
    return AutoModelForSequenceClassification.from_pretrained(MODEL)


@torch.inference_mode()
def logits(texts: list[str], batch_size: int = 16) -> list[list[float]]:
    """Each text's logits in the order of `ATTRIBUTES`, computed in length-sorted batches."""
    ids = tokenizer()(texts, truncation=True)["input_ids"]
    order = [model().config.label2id[name] for name in LABELS]
    found = torch.zeros(len(texts), len(order))
    for rows in batched(sorted(range(len(ids)), key=lambda row: len(ids[row])), batch_size):
        inputs = tokenizer().pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        found[list(rows)] = model()(**inputs).logits[:, order]
    return found.tolist()


def remembered_logits(texts: list[str]) -> dict[str, list[float]]:
    WORK.mkdir(parents=True, exist_ok=True)
    return cached_map(logits, texts, WORK / "toxic-bert.jsonl", characters=40_000)
