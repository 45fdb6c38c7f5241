"""Grades each row's toxicity more finely than a yes or no, by blending up to three opinions."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from recipes.bundled.augmentation import CIVIL_BELOW
from recipes.bundled.sources import Row
from recipes.bundled.teaching import consistent

# Each line is a `key` and a language model's grade for that text; the README beside it says more.
GRADES_FILE = Path(__file__).parent / "grades" / "grades.tsv"
_GRADE_LOGITS = logit([0.025, 0.05, 0.11, 0.22, 0.37, 0.54, 0.70, 0.84, 0.92, 0.96])
# Beside 1 for the grade and 1 for toxic-bert.
_OWN_LABEL_WEIGHT = 0.5


def key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def read_grades() -> dict[str, int]:
    return {
        name: int(grade) for name, grade in map(str.split, GRADES_FILE.read_text().splitlines())
    }


def on_perspective_scale(
    logits: Mapping[str, Sequence[float]], sources: list[Row]
) -> dict[str, float]:
    """toxic-bert's toxicity as the logit that Perspective gives to a comment of the same rank.

    toxic-bert crowds civil comments near zero, where a student would not learn their order.
    """
    pairs = [
        (logits[row.text][0], row.labels.get("perspective", row.labels.get("toxicity")))
        for row in sources
        if row.source in ("perspective", "talk_pages") and row.text in logits
    ]
    ranks = expit(np.linspace(-5, 6, 23))
    theirs, wanted = np.quantile(pairs, ranks, axis=0).T
    wanted = logit(wanted.clip(0.015, 0.985))
    return {text: float(np.interp(values[0], theirs, wanted)) for text, values in logits.items()}


def graded(row: Row, grades: Mapping[str, int], teacher: Mapping[str, float]) -> Row:
    opinions = [teacher[row.text]] if row.text in teacher and row.language == "en" else []
    if (grade := grades.get(key(row.text))) is not None:
        opinions.append(_GRADE_LOGITS[grade])
    before = row.labels["toxicity"]
    own = _OWN_LABEL_WEIGHT * logit(np.clip(before, 0.015, 0.985))
    toxicity = float(expit((own + sum(opinions)) / (_OWN_LABEL_WEIGHT + len(opinions))))
    labels = dict(row.labels)
    if before < CIVIL_BELOW <= toxicity:  # which kind of toxicity was overlooked is unknown
        labels |= dict.fromkeys(("insult", "threat", "identity_attack"), np.nan)
    return replace(row, labels=consistent(labels, toxicity))
