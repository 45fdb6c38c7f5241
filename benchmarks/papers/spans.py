"""The toxic span paper's five systems, a word list alone, and an ensemble."""

import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from joblib import Memory
from scipy.special import logit

from benchmarks.common import WORK
from benchmarks.papers.runs import Figures, Run, described
from comity.evaluation.metrics import estimate
from comity.evaluation.spans import character_f1
from comity.files.marked import MarkedText, read_marked
from comity.files.table import open_table
from comity.models.encoding import Tokens
from comity.models.folder import ModelFolder
from comity.models.spans import SpanRule
from comity.models.tagger import Tagger
from comity.models.word_features import WordFeatures
from comity.text.cleaning import clean
from comity.text.words import word_bounds
from comity.training.span_rules import (
    Prediction,
    mean_f1,
    with_best_decoding,
    with_best_threshold,
    with_civil_limit,
)
from comity.training.spans import exported_predictions, train_span_model
from comity.training_options import SpanOptions

_REDUCED = SpanOptions(
    encoder="distilbert/distilbert-base-uncased", epochs=1, frozen_layers=4, learning_rate=1e-4
)
_FULL = SpanOptions(encoder=_REDUCED.encoder, epochs=3, frozen_layers=0)
_MOST_CHARACTERS = 500  # in the reduced protocol's per-rater rows
_SETS = ("trial", "test")


def span_runs(data: Path, full: bool) -> Iterator[Run]:
    @cache
    def marked(part: str) -> list[MarkedText]:
        with open_table(data / f"open/toxic-spans/tsd_{part}.csv") as file:
            return read_marked(file)

    @cache
    def by_rater() -> tuple[list[MarkedText], list[MarkedText]]:
        return _rater_rows(data, marked("train"), marked("trial"))

    def trained(options: SpanOptions, folder: Path) -> Figures:
        if not folder.exists():
            train_span_model(marked("train"), folder, options, marked("trial"))
        model = ModelFolder.open(folder)
        trial, test = (_predictions(model, marked(part)) for part in _SETS)
        # The paper's decoding: no gate, and no toxicity score by which to leave a comment unmarked.
        at_half = SpanRule(transitions=model.settings["spans"]["transitions"])
        figures = _figures(with_best_threshold(at_half, trial), trial, test)
        return figures | {"test at 0.5": round(mean_f1(at_half, test), 4)}

    def from_raters(options: SpanOptions, folder: Path) -> Figures:
        if not folder.exists():
            training, validation = by_rater()
            training = [row for row in training if full or len(row.text) <= _MOST_CHARACTERS]
            train_span_model(training, folder, options, validation)
        model = ModelFolder.open(folder)
        trial, test = (_predictions(model, marked(part)) for part in _SETS)
        rule = SpanRule(**model.settings["spans"])
        return _figures(rule, trial, test) | {"rule": asdict(rule)}

    def listed(_: Path) -> Figures:
        features = WordFeatures.fit([], False, words)

        def predict(comment: MarkedText) -> Prediction:
            text = clean(comment.text).text
            found = features.listed([text[a:b].lower() for a, b in word_bounds(text)])
            return _by_word(comment, found)

        return _figures(SpanRule(), *([*map(predict, marked(part))] for part in _SETS))

    def ensemble(groups: list[list[Run]], on_trial: bool, _: Path) -> Figures:
        folders = [[run.folder for run in group] for group in groups]
        validation, trial, test = (
            _averaged(folders, texts) for texts in (by_rater()[1], *map(marked, _SETS))
        )
        guide = trial if on_trial else validation
        rule = with_civil_limit(with_best_decoding(SpanRule(), guide), guide)
        return _figures(rule, trial, test) | {"rule": asdict(rule)}

    words = (data / "open/word-lists/en.txt").read_text(encoding="utf-8").splitlines()
    base = _FULL if full else _REDUCED
    variants = {
        "distilbert": base,
        "tfidf": replace(base, tfidf=True),
        "word-list": replace(base, word_list=words),
        "both": replace(base, tfidf=True, word_list=words),
        "crf": replace(base, crf=True),
    }
    larger = replace(base, encoder="FacebookAI/roberta-base", frozen_layers=0 if full else 8)
    papers = [
        Run(
            f"spans/{name}/{seed}",
            described(options),
            partial(trained, replace(options, seed=seed)),
        )
        for seed in range(5)
        for name, options in variants.items()
        if full or seed < (3 if name == "distilbert" else 1)
    ]
    ours = [
        Run(f"spans/{name}/0", described(options), partial(from_raters, options))
        for name, options in ({"raters": base} | ({"roberta": larger} if full else {})).items()
    ]
    yield Run("spans/list-alone/0", "baseline", listed)
    yield from (*papers, *ours)
    members = f"{len(papers)} + {len(ours)} models"
    for name, on_trial in (("ensemble", False), ("trial-ensemble", True)):
        yield Run(f"spans/{name}/0", members, partial(ensemble, [papers, ours], on_trial))


def _rater_rows(
    data: Path, train: list[MarkedText], trial: list[MarkedText]
) -> tuple[list[MarkedText], list[MarkedText]]:
    """A row per rater to train on, and comments to validate on.

    Train and trial leave out most comments on whose words the raters disagreed. Validation adds
    trial's due share of those, with the majority's marks, so that it can show what a gate is worth.
    """
    with (data / "open/toxic-spans/per_rater.jsonl").open(encoding="utf-8") as lines:
        raters = {
            record["text"]: [
                frozenset(n for span in rater["spans"] for n in range(span["start"], span["end"]))
                & frozenset(range(len(record["text"])))  # a few marks run past the end
                for rater in record["raters"]
            ]
            for record in map(json.loads, lines)
        }
    left_out = sorted(raters.keys() - {marked.text for marked in train})
    validation = list(trial)
    for text in random.Random(0).sample(left_out, len(left_out) * len(trial) // len(train)):
        own = raters.pop(text)
        votes = Counter(offset for offsets in own for offset in offsets)
        validation.append(MarkedText(text, frozenset(n for n in votes if votes[n] > len(own) / 2)))
    return [MarkedText(text, marks) for text, own in raters.items() for marks in own], validation


@Memory(WORK, verbose=0).cache
def _predictions(model: ModelFolder, texts: Sequence[MarkedText]) -> list[Prediction]:
    return exported_predictions(Tagger(model), texts)


def _by_word(comment: MarkedText, chances: np.ndarray, toxicity: float = 1.0) -> Prediction:
    """A prediction whose tokens are the words."""
    text = clean(comment.text)
    words = word_bounds(text.text)
    tokens = Tokens(text.text, [0] * len(words), words, np.arange(len(words)), np.array(words))
    return Prediction(text, tokens, logit(chances.clip(1e-6, 1 - 1e-6)), comment.offsets, toxicity)


def _averaged(groups: list[list[Path]], texts: Sequence[MarkedText]) -> list[Prediction]:
    """The mean word scores, in which every group of models weighs the same."""
    chances = []
    for group in groups:
        for model in map(ModelFolder.open, group):
            rule, predictions = SpanRule(**model.settings["spans"]), _predictions(model, texts)
            chances.append([rule.word_scores(p.tokens, p.logits) / len(group) for p in predictions])
    return [
        _by_word(text, np.sum(own, axis=0) / len(groups), prediction.toxicity)
        for text, prediction, *own in zip(texts, predictions, *chances, strict=True)
    ]


def _figures(rule: SpanRule, trial: list[Prediction], test: list[Prediction]) -> Figures:
    """`counts` are the test words: true negatives, false positives, misses, true positives."""
    scores, counts = [], [0] * 4
    for p in test:
        spans = rule.spans(p.text, p.tokens, p.logits, p.toxicity)
        scores.append(character_f1(spans, p.gold))
        for word in p.tokens.words:
            start = p.text.to_original(*word)[0]
            counts[2 * (start in p.gold) + any(s.start <= start < s.end for s in spans)] += 1
    f1 = estimate(np.mean, np.array(scores))
    return {"trial": round(mean_f1(rule, trial), 4), "test": astuple(f1), "counts": counts}
