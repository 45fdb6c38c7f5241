"""What the review page and the statements of reasons say, in English and German."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "de")


@dataclass(frozen=True)
class Translator:
    language: str
    phrases: dict[str, str]

    def __call__(self, key: str, **values: object) -> str:
        return self.phrases[key].format(**values)

    def label(self, name: str) -> str:
        """A score's name. A site's own labels stay as they are."""
        return self.phrases.get(f"label_{name}", name)

    def number(self, value: float, pattern: str = ",") -> str:
        written = format(value, pattern)
        return written.translate(str.maketrans(",.", ".,")) if self.language == "de" else written


@cache
def translator(language: str | None) -> Translator:
    """English for any language but German."""
    language = "de" if language == "de" else "en"
    path = Path(__file__).with_name(f"{language}.toml")
    return Translator(language, tomllib.loads(path.read_text(encoding="utf-8")))
