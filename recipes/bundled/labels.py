"""Blends each row's own labels, its grade and an earlier model's scores into six targets."""

import hashlib
import random
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from comity.models.tagger import Tagger
from comity.parallel import allowed_cores, ordered_map
from comity.results import ATTRIBUTES
from comity.text.cleaning import clean
from recipes.bundled.augmentation import CIVIL_BELOW
from recipes.bundled.contrasts import TARGETS, Phrases
from recipes.bundled.sources import Row

type Scores = dict[str, float]

_GRADES_FILE = Path(__file__).parent / "grades" / "grades.tsv"
_TOXICITY_OF_GRADE = (0.025, 0.05, 0.11, 0.22, 0.38, 0.56, 0.71, 0.84, 0.92, 0.96)
# Of a row's own label, its grade and the earlier model's score.
_WEIGHTS = np.array([0.6, 1.2, 0.9])
# How much of a civil comment's little toxicity each attribute shares.
_KINDS_WHEN_CIVIL = np.array([1, 0, 0.4, 0.15, 0, 0.1])
# Rows without a grade teach little that is new, and serve to keep what the model knows.
_MOST_UNGRADED = {
    "dynahate": 9_000,
    "jigsaw": 2_500,
    "mhs": 1_200,
    "edos": 600,
    "davidson": 600,
    "hatexplain": 500,
}


def labelled(rows: list[Row], earlier: Tagger) -> list[Row]:
    """The rows worth learning from, with ATTRIBUTES as labels; NaN where nobody knows."""
    grades = dict(map(str.split, _GRADES_FILE.read_text().splitlines()))
    abusive = Phrases.of("de").abusive_words()
    chosen, ungraded = [], Counter()
    for row in random.Random(0).sample(rows, len(rows)):
        grade = grades.get(hashlib.sha256(row.text.encode()).hexdigest()[:10])
        ungraded[row.source] += grade is None
        if grade or ungraded[row.source] <= _MOST_UNGRADED.get(row.source, len(rows)):
            chosen.append((row, _TOXICITY_OF_GRADE[int(grade)] if grade else np.nan))

    def label(pair: tuple[Row, float]) -> Row:
        row, grade = pair
        if row.language == "de":
            return _german(row, grade, abusive)
        return replace(row, labels=_english(row, grade, earlier))

    return list(ordered_map(label, chosen, allowed_cores()))


def _own_toxicity(row: Row) -> float:
    labels = row.labels
    if row.source == "news":  # most raters found each of these toxic
        return 0.88 if row.spans else 0.72
    if "toxic" in labels:
        return 0.06 + 0.86 * labels["toxic"]
    if labels.get("hate"):
        return 0.72 if row.source == "edos" else 0.86
    # Elsewhere, a text that is not hateful can still be toxic.
    return 0.17 if row.source in ("gahd", "gmhp7k") else labels.get("toxicity", np.nan)


def _blend(own: float, grade: float, judged: float = np.nan) -> float:
    """The weighted mean of the known opinions' logits."""
    opinions = logit(np.clip([own, grade, judged], 0.015, 0.985))
    known = ~np.isnan(opinions)
    if not known.any():
        return np.nan
    return float(expit(np.average(opinions[known], weights=_WEIGHTS[known])))


def _english(row: Row, grade: float, earlier: Tagger) -> Scores:
    if row.source == "perspective":
        return row.labels
    toxicity = _blend(_own_toxicity(row), grade)
    scores = _named((toxicity, *[np.nan] * 5))
    if row.source == "news":
        for name, least in (("insult", 0.35), ("threat", 0.05), ("identity_attack", 0.05)):
            scores[name] = min(0.95, least + row.labels.get(name, 0))
    elif toxicity < CIVIL_BELOW:
        scores = _named(np.array([0, 0.02, 0, 0.02, 0.02, 0.02]) + toxicity * _KINDS_WHEN_CIVIL)
    elif np.isnan(grade):
        return _with_earlier_scores(row, earlier.tag(clean(row.text).text).scores)
    return _consistent(scores, toxicity)


def _with_earlier_scores(row: Row, scores: Scores) -> Scores:
    judged, own = scores["toxicity"], _own_toxicity(row)
    is_hateful = row.labels.get("hate", 0) >= 0.5
    if is_hateful:
        judged = max(judged, own)
    elif row.source in ("dynahate", "mhs", "edos"):
        # A model takes identity words for abuse; keep only what its other scores explain.
        scores["identity_attack"] *= 0.1 if row.source == "dynahate" else 0.4
        judged = min(judged, max(scores["insult"], scores["profanity"], scores["threat"]) + 0.15)
        if row.source == "dynahate" and scores["profanity"] < 0.8:
            judged *= 0.55

    toxicity = _blend(own, np.nan, judged)
    if scores["toxicity"] < CIVIL_BELOW <= toxicity:  # which kind it overlooked is unknown
        scores |= dict.fromkeys(("insult", "threat", "identity_attack"), np.nan)
    if is_hateful:
        scores["identity_attack"] = 0.86
    return _consistent(scores, toxicity)


def _german(row: Row, grade: float, abusive: dict[str, str]) -> Row:
    labels = row.labels
    toxicity = _blend(_own_toxicity(row), grade)
    # Civil text has no kind of toxicity; which kind other text has is unknown.
    scores = _named((toxicity, *[0.02 if toxicity < CIVIL_BELOW else np.nan] * 5))
    if row.source == "germeval":
        scores["insult"] = 0.88 if labels["insult"] else 0.55 * toxicity
    elif row.source == "gahd":
        scores["identity_attack"] = 0.86 if labels["hate"] else 0.04

    spans = []
    for word in re.finditer(r"\w+", row.text):
        if toxicity >= 0.5 and (kind := abusive.get(word[0].lower())):
            spans.append((*word.span(), 0.85))
            if row.source != "gahd":  # which quotes abuse in order to oppose it
                scores = _named(np.fmax(list(scores.values()), 0.85 * np.array(TARGETS[kind])))
    return replace(row, labels=_consistent(scores, toxicity), spans=spans or None)


def _named(values: Iterable[float]) -> Scores:
    return dict(zip(ATTRIBUTES, map(float, values), strict=True))


def _consistent(scores: Scores, toxicity: float) -> Scores:
    """No kind of toxicity is likelier than toxicity itself."""
    capped = {name: float(np.minimum(score, toxicity)) for name, score in scores.items()}
    return capped | {"toxicity": toxicity}
