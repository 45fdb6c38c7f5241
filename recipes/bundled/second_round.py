"""The first round's model is narrowed, and learns from much more of the data."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from comity.models.encoding import TextEncoder
from comity.models.tagger import Tagger
from comity.training.loop import Schedule
from comity.training.tagger import TaggerExample
from recipes.bundled.augmentation import shortened
from recipes.bundled.contrasts import written_rows
from recipes.bundled.first_round import FirstRound
from recipes.bundled.pruning import prune
from recipes.bundled.sources import Limits, Row, fingerprint, read_sources
from recipes.bundled.student import (
    TRAINING_WINDOW,
    StudentTask,
    examples,
    train_student,
    training_rows,
    validation_examples,
)
from recipes.bundled.teaching import consistent, teach_again
from recipes.bundled.vocabulary import write_common_words

# Of 1,536 and 12 in each layer.
_NEURONS, _HEADS = 768, 8
_PRUNING_SAMPLES = 1_500
# Rows beyond the first round's.
_MORE: Limits = {
    "sentences": (5_000, 240),
    "perspective": (None, 700),
    "jigsaw": (1_000, 500),
    "talk_pages": (2_000, 500),
    "dynahate": (None, 250),
    "mhs": (3_000, 200),
    "edos": (2_000, 150),
    "gahd": (None, 300),
}
_REPEATS = {
    "news": 1.7,
    "perspective": 2,
    "translated": 0.5,
    "germeval": 3,
    "gahd": 1.3,
    "written": 3,
}
_SHORTENED = ("news", "germeval", "written")
_SCHEDULE = Schedule(epochs=1, batch_size=32, learning_rate=1.5e-4, checks_per_epoch=5, patience=5)


def second_round(
    first: FirstRound, data: Path, excluded: list[str], work: Path
) -> tuple[StudentTask, TextEncoder, list[TaggerExample]]:
    """The final model, its tokenizer and the validation examples."""
    more = read_sources(data, excluded + [row.text for row in first.rows], _MORE)
    banned = set(map(fingerprint, excluded))
    rows = [
        *map(_graded, first.rows),
        *teach_again(more, Tagger(first.export), work),
        *(row for row in written_rows() if fingerprint(row.text) not in banned),
    ]
    encoder = TextEncoder(first.export.text_encoder().tokenizer, TRAINING_WINDOW)
    write_common_words(rows)
    rng = random.Random(0)
    varied = [
        shortened(row, rng) if row.source in _SHORTENED and rng.random() < 0.6 else row
        for row in training_rows(rows, _REPEATS)
    ]
    training = examples(varied, encoder)
    validation = validation_examples(rows, encoder)

    task = first.task
    sample = rng.sample(training, _PRUNING_SAMPLES)
    prune(
        task.encoder,
        _NEURONS,
        _HEADS,
        lambda: task.predict(sample, lambda batch: task.batch_logits(batch)["attribute_logits"]),
    )
    train_student(task, training, validation, _SCHEDULE, work / "second.pt")
    return task, encoder, validation


def _graded(row: Row) -> Row:
    """Of the news comments, all toxic, those are worse whose raters agree on a word."""
    if row.source != "news":
        return row
    shares = np.zeros(len(row.text))
    for start, end, share in row.spans or []:
        shares[start:end] += share
    agreed = 0.45 + 0.5 * min(shares.max(), 1)
    toxicity = (row.labels["toxicity"] + 2 * agreed) / 3
    return replace(row, labels=consistent(row.labels, toxicity))
