"""From scores to a verdict, with the reasons for it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from comity.errors import InputError
from comity.results import ATTRIBUTES, REJECT, Verdict
from comity.text.language import SUPPORTED, Languages

DEFAULT_REVIEW_ABOVE = 0.6

_UNSUPPORTED = "unsupported language"


@dataclass(frozen=True)
class SiteThresholds:
    """Limits on a site model's `reject` score. None leaves that side to the moderators."""

    accept_below: float | None = None
    reject_above: float | None = None


@dataclass(frozen=True)
class Policy:
    review_above: float = DEFAULT_REVIEW_ABOVE
    reject_above: float | None = None
    site: SiteThresholds | None = None
    languages: Collection[str] = SUPPORTED

    def __post_init__(self) -> None:
        for name, value in (("review", self.review_above), ("reject", self.reject_above)):
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"The {name} threshold is {value}: give a number from 0 to 1.")

    def decide(self, scores: dict[str, float], languages: Languages) -> tuple[Verdict, list[str]]:
        doubts = [
            _compare(name, scores[name], "above", self.review_above)
            for name in ATTRIBUTES
            if scores[name] > self.review_above
        ]
        if languages.foreign and languages.foreign not in self.languages:
            extent = "the text" if languages.main == languages.foreign else "part of the text"
            reason = f"{_UNSUPPORTED}: {extent} is in '{languages.foreign}', not German or English"
            return "review", [reason, *doubts]

        grounds = []
        if self.reject_above is not None and scores["toxicity"] > self.reject_above:
            grounds.append(_compare("toxicity", scores["toxicity"], "above", self.reject_above))
        if self.site:
            score, low, high = scores[REJECT], self.site.accept_below, self.site.reject_above
            if high is not None and score > high:
                grounds.append(_compare(REJECT, score, "above", high))
            elif low is None:
                doubts.append("the site model has no safe threshold for accepting")
            elif score >= low:
                doubts.append(_compare(REJECT, score, "not below", low))
        if grounds:
            return "reject", grounds
        return ("review", doubts) if doubts else ("accept", [])


def unsupported_language(reasons: Sequence[str]) -> str | None:
    """The code of the language for which a comment was held, if that is why."""
    return reasons[0].split("'")[1] if reasons and reasons[0].startswith(_UNSUPPORTED) else None


def _compare(name: str, score: float, relation: str, threshold: float) -> str:
    digits = 2 if f"{score:.2f}" != f"{threshold:.2f}" else 4
    return f"{name} {score:.{digits}f} is {relation} {threshold:.{digits}f}"
