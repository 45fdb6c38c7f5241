"""What goes into a Moderator and what comes out."""

from dataclasses import dataclass
from typing import Any, Literal

Verdict = Literal["accept", "review", "reject"]

ATTRIBUTES = ("toxicity", "severe_toxicity", "insult", "profanity", "threat", "identity_attack")
REJECT = "reject"
OFF_TOPIC = "off_topic"


@dataclass(frozen=True, slots=True)
class Comment:
    """A comment, with the title of the article it stands under and the caller's id for it."""

    text: str
    title: str | None = None
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Span:
    """Toxic words, as code point offsets into the text as given; `end` is exclusive."""

    start: int
    end: int
    text: str
    score: float


@dataclass(frozen=True, slots=True)
class Result:
    """The judgement of one comment. `scores` is empty when there was nothing to score."""

    id: str | None
    verdict: Verdict
    reasons: list[str]
    language: str | None
    model: str
    scores: dict[str, float]
    spans: list[Span]

    def to_dict(self) -> dict[str, Any]:
        """The result as it appears in JSON."""
        return {
            "id": self.id,
            "verdict": self.verdict,
            "reasons": self.reasons,
            "language": self.language,
            "model": self.model,
            "scores": self.scores,
            "spans": [
                {"start": span.start, "end": span.end, "text": span.text, "score": span.score}
                for span in self.spans
            ],
        }
