"""Self-hosted comment moderation in German and English."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from comity.errors import ComityError
from comity.results import Comment, Result, Span

if TYPE_CHECKING:
    from comity.learning import adapt, train, train_spans
    from comity.scoring.moderator import Moderator, load

__all__ = [
    "ComityError",
    "Comment",
    "Moderator",
    "Result",
    "Span",
    "adapt",
    "load",
    "train",
    "train_spans",
]

# Imported on first use, which keeps `comity --help` quick.
_LAZY = {
    **dict.fromkeys(("Moderator", "load"), "comity.scoring.moderator"),
    **dict.fromkeys(("adapt", "train", "train_spans"), "comity.learning"),
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'comity' has no attribute {name!r}")
