"""Fine-tunes a large German encoder, whose judgement the small model then learns."""

import math
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from comity.training.encoders import load_pretrained
from comity.training.loop import Schedule, fit
from comity.training.tagger import TaggerExample, TaggerTask
from recipes.bundled.inference import cached_map
from recipes.bundled.sources import Row, is_held_out

ENCODER = "deepset/gbert-base"
_FROZEN_LAYERS = 6
_SCHEDULE = Schedule(epochs=2, learning_rate=1e-4, checks_per_epoch=1)


def offence_logits(rows: list[Row], texts: list[str], work: Path) -> dict[str, float]:
    """How offensive each of `texts` is, by a teacher trained on GermEval's `rows`."""
    pretrained = load_pretrained(ENCODER)
    encoder = pretrained.text_encoder(128)

    def example(text: str, offence: float = math.nan) -> TaggerExample:
        ids = encoder.framed(encoder.ids(re.sub(r"@\w+|\|LBR\||http\S+", " ", text))[:128])
        unknown = np.full(len(ids), np.nan, np.float32)
        no_features = np.zeros((len(ids), 0), np.float32)
        return TaggerExample(ids, no_features, unknown, np.array([offence], np.float32))

    def predict(task: TaggerTask, texts: list[str]) -> list[Any]:
        examples = [example(text) for text in texts]
        logits = task.predict(examples, lambda batch: task.batch_logits(batch)["attribute_logits"])
        return [row.item() for row in logits]

    @cache
    def teacher() -> TaggerTask:
        pretrained.model.embeddings.requires_grad_(False)
        pretrained.model.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
        task = TaggerTask(pretrained.model, attributes=1)
        held_out = [row for row in rows if is_held_out(row.text)]
        training = [example(r.text, r.labels["offence"]) for r in rows if not is_held_out(r.text)]

        def validate() -> float:
            logits = predict(task, [row.text for row in held_out])
            return roc_auc_score([row.labels["offence"] for row in held_out], logits)

        fit(task, training, validate, _SCHEDULE, work / "german-teacher.pt")
        return task

    return cached_map(
        lambda chunk: predict(teacher(), chunk), texts, work / "german.jsonl", characters=60_000
    )
