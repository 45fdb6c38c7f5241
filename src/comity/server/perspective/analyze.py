"""`comments:analyze`, in two halves around the scoring, so that a batch can score all at once."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import regex

from comity.results import Comment, Result
from comity.scoring.moderator import Moderator
from comity.scoring.policy import unsupported_language
from comity.server.errors import ApiError, perspective_error
from comity.server.perspective.reading import (
    check_score_type,
    empty_comment,
    is_perspective_attribute,
    read_comment,
    score_name,
)
from comity.server.perspective.schemas import AnalyzeCommentRequest, AttributeParameters

_SENTENCE_GAP = regex.compile(r"(?<=[.!?…][\"'”“»)]?)\s++|\n\s*+")
_MOST_SENTENCES = 2_000


class Analysis:
    """`comments` holds the whole text, then its sentences if spans were asked for."""

    def __init__(self, request: AnalyzeCommentRequest, moderator: Moderator) -> None:
        comment, _ = read_comment(request)
        if not request.requested_attributes:
            raise perspective_error("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
        self._request, self._moderator = request, moderator
        self._attributes: dict[str, tuple[str, float]] = {}
        for attribute, parameters in request.requested_attributes.items():
            parameters = parameters or AttributeParameters()
            name = score_name(attribute)
            if name is not None and name in moderator.score_names:
                check_score_type(parameters.score_type, attribute)
                self._attributes[attribute] = (name, parameters.score_threshold or 0)
            elif not (request.drop_unsupported_attributes and is_perspective_attribute(attribute)):
                raise perspective_error(f"Unknown requested attribute: {attribute}")
        self._sentences = _sentences(comment.text) if request.span_annotations else []
        parts = self._sentences if len(self._sentences) > 1 else []
        self.comments = [
            comment,
            *(Comment(comment.text[start:end], comment.title) for start, end in parts),
        ]

    def answer(self, results: Sequence[Result]) -> dict[str, Any]:
        request, whole = self._request, results[0]
        if not whole.scores:
            raise empty_comment()
        detected = [whole.language or "en"]
        attributes = self._attributes
        if unsupported := self._unsupported_languages(whole):
            if not request.drop_unsupported_attributes:
                raise _language_error(
                    next(iter(attributes)), unsupported, request.language_list, detected
                )
            attributes = {}

        text = self.comments[0].text
        bounds = _in_utf16(text, self._sentences or [(0, len(text))])
        scored = [
            (bound, part)
            for bound, part in zip(bounds, results[-len(bounds) :], strict=True)
            if part.scores
        ]
        scores = {
            attribute: {
                "spanScores": [
                    {"begin": begin, "end": end, "score": _probability(part.scores[name])}
                    for (begin, end), part in scored
                    if part.scores[name] >= least
                ],
                "summaryScore": _probability(whole.scores[name]),
            }
            for attribute, (name, least) in attributes.items()
            if whole.scores[name] >= least
        }
        answer = {
            "attributeScores": scores,
            "languages": request.language_list or detected,
            "detectedLanguages": detected,
        }
        return answer | ({"clientToken": request.client_token} if request.client_token else {})

    def _unsupported_languages(self, result: Result) -> list[str]:
        policy, declared = self._moderator.policy, self._request.language_list
        if others := [
            code
            for code in declared
            if regex.split("[-_]", code.lower())[0] not in policy.languages
        ]:
            return others
        foreign = unsupported_language(result.reasons)
        # Clients let a comment pass on an error, so foreign words must not hide abuse that we saw.
        is_abusive = result.scores["toxicity"] > policy.review_above
        if foreign is None or (is_abusive and (declared or result.language != foreign)):
            return []
        return [foreign]


def _language_error(
    attribute: str, unsupported: list[str], requested: list[str], detected: list[str]
) -> ApiError:
    languages = {"detectedLanguages": detected, "attribute": attribute}
    return perspective_error(
        f"Attribute {attribute} does not support request languages: {','.join(unsupported)}",
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        languageNotSupportedByAttributeError=languages
        | ({"requestedLanguages": requested} if requested else {}),
    )


def _probability(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


def _sentences(text: str) -> list[tuple[int, int]]:
    """Without the space around them. Past _MOST_SENTENCES, the rest counts as one."""
    gaps = [gap.span() for gap in _SENTENCE_GAP.finditer(text)][: _MOST_SENTENCES - 1]
    bounds = zip(
        [0, *(end for _, end in gaps)], [*(start for start, _ in gaps), len(text)], strict=True
    )
    return [
        (end - len(part.lstrip()), start + len(part.rstrip()))
        for start, end in bounds
        if (part := text[start:end]).strip()
    ]


def _in_utf16(text: str, bounds: list[tuple[int, int]]) -> list[tuple[int, int]]:
    if len(text.encode("utf-16-le")) == 2 * len(text):
        return bounds
    units = [0, *accumulate(1 + (character > "\uffff") for character in text)]
    return [(units[start], units[end]) for start, end in bounds]
