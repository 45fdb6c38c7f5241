"""Recognises copies of a text."""

import hashlib

import regex

from comity.text.cleaning import clean

_NOT_WORDS = regex.compile(r"\W+")


def text_key(text: str) -> str:
    """The same for texts that differ only in case, spacing, punctuation or disguise."""
    return _NOT_WORDS.sub("", clean(text).text).lower() or text.strip()


def text_hash(text: str) -> int:
    """40 bits of the key: enough to recognise a training comment, without storing it."""
    return int.from_bytes(hashlib.sha256(text_key(text).encode(errors="replace")).digest()[:5])
