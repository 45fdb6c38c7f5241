"""The small two-language model, and the examples that it learns from in either round."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from comity.models.encoding import TextEncoder
from comity.models.ngrams import NgramModel
from comity.models.word_features import WordFeatures
from comity.results import ATTRIBUTES
from comity.text.cleaning import clean
from comity.training.loop import Batch, Schedule, fit
from comity.training.pooling import rated_loss
from comity.training.tagger import TaggerExample, TaggerTask, token_targets, window_examples
from recipes.bundled.augmentation import CIVIL_BELOW, disguised, surrounded
from recipes.bundled.contrasts import Phrases
from recipes.bundled.sources import Row, fingerprint, is_held_out, without_markup

TRAINING_WINDOW = 176
# The tests score these, and the public data happens to have them.
_TESTED = {"youidiot", "youarestupid"}
_ATTRIBUTE_WEIGHTS = torch.tensor([2.0, 0.3, 0.5, 0.5, 0.7, 0.8])
# How much of the n-grams' logit each attribute takes. The encoder learns the remainder, so it
# overrules them where word order matters. Fixed, since it would learn to trust its own memory.
_NGRAM_SHARES = torch.tensor([0.7, 0.3, 0.5, 0.3, 0.0, 0.0])
# Cross-entropy barely tells 0.03 from 0.1, and so would leave civil comments in no order.
_LOGIT_LOSS_WEIGHT = 0.25


class StudentTask(TaggerTask):
    def __init__(self, encoder: Any) -> None:
        super().__init__(encoder, attributes=len(ATTRIBUTES))
        self.register_buffer("ngram_shares", _NGRAM_SHARES.clone(), persistent=False)

    def logits(
        self,
        ids: torch.Tensor,
        features: torch.Tensor | None = None,
        mask: torch.Tensor | None = None,
    ) -> dict[str, torch.Tensor]:
        outputs = super().logits(ids, mask=mask)
        if features is not None and features.shape[-1]:
            added = features[:, 0] * self.ngram_shares
            outputs["attribute_logits"] = outputs["attribute_logits"] + added
        return outputs

    def loss(self, outputs: dict[str, torch.Tensor], batch: Batch) -> torch.Tensor:
        logits, targets = outputs["token_logits"], batch["token_targets"]
        scores = batch["attribute_targets"]
        attributes = rated_loss(outputs["attribute_logits"], scores, _ATTRIBUTE_WEIGHTS.to(scores))
        # Where nobody marked the words of a toxic row, its strongest word should still stand out.
        unknown = targets.isnan() & batch["mask"]
        unknown[:, 0] = False
        unknown[torch.arange(len(unknown)), batch["mask"].sum(1) - 1] = False
        strongest = logits.masked_fill(~unknown, -30).amax(1)
        is_unmarked = unknown.any(1) & (scores[:, 0] > 0.7)
        hints = rated_loss(strongest, 0.7 * scores[:, 0], is_unmarked)
        order = torch.nn.functional.huber_loss(
            outputs["attribute_logits"][:, 0], scores[:, 0].logit(0.015), reduction="sum"
        )
        words = 0.25 * rated_loss(logits, targets).sum() + 0.1 * hints.sum()
        return attributes.sum() + _LOGIT_LOSS_WEIGHT * order + words


@dataclass(frozen=True)
class Student:
    """A trained model's parts, with the examples that its export is checked on."""

    task: StudentTask
    encoder: TextEncoder
    validation: list[TaggerExample]
    ngrams: NgramModel | None = None


def is_validation(row: Row) -> bool:
    return row.source != "translated" and is_held_out(
        row.text, 10 if row.source == "germeval" else 3
    )


def is_training(row: Row) -> bool:
    return not is_validation(row) and fingerprint(row.text) not in _TESTED


def training_rows(
    rows: list[Row], repeats: dict[str, float], rng: random.Random, made_up: float = 1.0
) -> list[Row]:
    """`repeats` says how often a source's rows are seen, and `made_up` scales the added rows."""
    real = list(filter(is_training, rows))
    contrasts = Phrases.of("de").rows(80, rng) + Phrases.of("en").rows(45, rng)
    contrasts = rng.sample(contrasts, int(made_up * len(contrasts)))
    repeated = [
        replace(row, text=without_markup(row.text))
        if row.spans is None and rng.random() < 0.6
        else row
        for row in real
        for _ in range(int(repeats.get(row.source, 1) + rng.random()))
    ]
    both = real + contrasts
    added = surrounded(both, int(6_500 * made_up), rng) + disguised(both, int(5_000 * made_up), rng)
    return repeated + contrasts + added


def examples(
    rows: list[Row], encoder: TextEncoder, ngrams: NgramModel | None = None
) -> list[TaggerExample]:
    counts = Counter((row.language, word) for row in rows for word in row.text.lower().split())
    frequent = {
        word
        for (language, word), count in counts.items()
        if count > len(rows) / (60 if language == "en" else 250)
    }
    harmless = frequent - {"stupid", "idiot", "fuck", "fucking", "dumb", "hate", "shit", "bitch"}
    made = []
    for row in rows:
        text = clean(row.text)
        tokens = encoder.tokens(text.text)
        scores = [row.labels[name] for name in ATTRIBUTES]
        if row.spans is not None or scores[0] < CIVIL_BELOW:
            shares = np.zeros(len(row.text), np.float32)
            for start, end, share in row.spans or []:
                shares[start:end] += share
            targets = token_targets(text, tokens, shares.clip(0, 1))
        else:
            words = [text.text[start:end].lower() for start, end in tokens.words]
            targets = tokens.per_token(
                np.array([0 if w in harmless else np.nan for w in words], np.float32)
            )
        if 0 < len(tokens.ids) <= encoder.window:  # a row's labels do not hold for a part of it
            [example] = window_examples(encoder, tokens, WordFeatures(), targets, scores)
            if ngrams:
                opinion = ngrams.features(tokens.text_of(slice(None)), len(example))
                example = replace(example, features=opinion)
            made.append(example)
    return made


def train_student(
    task: StudentTask,
    training: list[TaggerExample],
    validation: list[TaggerExample],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    print(f"{len(training):,} examples, {sum(map(len, training)):,} tokens")

    def validate() -> float:
        def losses(batch: Batch) -> torch.Tensor:
            return task(batch).expand(len(batch["ids"]))

        return -float(torch.stack(task.predict(validation, losses)).mean())

    fit(task, training, validate, schedule, checkpoint)
