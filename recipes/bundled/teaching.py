"""Blends the teachers' judgement and the data's labels into six targets for every row."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from comity.models.tagger import Tagger
from comity.parallel import allowed_cores, ordered_map
from comity.results import ATTRIBUTES
from comity.text.cleaning import clean
from recipes.bundled.contrasts import TARGETS, Phrases
from recipes.bundled.english_teacher import teacher_logits
from recipes.bundled.german_teacher import offence_logits
from recipes.bundled.inference import cached_map, german_translations
from recipes.bundled.sources import Row, is_held_out

Scores = dict[str, float]

# Short rows of each source that are also taught in German.
_TRANSLATED = {"news": 3_500, "sentences": 3_500, "jigsaw": 2_200}


def teach(rows: list[Row], work: Path) -> list[Row]:
    """The rows and their translations, with ATTRIBUTES as labels; NaN where nobody knows."""
    english = [row for row in rows if row.language == "en"]
    logits = teacher_logits([row.text for row in english if _needs_teacher(row)], work)
    slope, offset = _perspective_scale([r for r in rows if r.source == "perspective"], logits)
    taught = _english_rows(english, {t: expit(slope * z + offset) for t, z in logits.items()})

    german = [row for row in rows if row.language == "de"] + _translated(taught, work)
    # Abuse is often lost in translation.
    unsure = [r.text for r in german if _needs_teacher(r) or r.labels.get("toxicity", 0) > 0.4]
    offence = offence_logits([row for row in rows if row.source == "germeval"], unsure, work)
    # Perspective's scale is generous: an even chance of offence lies near 0.6.
    return taught + _german_rows(german, {t: expit(0.75 * z + 0.3) for t, z in offence.items()})


def teach_again(rows: list[Row], teacher: Tagger, work: Path) -> list[Row]:
    """Like `teach`, with the first round's model as the only teacher, which is far quicker."""

    def scores(text: str) -> list[float]:
        return list(teacher.tag(clean(text).text).scores.values())

    answers = cached_map(
        lambda texts: list(ordered_map(scores, texts, allowed_cores())),
        [row.text for row in rows if _needs_teacher(row)],
        work / "first.jsonl",
        characters=40_000,
    )
    english, german = ([row for row in rows if row.language == code] for code in ("en", "de"))
    toxicity = {text: values[0] for text, values in answers.items()}
    return _english_rows(english, answers) + _german_rows(german, toxicity)


def _english_rows(rows: list[Row], judged: Mapping[str, Iterable[float]]) -> list[Row]:
    return [
        replace(row, labels=_english_targets(row, _named(judged[row.text])))
        if _needs_teacher(row)
        else replace(row, labels=_own_targets(row))
        for row in rows
    ]


def _german_rows(rows: list[Row], judged: Mapping[str, float]) -> list[Row]:
    abusive = Phrases.of("de").abusive_words()
    return [_german_row(row, judged.get(row.text), abusive) for row in rows]


def _needs_teacher(row: Row) -> bool:
    """The teacher is slow, so it reads only the rows whose own labels say least."""
    if row.source == "news":
        return len(row.text) <= 150
    if row.source == "jigsaw":
        return bool(row.labels["toxic"])
    if row.source in ("dynahate", "mhs", "edos"):  # not hateful can still be toxic
        return not row.labels["hate"]
    return row.source in ("sentences", "perspective", "surge", "convabuse", "gmhp7k")


def _translated(rows: list[Row], work: Path) -> list[Row]:
    originals = [
        row
        for source, count in _TRANSLATED.items()
        for row in [r for r in rows if r.source == source and _translatable(r.text)][:count]
    ]
    german = german_translations([row.text for row in originals], work / "translations.jsonl")
    return [
        Row(german[row.text], "translated", "de", row.labels)
        for row in originals
        if _is_translation(row.text, german[row.text])
    ]


def _named(values: Iterable[float]) -> Scores:
    return dict(zip(ATTRIBUTES, map(float, values), strict=True))


def _translatable(text: str) -> bool:
    return 15 <= len(text) <= 150 and not text.isupper() and not is_held_out(text)


def _is_translation(english: str, german: str) -> bool:
    """The translator sometimes copies its input or drops sentences."""
    words = german.lower().split()
    copied = len(set(words) & set(english.lower().split()))
    return len(german) >= 0.8 * len(english) and copied < len(words) / 2


def _perspective_scale(
    rows: list[Row], logits: dict[str, list[float]]
) -> tuple[np.ndarray, np.ndarray]:
    """Per attribute, the line through two logits: a typical comment's goes near zero, and as
    many comments pass 0.8 as do with Perspective."""
    teacher = np.array([logits[row.text] for row in rows])
    under = np.array([[row.labels[name] < 0.8 for name in ATTRIBUTES] for row in rows]).mean(0)
    high = np.array(
        [np.quantile(column, share) for column, share in zip(teacher.T, under, strict=True)]
    )
    typical = logit(np.array([0.045, 0.015, 0.02, 0.02, 0.015, 0.015]))
    slope = (logit(0.8) - typical) / (high - np.median(teacher, 0))
    return slope, logit(0.8) - slope * high


def _from_toxicity(toxicity: float) -> Scores:
    """Civil text has no kind of toxicity; which kind other text has is unknown."""
    return _named((toxicity, *[0.02 if toxicity < 0.3 else np.nan] * 5))


def _own_targets(row: Row) -> Scores:
    """What an English row's labels say, with no teacher."""
    labels = row.labels
    if row.source == "news":
        scores = _from_toxicity(0.85 if row.spans else 0.68)
        for name in ("insult", "threat", "identity_attack"):
            scores[name] = min(0.95, (0.3 if name == "insult" else 0.05) + labels.get(name, 0))
    elif row.source == "talk_pages":
        scores = _from_toxicity(labels["perspective"])
    elif "toxic" in labels:
        scores = _from_toxicity(0.06 + 0.82 * labels["toxic"])
    else:
        scores = _from_toxicity(0.72 if row.source == "edos" else 0.86)
    if labels.get("hate", 0) >= 0.5:
        scores["identity_attack"] = 0.86
    return consistent(scores, scores["toxicity"])


def _english_targets(row: Row, scores: Scores) -> Scores:
    labels, toxicity = row.labels, scores["toxicity"]
    if row.source == "news":  # most raters found each of these toxic
        toxicity = max(toxicity, (toxicity + 0.9) / 2 if row.spans else (toxicity + 0.7) / 2)
        for name in labels.keys() & scores.keys():
            scores[name] = max(scores[name], (scores[name] + min(0.95, 1.3 * labels[name])) / 2)
    elif "toxic" in labels:
        toxicity = 0.6 * toxicity + 0.4 * (0.03 + 0.92 * labels["toxic"])
    elif row.source == "perspective":
        toxicity = (toxicity + labels["toxicity"]) / 2
    elif row.source in ("dynahate", "mhs"):
        # The teacher takes identity words for abuse; keep only what its other heads explain.
        scores["identity_attack"] *= 0.1 if row.source == "dynahate" else 0.4
        explained = max(scores["insult"], scores["profanity"], scores["threat"])
        toxicity = min(toxicity, explained + 0.05)
        if row.source == "dynahate" and scores["profanity"] < 0.8:
            toxicity *= 0.6
    return consistent(scores, toxicity)


def _german_row(row: Row, judged: float | None, abusive: dict[str, str]) -> Row:
    labels = row.labels
    if row.source == "translated":
        scores = dict(labels)
        toxicity = labels["toxicity"] if judged is None else (labels["toxicity"] + judged) / 2
    elif row.source == "germeval":
        toxicity = 0.08 + 0.84 * labels["offence"]
        scores = _from_toxicity(toxicity) | {
            "insult": 0.88 if labels["insult"] else 0.55 * toxicity
        }
    elif row.source == "gahd":
        toxicity = 0.86 if labels["hate"] else 0.17
        scores = _from_toxicity(toxicity) | {"identity_attack": 0.86 if labels["hate"] else 0.04}
    else:
        toxicity = 0.7 * judged + 0.3 * (0.05 + 0.9 * labels["hate_speech"])
        scores = _from_toxicity(toxicity)

    spans = []
    for word in re.finditer(r"\w+", row.text):
        if (kind := abusive.get(word[0].lower())) and (toxicity >= 0.4 or kind != "insult"):
            spans.append((*word.span(), 0.85))
            if row.source != "gahd":  # which quotes abuse in order to oppose it
                floors = _named(TARGETS[kind])
                toxicity = max(toxicity, 0.8 * floors["toxicity"])
                scores = {
                    name: float(np.fmax(scores[name], 0.85 * floors[name])) for name in scores
                }
    marked = spans if spans and toxicity >= 0.5 else None
    return replace(row, labels=consistent(scores, toxicity), spans=marked)


def consistent(scores: Scores, toxicity: float) -> Scores:
    """No kind of toxicity is likelier than toxicity itself."""
    capped = {name: float(np.minimum(score, toxicity)) for name, score in scores.items()}
    return capped | {"toxicity": toxicity}


def is_labelled_hateful(row: Row) -> bool:
    """Whether a taught row is one of the hateful posts in the two sets that have others too."""
    return row.source in ("mhs", "edos") and row.labels["identity_attack"] >= 0.7
