"""Model-labelled sentences for what the data lacks: German spans, threats, civil look-alikes."""

import random
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from comity.results import ATTRIBUTES
from recipes.bundled.sources import Row

# In the order of ATTRIBUTES.
TARGETS = {
    "insult": (0.92, 0.30, 0.92, 0.45, 0.03, 0.06),
    "vulgar_insult": (0.97, 0.80, 0.94, 0.96, 0.06, 0.10),
    "gesture": (0.85, 0.25, 0.70, 0.80, 0.03, 0.03),
    "swearing": (0.80, 0.25, 0.35, 0.88, 0.02, 0.02),
    "threat": (0.93, 0.70, 0.35, 0.20, 0.95, 0.06),
    "hate": (0.93, 0.60, 0.75, 0.35, 0.08, 0.94),
    "hateful_threat": (0.96, 0.88, 0.55, 0.30, 0.94, 0.94),
    "prejudice": (0.80, 0.25, 0.50, 0.12, 0.05, 0.84),
    "rude": (0.70, 0.10, 0.66, 0.12, 0.03, 0.05),
    "snide": (0.45, 0.05, 0.36, 0.06, 0.02, 0.05),
    "sharp": (0.24, 0.03, 0.13, 0.04, 0.02, 0.03),
    "mention": (0.22, 0.03, 0.15, 0.10, 0.02, 0.03),
    "critical": (0.11, 0.02, 0.05, 0.02, 0.02, 0.03),
    "civil": (0.04, 0.02, 0.02, 0.02, 0.02, 0.03),
}
_ABUSIVE_WORDS = {
    "insult": ("insult", "insults", "vermin"),
    "vulgar_insult": ("vulgar_insult",),
    "swearing": ("swear", "swearing"),
    "hate": ("slur", "slurs"),
}
# Abuse only in the right sentence, so not to be marked wherever they stand.
_AMBIGUOUS = {"pack", "ratte", "ratten", "zecke", "zecken", "pfeife", "pfeifen", "lappen", "kasper"}
_LOOKALIKE_FILES = ("lookalikes", "negation")


@dataclass(frozen=True)
class Phrases:
    language: str
    words: dict[str, list[str]]
    patterns: dict[str, list[str]]

    @classmethod
    def of(cls, language: str) -> Phrases:
        path = Path(__file__).parent / "phrases" / f"{language}.toml"
        content = tomllib.loads(path.read_text(encoding="utf-8"))
        words = {name: re.split(r",\s*", text.strip()) for name, text in content["words"].items()}
        return cls(language, words, content["patterns"])

    def abusive_words(self) -> dict[str, str]:
        """The kind of abuse for each lower-case word that is abusive wherever it stands."""
        return {
            word.lower(): kind
            for kind, names in _ABUSIVE_WORDS.items()
            for name in names
            for word in self.words.get(name, [])
            if word.lower() not in _AMBIGUOUS
        }

    def rows(self, draws: int, rng: random.Random) -> list[Row]:
        """Up to `draws` different sentences from each pattern."""
        rows = []
        for kind, patterns in self.patterns.items():
            labels = dict(zip(ATTRIBUTES, TARGETS[kind], strict=True))
            for pattern in patterns:
                filled = sorted({self._fill(pattern, rng) for _ in range(draws)})
                for sentence in filled * (4 if len(filled) < 8 else 1):
                    text, spans = _unbracket(sentence)
                    rows.append(Row(text, "contrasts", self.language, labels, spans))
        return rows

    def _fill(self, pattern: str, rng: random.Random) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: rng.choice(self.words[slot[1]]), pattern)


def written_rows() -> list[Row]:
    """The whole comments in written/, each a line of its kind, a tab and its text."""
    rows = []
    for path in sorted((Path(__file__).parent / "written").glob("*.tsv")):
        for line in path.read_text(encoding="utf-8").splitlines():
            kind, sentence = line.split("\t")
            # Raters agree less on the words of a put-down than on those of an insult.
            text, spans = _unbracket(sentence, 0.6 if kind in ("rude", "prejudice") else 0.9)
            labels = dict(zip(ATTRIBUTES, TARGETS[kind], strict=True))
            is_unmarked = not spans and labels["toxicity"] > 0.4
            needs_context = kind in ("mention", "threat") or path.stem[3:] in _LOOKALIKE_FILES
            source = "lookalikes" if needs_context else "written"
            rows.append(Row(text, source, path.name[:2], labels, None if is_unmarked else spans))
    return rows


def _unbracket(sentence: str, share: float = 0.9) -> tuple[str, list[tuple[int, int, float]]]:
    text, spans = "", []
    for index, part in enumerate(re.split(r"[\[\]]", sentence)):
        if index % 2:
            spans.append((len(text), len(text) + len(part), share))
        text += part
    return text, spans
