"""An earlier model's encoder learns on, beside a new n-gram model."""

import random
import zlib
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

import numpy as np
import torch
from scipy.special import logit

from comity.models.encoding import TextEncoder
from comity.models.folder import GRAPH, ModelFolder
from comity.training.loop import Batch, Schedule, fit
from comity.training.tagger import TaggerExample
from recipes.bundled.averaging import average
from recipes.bundled.examples import examples, is_training, is_validation, varied
from recipes.bundled.ngram_model import fit_ngrams
from recipes.bundled.restoring import restored
from recipes.bundled.sources import Row, fingerprint
from recipes.bundled.task import ToxicityTask, Trained

_WINDOW = 176
_MADE_UP = 0.6
_FOLDS = 4
_HIDDEN_SHARE = 0.8
# The n-grams take over a part of each score.
_REMAINING_SHARE = 0.7
_SCHEDULE = Schedule(epochs=1, batch_size=32, learning_rate=1.2e-4, checks_per_epoch=3)


def trained(start: ModelFolder, rows: list[Row], checkpoint: Path) -> Trained:
    encoder = TextEncoder(start.text_encoder().tokenizer, _WINDOW)
    learnt = list(filter(is_training, rows))
    ngrams = fit_ngrams(learnt)
    validation = examples(list(filter(is_validation, rows)), encoder, ngrams)
    task = restored(start.path / GRAPH)
    for parameter in task.attribute_head.parameters():
        parameter.data *= _REMAINING_SHARE
    training = _training_examples(learnt, encoder, random.Random(0))
    fit(task, training, lambda: -_mean_loss(task, validation), _SCHEDULE, checkpoint)
    average(task, restored(start.path / GRAPH))
    return Trained(task, encoder, validation, ngrams)


def _mean_loss(task: ToxicityTask, validation: list[TaggerExample]) -> float:
    def losses(batch: Batch) -> torch.Tensor:
        return task(batch).expand(len(batch["ids"]))

    return float(torch.stack(task.predict(validation, losses)).mean())


def _training_examples(
    rows: list[Row], encoder: TextEncoder, rng: random.Random
) -> list[TaggerExample]:
    """Each with the opinion of n-grams that never saw it, as they will not have seen a user's."""
    folds = [zlib.adler32(fingerprint(row.text).encode()) % _FOLDS for row in rows]
    made = []
    for fold in range(_FOLDS):
        own = [row for row, number in zip(rows, folds, strict=True) if number == fold]
        others = [row for row, number in zip(rows, folds, strict=True) if number != fold]
        drawn = varied(own, _MADE_UP / _FOLDS, rng)
        ngrams = fit_ngrams(others)
        made += _errors_hidden(examples(list(filter(_is_ordinary_german, drawn)), encoder, ngrams))
        made += examples(list(filterfalse(_is_ordinary_german, drawn)), encoder, ngrams)
    return made


def _is_ordinary_german(row: Row) -> bool:
    """A comment as people write them, rather than a trap for a word-based model."""
    return row.language == "de" and row.source in ("germeval", "gmhp7k", "written")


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
