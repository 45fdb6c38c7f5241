"""The choices of each training command. They import without torch, so that `--help` is quick."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from comity.errors import InputError


class Architecture(StrEnum):
    default = "default"  # late fusion, with a head in which title and comment interact
    paper = "paper"  # late fusion, with the paper's linear head
    comment = "comment"  # the comment alone
    joint = "joint"  # title and comment in one sequence

    @property
    def reads_title_apart(self) -> bool:
        return self in (Architecture.default, Architecture.paper)


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """None leaves the choice to the data and the machine."""

    encoder: str | None = None
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate", "seeds"):
            if (value := getattr(self, name, None)) is not None and not value > 0:
                raise InputError(f"--{name.replace('_', '-')} is {value}: give a number above 0.")


@dataclass(frozen=True, kw_only=True)
class ModelOptions(TrainingOptions):
    """For the commands that write a model to score with."""

    frozen_layers: int | None = None
    int8: bool = True


@dataclass(frozen=True, kw_only=True)
class SpanOptions(ModelOptions):
    tfidf: bool = False
    word_list: Sequence[str] | None = None
    crf: bool = False
    seeds: int = 1


@dataclass(frozen=True, kw_only=True)
class SiteOptions(ModelOptions):
    architecture: Architecture = Architecture.default
    paper_schedule: bool = False
    ngrams: bool | None = None
    # The largest share of wrong decisions among automatic acceptances, and among rejections.
    accept_error: float = 0.02
    reject_error: float = 0.05
    # The share of comments that the live forum rejects, if the file's differs.
    reject_share: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.architecture not in list(Architecture):
            names = ", ".join(Architecture)
            raise InputError(f"--architecture is {self.architecture!r}: give one of {names}.")
        for name, value in (("accept", self.accept_error), ("reject", self.reject_error)):
            if not 0 <= value < 0.5:
                raise InputError(
                    f"--{name}-error is {value}: give a share under 0.5, such as 0.02."
                )
        if self.reject_share is not None and not 0 < self.reject_share < 1:
            raise InputError(f"--reject-share is {self.reject_share}: give a share, such as 0.08.")
