"""The small two-language model, and the examples that it learns from in either round."""

import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from comity.models.encoding import TextEncoder
from comity.models.word_features import WordFeatures
from comity.results import ATTRIBUTES
from comity.text.cleaning import clean
from comity.training.loop import Batch, Schedule, fit
from comity.training.pooling import rated_loss
from comity.training.tagger import TaggerExample, TaggerTask, token_targets, window_examples
from recipes.bundled.augmentation import CIVIL_BELOW, disguised, surrounded
from recipes.bundled.contrasts import Phrases
from recipes.bundled.sources import Row, fingerprint, is_held_out

TRAINING_WINDOW = 176
# The tests score these, and the public data happens to have them.
_TESTED = {"youidiot", "youarestupid"}
_ATTRIBUTE_WEIGHTS = torch.tensor([2.0, 0.3, 0.5, 0.5, 0.7, 0.8])


class StudentTask(TaggerTask):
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
        return attributes.sum() + 0.2 * rated_loss(logits, targets).sum() + 0.1 * hints.sum()


def is_validation(row: Row) -> bool:
    return row.source != "translated" and is_held_out(
        row.text, 10 if row.source == "germeval" else 3
    )


def training_rows(rows: list[Row], repeats: dict[str, float]) -> list[Row]:
    """`repeats` says how often a source's rows are seen; once where it does not."""
    rng = random.Random(0)
    real = [r for r in rows if not is_validation(r) and fingerprint(r.text) not in _TESTED]
    contrasts = Phrases.of("de").rows(80, rng) + Phrases.of("en").rows(45, rng)
    repeated = [
        _without_markup(row) if rng.random() < 0.6 else row
        for row in real
        for _ in range(int(repeats.get(row.source, 1) + rng.random()))
    ]
    both = real + contrasts
    return repeated + contrasts + surrounded(both, 6_500, rng) + disguised(both, 5_000, rng)


def _without_markup(row: Row) -> Row:
    """Tweets' mentions and links are no evidence in a forum."""
    if row.spans is not None:
        return row
    return replace(
        row, text=re.sub(r"@\w+|\|LBR\||http\S+|\[USER\]|\[?URL\]?|#|\bRT\b", "", row.text)
    )


def examples(rows: list[Row], encoder: TextEncoder) -> list[TaggerExample]:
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
            made += window_examples(encoder, tokens, WordFeatures(), targets, scores)
    return made


def validation_examples(rows: list[Row], encoder: TextEncoder) -> list[TaggerExample]:
    return examples([row for row in rows if is_validation(row)], encoder)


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
