"""New rows from old: abuse inside civil text, and abuse in disguise."""

import random
import re
from dataclasses import replace

import numpy as np

from comity.results import ATTRIBUTES
from recipes.bundled.sources import Row

CIVIL_BELOW = 0.3


def surrounded(rows: list[Row], count: int, rng: random.Random) -> list[Row]:
    """Short rows set among civil text, which must neither dilute them nor add toxicity."""
    made = []
    for language, share in (("en", 0.55), ("de", 0.45)):
        short = [row for row in rows if row.language == language and len(row.text) < 160]
        civil = [
            row for row in short if row.labels["toxicity"] < 0.12 and row.source != "contrasts"
        ]
        pointed = [row for row in short if 0.12 <= row.labels["toxicity"] < CIVIL_BELOW]
        toxic = [row for row in short if row.labels["toxicity"] > 0.78 and row.spans]
        contrasts = [row for row in short if row.source == "contrasts"]
        for _ in range(int(count * share)):
            core = rng.choice(rng.choice([civil, pointed, toxic, contrasts]))
            around = [row.text for row in rng.choices(civil, k=rng.choice([1, 1, 1, 2, 3, 5]))]
            style = rng.random()
            if style < 0.1:
                around = [around[0][:50]] * rng.randint(3, 10)
            elif style < 0.2:
                words = re.findall(r"\w+", " ".join(around))[: rng.randint(1, 40)] or ["so"]
                around = [words[index % len(words)] for index in range(rng.randint(10, 80))]
            if style < 0.3:
                core = replace(core, text=core.text.rstrip(".!?"))
            place = rng.randint(0, len(around))
            before = "".join(f"{text} " for text in around[:place])
            spans = [
                (start + len(before), end + len(before), share)
                for start, end, share in core.spans or []
            ]
            labels = {name: float(np.maximum(core.labels[name], 0.03)) for name in ATTRIBUTES}
            text = " ".join([before + core.text, *around[place:]])
            made.append(Row(text, "surrounded", language, labels, spans))
    return made


def disguised(rows: list[Row], count: int, rng: random.Random) -> list[Row]:
    """Short rows with a word misspelt or joined to its neighbour, civil ones as often as toxic."""
    made = []
    short = [row for row in rows if len(row.text) < 90]
    toxic = [row for row in short if row.spans and row.labels["toxicity"] > 0.78]
    civil = [row for row in short if row.labels["toxicity"] < 0.12]
    for row in rng.choices(toxic, k=count // 2) + rng.choices(civil, k=count // 2):
        words = [
            word
            for word in re.finditer(r"[^\W\d]{4,}", row.text)
            if not row.spans
            or any(s <= word.start() < e and share >= 0.5 for s, e, share in row.spans)
        ]
        if not words:
            continue
        start, end = rng.choice(words).span()
        at = rng.randrange(start + 1, end - 2)
        edits = [
            (at, at + 1, ""),
            (at, at + 1, row.text[at] * 2),
            (at, at + 2, row.text[at + 1] + row.text[at]),
            (at, at + 1, "*" if row.spans else row.text[at]),
        ]
        if row.text[start - 1 : start] == " ":
            edits += [(start - 1, start, "")] * 3
        made.append(_edited(row, *rng.choice(edits)))
    return made


def shortened(row: Row, rng: random.Random) -> Row:
    """A longer row without a tenth of its unmarked words, so that its repeats differ."""
    words = list(re.finditer(r"\S+ ", row.text))
    marks = [(start, end) for start, end, share in row.spans or [] if share >= 0.3]
    for word in reversed(words if len(words) > 12 else []):
        if rng.random() < 0.1 and not any(s < word.end() and e > word.start() for s, e in marks):
            row = _edited(row, *word.span(), "")
    return row


def _edited(row: Row, first: int, last: int, new: str) -> Row:
    def moved(offset: int) -> int:
        return offset if offset <= first else max(first, offset + len(new) - (last - first))

    spans = row.spans and [(moved(start), moved(end), share) for start, end, share in row.spans]
    return replace(row, text=row.text[:first] + new + row.text[last:], spans=spans)
