"""The bodies of Comity's own API."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from comity.results import Span, Verdict
from comity.server.fields import MAX_BATCH, Text
from comity.store.comments import MAX_ID
from comity.store.moderation import Rule

Status = Literal["pending", "accepted", "rejected"]


def _number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


_Name = Annotated[str, Field(min_length=1, max_length=MAX_ID, pattern=r"^[^\x00-\x1f]+$")]
Id = Annotated[_Name, BeforeValidator(_number_as_text, json_schema_input_type=_Name | int)]
Line = Annotated[Text, Field(max_length=2_000)]


class _Request(BaseModel):
    # A misspelt field would otherwise be lost without a word.
    model_config = ConfigDict(extra="forbid")


class CommentToScore(_Request):
    text: Text
    title: Text | None = None
    id: Id | None = None


class ScoreRequest(_Request):
    comments: list[CommentToScore] = Field(max_length=MAX_BATCH)


class Judgement(BaseModel):
    id: str | None
    verdict: Verdict
    reasons: list[str]
    language: str | None
    model: str
    scores: dict[str, float] = Field(description="Empty if the text is empty or too long.")
    spans: list[Span]


class ScoreResponse(BaseModel):
    results: list[Judgement]


class NewComment(_Request):
    id: Id = Field(
        description="Your id. Sending it again changes nothing, unless the text differs."
    )
    text: Text
    title: Line | None = Field(
        None, description="The article's title; remembered for its later comments."
    )
    url: Line | None = None
    article_id: Id | None = None
    topic: Id | None = None
    parent_id: Id | None = None
    author_id: Id | None = None
    created_at: datetime | None = Field(None, description="UTC unless it names a zone.")


class Statement(BaseModel):
    """The reasons for a rejection, to pass on to the author."""

    rule: Rule
    words: list[str]
    automatic: bool
    text: str


class StoredComment(Judgement):
    status: Status = Field(description="The decision in force; `verdict` is what the model said.")
    automatic: bool = Field(description="False once a person has decided.")
    version: int
    text: str
    title: str | None
    url: str | None
    article_id: str | None
    topic: str | None
    parent_id: str | None
    author_id: str | None
    created_at: str
    statement: Statement | None


class NewDecision(_Request):
    action: Literal["accept", "reject"]
    moderator: Id | None = Field(None, description="Who decided; by default the key's name.")
    rule: Rule | None = None
    note: Line | None = None
    version: int | None = Field(
        None, description="Refuse with 409 unless the comment is at this version."
    )


class Decision(BaseModel):
    seq: int
    at: str
    comment_id: str
    action: Literal["score", "edit", "accept", "reject", "defer", "undo", "mark"]
    status: Status
    automatic: bool
    moderator: str | None
    rule: Rule | None
    note: str | None
    model: str


class Feed(BaseModel):
    decisions: list[Decision]
    cursor: int = Field(description="Pass this as `cursor` to get what follows.")


class Erased(BaseModel):
    erased: int
