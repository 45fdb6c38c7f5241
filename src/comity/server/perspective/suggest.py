"""`comments:suggestscore`: a client's labels become training data."""

from typing import Any

from comity.results import REJECT
from comity.server.errors import perspective_error
from comity.server.perspective.reading import check_score_type, read_comment, score_name
from comity.server.perspective.schemas import AttributeScores, SuggestCommentScoreRequest
from comity.store.database import Database
from comity.store.feedback import Feedback, save_feedback
from comity.text.cleaning import clean
from comity.text.language import detect_languages

# Until 2021, Coral sent the comment's status in place of an attribute.
_STATUS_REJECTS = {"APPROVED": False, "REJECTED": True, "DELETED": True}


def suggest(request: SuggestCommentScoreRequest, database: Database) -> dict[str, Any]:
    comment, url = read_comment(request)
    if not request.attribute_scores:
        raise perspective_error("Missing attribute_scores")
    is_coral = (request.community_id or "").startswith("Coral:")
    labels = {}
    for attribute, scores in request.attribute_scores.items():
        applies = _applies(attribute, scores)
        if attribute in _STATUS_REJECTS:
            labels[REJECT] = _STATUS_REJECTS[attribute]
            continue
        # Coral's 1 means rejected for any reason, whichever attribute it is set to use.
        name = REJECT if is_coral else score_name(attribute)
        if name is None:
            raise perspective_error(f"Unknown requested attribute: {attribute}")
        if applies is not None:
            labels[name] = applies

    token = request.client_token or ""
    comment_id = token.removeprefix("comment:")[:256] or None
    # Only Coral's token is known to name one comment; other clients reuse theirs.
    identity = ascii((request.community_id, token, "" if is_coral and token else comment.text))
    save_feedback(
        database, Feedback(identity, comment_id, comment.text, comment.title, url, labels)
    )
    language = detect_languages(clean(comment.text[:2_000]).text).main or "en"
    answer = {
        "detectedLanguages": [language],
        "requestedLanguages": request.language_list,
        "clientToken": token,
    }
    return {name: value for name, value in answer.items() if value}


def _applies(attribute: str, scores: AttributeScores) -> bool | None:
    """The label for the whole comment. Harmless spans alone say nothing about the rest of it."""
    spans = scores.span_scores or []
    if not scores.summary_score and not spans:
        raise perspective_error(f"The scores for {attribute} need a summary_score or span_scores")
    if any(
        s.score is None or s.begin is None or s.end is None or not 0 <= s.begin < s.end
        for s in spans
    ):
        raise perspective_error(f"Each span of {attribute} needs a begin, a later end and a score")
    given = [span.score for span in spans if span.score]
    for score in filter(None, [scores.summary_score, *given]):
        check_score_type(score.type, attribute)
    if scores.summary_score:
        return scores.summary_score.value >= 0.5
    return any(score.value >= 0.5 for score in given) or None
