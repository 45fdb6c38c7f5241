"""Text that is rewritten without losing track of where each character came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex


@dataclass(frozen=True, slots=True)
class MappedText:
    """`text[i]` stands for `original[starts[i]:ends[i]]`."""

    original: str
    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of(cls, text: str) -> MappedText:
        return cls(text, text, range(len(text)), range(1, len(text) + 1))

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]

    def rewrite(self, pattern: regex.Pattern[str], replace: Callable[[str], str]) -> MappedText:
        """Replace each match; every new character stands for the whole of its match."""
        parts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for match in pattern.finditer(self.text):
            new = replace(match[0])
            if new == match[0]:
                continue
            start, end = match.span()
            parts += self.text[done:start], new
            starts += [*self.starts[done:start], *[self.starts[start]] * len(new)]
            ends += [*self.ends[done:start], *[self.ends[end - 1]] * len(new)]
            done = end
        if not parts:
            return self
        starts += self.starts[done:]
        ends += self.ends[done:]
        return MappedText(self.original, "".join(parts) + self.text[done:], starts, ends)
