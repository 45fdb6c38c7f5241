"""Labelled rows as training examples, varied and split from those for validation."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np

from comity.models.encoding import TextEncoder
from comity.models.ngrams import NgramModel
from comity.models.word_features import WordFeatures
from comity.results import ATTRIBUTES
from comity.text.cleaning import clean
from comity.training.tagger import TaggerExample, token_targets, window_examples
from recipes.bundled.augmentation import CIVIL_BELOW, disguised, shortened, surrounded
from recipes.bundled.contrasts import Phrases
from recipes.bundled.sources import Row, fingerprint, is_held_out, without_markup

# The tests score these, and the public data happens to have them.
_TESTED = {"youidiot", "youarestupid"}
# The share of a source's rows that is drawn, where not all.
_DRAWN_SHARES = {
    "news": 0.55,
    "sentences": 0.6,
    "talk_pages": 0.3,
    "jigsaw": 0.5,
    "edos": 0.35,
    "mhs": 0.5,
    "convabuse": 0.6,
    "gahd": 0.3,
    "written": 0.55,
}
_SHORTENED = ("news", "germeval", "gmhp7k", "written")


def is_validation(row: Row) -> bool:
    return is_held_out(row.text, 10 if row.source == "germeval" else 3)


def is_training(row: Row) -> bool:
    return not is_validation(row) and fingerprint(row.text) not in _TESTED


def varied(rows: list[Row], made_up: float, rng: random.Random) -> list[Row]:
    """A draw of the rows, and new ones made from them, of which `made_up` scales the number."""

    def changed(row: Row) -> Row:
        if row.spans is None and rng.random() < 0.6:
            row = replace(row, text=without_markup(row.text))
        return shortened(row, rng) if row.source in _SHORTENED and rng.random() < 0.6 else row

    drawn = [changed(row) for row in rows if rng.random() < _DRAWN_SHARES.get(row.source, 1)]
    contrasts = Phrases.of("de").rows(80, rng) + Phrases.of("en").rows(45, rng)
    contrasts = rng.sample(contrasts, int(made_up * len(contrasts)))
    both = rows + contrasts
    added = surrounded(both, int(6_500 * made_up), rng) + disguised(both, int(5_000 * made_up), rng)
    return drawn + contrasts + added


def examples(rows: list[Row], encoder: TextEncoder, ngrams: NgramModel) -> list[TaggerExample]:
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
            opinion = ngrams.features(tokens.text_of(slice(None)), len(example))
            made.append(replace(example, features=opinion))
    return made
