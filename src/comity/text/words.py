"""What counts as a word, and which words are common in German or English."""

from functools import cache
from pathlib import Path

import regex

COMMON_WORDS_FILE = Path(__file__).with_name("common_words.txt")

# Letters and digits, also with masked parts (f**k, a$$, sh!t) or an apostrophe, or one emoji.
WORD = regex.compile(
    r"\w++(?:(?:['’!]|[*$@#%]++)\w++)*+(?:[*$]{2,}+)?"
    r"|\p{Extended_Pictographic}\p{Emoji_Modifier}?"
)
LETTERS = regex.compile(r"[\p{L}\p{M}]+")


def word_bounds(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in WORD.finditer(text)]


@cache
def common_words() -> frozenset[str]:
    """Lower-case German and English words."""
    return frozenset(COMMON_WORDS_FILE.read_text(encoding="utf-8").split())
