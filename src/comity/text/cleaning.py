"""Undoes the spellings that hide a word from a model but not from a reader."""

import html
import unicodedata
from functools import lru_cache

import regex

from comity.text.mapped import MappedText
from comity.text.words import LETTERS, common_words

_ENTITY = regex.compile(
    r"&(?:amp;)?(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});"
)
_INVISIBLE = regex.compile(
    r"[\p{Default_Ignorable_Code_Point}\p{Cf}\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]+"
)
_UNUSUAL = regex.compile(r"\P{M}?\p{M}++|[^\x00-\x7fäöüÄÖÜß]")
_MARKS = regex.compile(r"\p{M}")
_STYLED_NAME = regex.compile(
    r"(?:NEGATIVE \w+|PARENTHESIZED) LATIN \w+ LETTER (\w)|LATIN LETTER SMALL CAPITAL (\w)"
    r"|LATIN SMALL LETTER (?:DOTLESS|SCRIPT) (\w)"
)
_LATIN = regex.compile(r"\p{Latin}")
_NOT_LATIN = regex.compile(r"[^\p{Latin}\P{L}]")
_SPACED = regex.compile(r"(?<![\w'’])\p{Latin}([ ._*-])\p{Latin}(?:\1\p{Latin}(?![\w'’])){2,}+")
_DISGUISE_HINT = regex.compile(
    r"[013457$@!]\p{L}|\p{L}[013457$@]|(\p{L})\1\1|[À-ÃÈ-ÏÒ-ÕÙ-Ûà-ãè-ïò-õù-ûĀ-ɏ]"
)
_CANDIDATE = regex.compile(r"[\w$]++(?:[@!][\w$]++)*+")
_STRETCHED = regex.compile(r"(\p{L})\1{2,}")

# Cyrillic, Greek and Armenian letters that are drawn like Latin ones.
_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһӏԛԝкмтпгьёїАВЕКМНОРСТУХІЈЅӀαειοκνρτυχϲηωΑΒΕΖΗΙΚΜΝΟΡΤΥΧօսոհɑɩ",
    "aeopcyxijsdhlqwkmtnrbeiABEKMHOPCTYXIJSIaeiokvptuxcnwABEZHIKMNOPTYXounhai",
)
_DIGITS_AS_LETTERS = [str.maketrans("013457$@!", f"o{one}eastsai") for one in "il"]


def clean(text: str) -> MappedText:
    """The text as a reader would say it, with the way back to the original offsets."""
    cleaned = MappedText.of(text).rewrite(_ENTITY, _decode_entity)
    cleaned = cleaned.rewrite(_INVISIBLE, lambda _: "")
    if not cleaned.text.isascii():
        cleaned = cleaned.rewrite(_UNUSUAL, _plain_character)
        if _NOT_LATIN.search(cleaned.text):
            cleaned = cleaned.rewrite(LETTERS, _latin_spelling)
    cleaned = cleaned.rewrite(_SPACED, _join_letters)
    if _DISGUISE_HINT.search(cleaned.text):
        cleaned = cleaned.rewrite(_CANDIDATE, _common_spelling)
    return cleaned


def _decode_entity(entity: str) -> str:
    return html.unescape(html.unescape(entity))  # exports often escape twice


def _plain_character(cluster: str) -> str:
    # No script needs more marks on one letter, and normalising a pile of them is quadratic.
    return _normalise(cluster[:4])


@lru_cache(maxsize=4096)
def _normalise(cluster: str) -> str:
    if unicodedata.category(cluster[0]) == "Cs":  # half a surrogate pair cannot be tokenised
        return "\N{REPLACEMENT CHARACTER}"
    if cluster[0] == "\N{BRAILLE PATTERN BLANK}":
        return " "
    if styled := _STYLED_NAME.fullmatch(unicodedata.name(cluster[0], "")):
        return "".join(styled.groups("")).lower()
    if cluster in "´™":  # their compatibility forms would split or lengthen a word
        return "'" if cluster == "´" else cluster
    plain = unicodedata.normalize("NFKC", cluster)
    if len(plain) > 4:  # ligatures of whole phrases
        return cluster
    if _NOT_LATIN.match(plain.translate(_LOOK_ALIKES)):
        return plain
    return _MARKS.sub("", plain)


def _latin_spelling(word: str) -> str:
    latin = word.translate(_LOOK_ALIKES)
    if _NOT_LATIN.search(latin):
        return word
    is_disguise = _LATIN.search(word) or (len(word) > 3 and latin.lower() in common_words())
    return latin if is_disguise else word


def _join_letters(spaced: str) -> str:
    word = spaced[::2]
    if word.lower() not in common_words() and word[1:].lower() in common_words():
        return f"{word[0]} {word[1:]}"  # "a m o r o n"
    return word


def _common_spelling(word: str) -> str:
    """The common word behind digits, accents or stretched letters, if there is one."""
    known = common_words()
    if not 4 <= len(word) <= 40 or word.lower() in known or not _DISGUISE_HINT.search(word):
        return word
    if sum(map(str.isalpha, word)) < 2:  # A555, 1000s
        return word
    unaccented = _MARKS.sub("", unicodedata.normalize("NFD", word))
    for spelling in (word, unaccented):
        for digits in _DIGITS_AS_LETTERS:
            for repeat in (r"\1\1", r"\1"):
                candidate = _STRETCHED.sub(repeat, spelling.translate(digits))
                if candidate.lower() in known:
                    return candidate
    return word
