"""toxic-bert as an int8 graph, which labels about twice as fast as PyTorch does."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from comity.models.graph import Graph
from comity.parallel import allowed_cores, ordered_map
from comity.training.export import export_graph
from recipes.bundled.inference import cached_map

MODEL = "unitary/toxic-bert"
# In the order of `comity.results.ATTRIBUTES`.
LABELS = ("toxic", "severe_toxic", "insult", "obscene", "threat", "identity_hate")


def teacher_logits(texts: list[str], work: Path) -> dict[str, list[float]]:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)

    def encoded(chunk: list[str]) -> list[np.ndarray]:
        return list(map(np.array, tokenizer(chunk, truncation=True)["input_ids"]))

    @cache
    def graph() -> Graph:
        path = work / "toxic-bert.onnx"
        if not path.exists():
            _export(encoded(texts[:: len(texts) // 100]), path)
        return Graph(path)

    def predict(chunk: list[str]) -> list[Any]:
        run = graph().run
        outputs = ordered_map(lambda ids: run(ids=ids), encoded(chunk), allowed_cores())
        return [output["logits"].tolist() for output in outputs]

    return cached_map(predict, texts, work / "english.jsonl", characters=20_000)


def _export(samples: list[np.ndarray], path: Path) -> None:
    model = AutoModelForSequenceClassification.from_pretrained(MODEL)
    order = [model.config.label2id[name] for name in LABELS]

    def logits(ids: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"logits": model(input_ids=ids).logits[:, order]}

    drift = export_graph(model, logits, [{"ids": ids} for ids in samples], path)
    print(f"Drift of the English teacher: {drift}")
