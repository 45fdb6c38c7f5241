"""The first round's model is narrowed, and learns what an n-gram model gets wrong."""

import random
import zlib
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

import numpy as np
from scipy.special import logit

from comity.models.encoding import TextEncoder
from comity.training.loop import Schedule
from comity.training.tagger import TaggerExample
from recipes.bundled.augmentation import shortened
from recipes.bundled.first_round import FirstRound
from recipes.bundled.ngram_model import fit_ngrams
from recipes.bundled.pruning import prune
from recipes.bundled.sources import Row, fingerprint
from recipes.bundled.student import (
    TRAINING_WINDOW,
    Student,
    examples,
    is_training,
    is_validation,
    train_student,
    training_rows,
)

# Of 1,536 and 12 in each layer.
_NEURONS, _HEADS = 896, 8
_PRUNING_SAMPLES = 1_500
_REPEATS = {
    "news": 3.2,
    "sentences": 2.1,
    "perspective": 2.6,
    "jigsaw": 1.3,
    "talk_pages": 1.4,
    "surge": 2.6,
    "convabuse": 2.2,
    "edos": 1.5,
    "dynahate": 1.6,
    "germeval": 3.4,
    "gmhp7k": 3,
    "gahd": 1.6,
    "translated": 1.3,
    "written": 2.5,
    "lookalikes": 4,
}
_MADE_UP = 2.2
_FOLDS = 4
_HIDDEN_SHARE = 0.8
_SHORTENED = ("news", "germeval", "gmhp7k", "written")
_SCHEDULE = Schedule(epochs=1, batch_size=48, learning_rate=1.8e-4, checks_per_epoch=8, patience=8)


def second_round(first: FirstRound, rows: list[Row], work: Path) -> Student:
    encoder = TextEncoder(first.export.text_encoder().tokenizer, TRAINING_WINDOW)
    rng = random.Random(0)
    learnt = list(filter(is_training, rows))
    training = _training_examples(learnt, encoder, rng)
    ngrams = fit_ngrams(learnt)
    validation = examples(list(filter(is_validation, rows)), encoder, ngrams)

    task = first.task
    sample = rng.sample(training, _PRUNING_SAMPLES)
    prune(
        task.encoder,
        _NEURONS,
        _HEADS,
        lambda: task.predict(sample, lambda batch: task.batch_logits(batch)["attribute_logits"]),
    )
    train_student(task, training, validation, _SCHEDULE, work / "second.pt")
    return Student(task, encoder, validation, ngrams)


def _training_examples(
    rows: list[Row], encoder: TextEncoder, rng: random.Random
) -> list[TaggerExample]:
    """Each with the opinion of n-grams that never saw it, as they will not have seen a user's."""
    folds = [zlib.adler32(fingerprint(row.text).encode()) % _FOLDS for row in rows]
    made = []
    for fold in range(_FOLDS):
        own = [row for row, number in zip(rows, folds, strict=True) if number == fold]
        others = [row for row, number in zip(rows, folds, strict=True) if number != fold]
        varied = [
            shortened(row, rng) if row.source in _SHORTENED and rng.random() < 0.6 else row
            for row in training_rows(own, _REPEATS, rng, _MADE_UP / _FOLDS)
        ]
        ngrams = fit_ngrams(others)
        made += _errors_hidden(examples(list(filter(_is_ordinary_german, varied)), encoder, ngrams))
        made += examples(list(filterfalse(_is_ordinary_german, varied)), encoder, ngrams)
    return made


def _is_ordinary_german(row: Row) -> bool:
    """A comment as people write them, rather than a trap for a word-based model."""
    return row.language == "de" and row.source in ("germeval", "gmhp7k", "translated", "written")


def _errors_hidden(made: list[TaggerExample]) -> list[TaggerExample]:
    """Move the n-grams' opinion towards their usual one for such toxicity.

    The encoder then forms an opinion of its own, and two opinions rank German comments better
    than one that has learnt to undo the other.
    """
    truth = logit(np.clip([example.attribute_targets[0] for example in made], 0.02, 0.98))
    opinions = np.array([example.features[0, 0] for example in made])
    errors = opinions - np.polyval(np.polyfit(truth, opinions, 1), truth)
    return [
        replace(example, features=example.features - _HIDDEN_SHARE * error)
        for example, error in zip(made, errors.tolist(), strict=True)
    ]
