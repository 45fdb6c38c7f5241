"""Turns text into the token windows that an encoder reads, alike in training and scoring."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from comity.text.words import word_bounds

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Tokens:
    """A text's token ids and words; `word_of[i]` is -1 for a token outside every word."""

    text: str
    ids: list[int]
    words: list[tuple[int, int]]
    word_of: Ints
    offsets: Ints

    def text_of(self, window: slice) -> str:
        offsets = self.offsets[window]
        return self.text[offsets[0, 0] : offsets[-1, 1]] if len(offsets) else ""

    def per_token(self, per_word: Floats) -> Floats:
        """Give each token its word's values, and zeros to tokens outside words."""
        outside = np.zeros((1, *per_word.shape[1:]), np.float32)
        return np.concatenate([per_word, outside])[self.word_of]

    def per_word(self, per_token: Floats) -> Floats:
        """Average each word's tokens."""
        size = len(self.words) + 1
        sums = np.bincount(self.word_of + 1, per_token, size)
        counts = np.bincount(self.word_of + 1, minlength=size)
        return (sums / np.maximum(counts, 1))[1:].astype(np.float32)


class TextEncoder:
    """A tokenizer with a window length. It is never changed after this, so threads can share it."""

    def __init__(self, tokenizer: Tokenizer, window: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a typed "[SEP]" is text, not a control token
        self.tokenizer = tokenizer
        self.window = window
        sample = tokenizer.encode("a")
        content = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self.prefix: list[int] = sample.ids[: content[0]]
        self.suffix: list[int] = sample.ids[content[-1] + 1 :]

    def ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def tokens(self, text: str) -> Tokens:
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        words = word_bounds(text)
        bounds = np.array([*words, (len(text), len(text) + 1)], np.int64)
        offsets = np.array(encoding.offsets, np.int64).reshape(-1, 2)
        nearest = np.searchsorted(bounds[:, 1], offsets[:, 0], side="right")
        word_of = np.where(bounds[nearest, 0] < offsets[:, 1], nearest, -1)
        return Tokens(text, encoding.ids, words, word_of, offsets)

    def windows(self, length: int) -> list[slice]:
        """Evenly spaced windows over `length` tokens that overlap by a quarter or more."""
        if length <= self.window:
            return [slice(0, length)]
        overlap = self.window // 4
        count = -(-(length - overlap) // (self.window - overlap))
        size = -(-(length + overlap * (count - 1)) // count)
        starts = ((length - size) * index // (count - 1) for index in range(count))
        return [slice(start, start + size) for start in starts]

    def stitched(self, length: int, per_window: Sequence[Floats]) -> Floats:
        """One value per token from the framed windows' values: the highest where they overlap."""
        values = np.full(length, -np.inf, np.float32)
        for window, framed in zip(self.windows(length), per_window, strict=True):
            own = framed[len(self.prefix) :][: window.stop - window.start]
            values[window] = np.maximum(values[window], own)
        return values

    def framed(self, ids: list[int]) -> list[int]:
        """`ids` between the encoder's start and end tokens."""
        return self.prefix + ids + self.suffix

    def padded(self, per_token: Floats, value: float = 0.0) -> Floats:
        """`per_token` with a row of `value` for each start and end token."""
        edges = [(len(self.prefix), len(self.suffix))] + [(0, 0)] * (per_token.ndim - 1)
        return np.pad(per_token, edges, constant_values=value)
