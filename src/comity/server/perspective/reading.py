"""What both methods read from a request: the comment, its article and attribute names."""

import json
from contextlib import suppress

from comity.results import ATTRIBUTES, REJECT, Comment
from comity.scoring.moderator import MAX_CHARACTERS
from comity.server.errors import ApiError, perspective_error
from comity.server.perspective.schemas import CommentRequest

_SCORE_NAMES = {name.upper(): name for name in ATTRIBUTES} | {"LIKELY_TO_REJECT": REJECT}
_NOT_SCORED = {
    *(
        "SEXUALLY_EXPLICIT",
        "FLIRTATION",
        "TOXICITY_FAST",
        "ATTACK_ON_AUTHOR",
        "ATTACK_ON_COMMENTER",
    ),
    *("INCOHERENT", "INFLAMMATORY", "OBSCENE", "SPAM", "UNSUBSTANTIAL", "AFFINITY", "COMPASSION"),
    *("CURIOSITY", "NUANCE", "PERSONAL_STORY", "REASONING", "RESPECT"),
}
_LONGEST_TITLE = 2_000


def _unversioned(attribute: str) -> str:
    return attribute.partition("@")[0].removesuffix("_EXPERIMENTAL")


def is_perspective_attribute(attribute: str) -> bool:
    return _unversioned(attribute) in _NOT_SCORED | _SCORE_NAMES.keys()


def score_name(attribute: str) -> str | None:
    """Comity's name for an attribute, whatever version of it is asked for."""
    return _SCORE_NAMES.get(_unversioned(attribute))


def check_score_type(kind: str | None, attribute: str) -> None:
    if kind not in (None, "PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
        raise perspective_error(
            f"Requested score type {kind} is not supported by attribute {attribute}"
        )


def empty_comment() -> ApiError:
    return perspective_error("Comment must be non-empty.", "COMMENT_EMPTY")


def read_comment(request: CommentRequest) -> tuple[Comment, str | None]:
    """The comment with its article's title, and the article's address if Coral sent one."""
    entry = request.comment
    if not entry or not entry.text or entry.text.isspace():
        raise empty_comment()
    if entry.type == "HTML":
        raise perspective_error("Currently, only 'PLAIN_TEXT' comments are supported")
    if entry.type not in (None, "PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise perspective_error("Unknown text type")
    if len(entry.text) > MAX_CHARACTERS:
        size = len(entry.text.encode())
        message = (
            f"Comment text was too many bytes. Value ({size}) exceeded limit ({MAX_CHARACTERS})."
        )
        raise perspective_error(message, "COMMENT_TOO_LONG")

    article = None
    if context := request.context:
        if context.entries and context.article_and_parent_comment:
            raise perspective_error(
                "Context can have either entries or article_and_parent_comment, but both fields "
                "were populated."
            )
        if context.article_and_parent_comment:
            article = context.article_and_parent_comment.article
        elif context.entries:
            article = context.entries[0]
    title = (article.text or "")[:_LONGEST_TITLE] if article else ""
    if title.startswith("{"):  # Coral sends JSON with the story's address here
        with suppress(ValueError, RecursionError):
            url = json.loads(title).get("url")
            return Comment(entry.text), url if isinstance(url, str) else None
    return Comment(entry.text, title or None), None
