"""The toxic span paper's five systems, a word list alone, and an ensemble."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from joblib import Memory
from scipy.special import logit

from benchmarks.common import WORK
from benchmarks.papers.runs import Figures, Run, model_folder
from comity.evaluation.metrics import estimate
from comity.evaluation.spans import character_f1
from comity.files.marked import MarkedText, read_marked
from comity.files.table import open_table
from comity.models.encoding import Tokens
from comity.models.folder import BUNDLED, ModelFolder
from comity.models.spans import SpanRule
from comity.models.tagger import Tagger
from comity.models.word_features import WordFeatures
from comity.text.cleaning import clean
from comity.text.words import word_bounds
from comity.training.span_rules import Prediction, mean_f1, with_best_threshold
from comity.training.spans import exported_predictions, train_span_model
from comity.training_options import SpanOptions

_REDUCED = SpanOptions(
    encoder="distilbert/distilbert-base-uncased", epochs=1, frozen_layers=4, learning_rate=1e-4
)
_FULL = SpanOptions(encoder=_REDUCED.encoder, epochs=3, frozen_layers=0)
_SETS = ("trial", "test")


def span_runs(data: Path, full: bool) -> Iterator[Run]:
    @cache
    def marked(part: str) -> list[MarkedText]:
        with open_table(data / f"open/toxic-spans/tsd_{part}.csv") as file:
            return read_marked(file)

    def trained(options: SpanOptions, folder: Path) -> Figures:
        if not folder.exists():
            train_span_model(marked("train"), folder, options, marked("trial"))
        model = ModelFolder.open(folder)
        # The paper's systems have no toxicity score by which to leave a comment unmarked.
        rule = SpanRule(**model.settings["spans"] | {"civil_below": 0.0})
        trial, test = (_predictions(model, marked(part)) for part in _SETS)
        at_half = mean_f1(replace(rule, threshold=0.5), test)
        return _figures(rule, trial, test) | {"test at 0.5": round(at_half, 4)}

    def listed(_: Path) -> Figures:
        features = WordFeatures.fit([], False, words)

        def predict(comment: MarkedText) -> Prediction:
            text = clean(comment.text).text
            found = features.listed([text[a:b].lower() for a, b in word_bounds(text)])
            return _by_word(comment, found)

        return _figures(SpanRule(), *([*map(predict, marked(part))] for part in _SETS))

    def ensemble(members: list[str], _: Path) -> Figures:
        folders = [BUNDLED, *map(model_folder, members)]
        trial, test = (_averaged(folders, marked(part)) for part in _SETS)
        rules = (
            with_best_threshold(SpanRule(civil_below=limit, always_explain=explain), trial)
            for limit in (0.0, 0.3, 0.5)
            for explain in (False, True)
        )
        rule = max(rules, key=lambda rule: mean_f1(rule, trial))
        return _figures(rule, trial, test) | {"rule": asdict(rule)}

    words = (data / "open/word-lists/en.txt").read_text(encoding="utf-8").splitlines()
    base = _FULL if full else _REDUCED
    variants = {
        "distilbert": base,
        "tfidf": replace(base, tfidf=True),
        "word-list": replace(base, word_list=words),
        "both": replace(base, tfidf=True, word_list=words),
        "crf": replace(base, crf=True),
        "roberta": replace(base, encoder="FacebookAI/roberta-base", frozen_layers=0 if full else 8),
    }
    yield Run("spans/list-alone/0", "baseline", listed)
    names = []
    for seed in range(5):
        for name, options in variants.items():
            if full or seed < (3 if name == "distilbert" else 1):
                names.append(f"spans/{name}/{seed}")
                protocol = f"epochs {options.epochs}, frozen layers {options.frozen_layers}"
                yield Run(names[-1], protocol, partial(trained, replace(options, seed=seed)))
    if members := [name for name in names if model_folder(name).exists()]:
        protocol = f"the bundled model and {', '.join(n.removeprefix('spans/') for n in members)}"
        yield Run("spans/ensemble/0", protocol, partial(ensemble, members))


@Memory(WORK, verbose=0).cache
def _predictions(model: ModelFolder, texts: Sequence[MarkedText]) -> list[Prediction]:
    return exported_predictions(Tagger(model), texts)


def _by_word(comment: MarkedText, chances: np.ndarray, toxicity: float = 1.0) -> Prediction:
    """A prediction whose tokens are the words."""
    text = clean(comment.text)
    words = word_bounds(text.text)
    tokens = Tokens(text.text, [0] * len(words), words, np.arange(len(words)))
    return Prediction(text, tokens, logit(chances.clip(1e-6, 1 - 1e-6)), comment.offsets, toxicity)


def _averaged(folders: list[Path], texts: Sequence[MarkedText]) -> list[Prediction]:
    chances = []
    for model in map(ModelFolder.open, folders):
        rule, predictions = SpanRule(**model.settings["spans"]), _predictions(model, texts)
        chances.append([rule.word_scores(p.tokens, p.logits) for p in predictions])
    return [
        _by_word(text, np.mean(own, axis=0), prediction.toxicity)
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
