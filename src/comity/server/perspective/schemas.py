"""Perspective's requests. Fields may be camelCase or snake_case, and null means unset."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from comity.server.fields import Text

_MOST_ATTRIBUTES = 100


class _Message(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


class TextEntry(_Message):
    text: Text | None = None
    type: Text | None = None


class ArticleAndParentComment(_Message):
    article: TextEntry | None = None
    parent_comment: TextEntry | None = None


class Context(_Message):
    entries: Annotated[list[TextEntry], Field(max_length=100)] | None = None
    article_and_parent_comment: ArticleAndParentComment | None = None


class AttributeParameters(_Message):
    score_type: Text | None = None
    score_threshold: float | None = None


class Score(_Message):
    value: float = Field(0, ge=0, le=1)  # protobuf clients leave a zero out
    type: Text | None = None


class SpanScore(_Message):
    begin: int | None = None
    end: int | None = None
    score: Score | None = None


class AttributeScores(_Message):
    summary_score: Score | None = None
    span_scores: Annotated[list[SpanScore], Field(max_length=10_000)] | None = None


class CommentRequest(_Message):
    comment: TextEntry | None = None
    context: Context | None = None
    languages: Annotated[list[Text], Field(max_length=20)] | Text | None = None
    client_token: Text | None = None
    community_id: Text | None = None
    session_id: Text | None = None

    @property
    def language_list(self) -> list[str]:
        return [self.languages] if isinstance(self.languages, str) else self.languages or []


class AnalyzeCommentRequest(CommentRequest):
    requested_attributes: (
        Annotated[dict[str, AttributeParameters | None], Field(max_length=_MOST_ATTRIBUTES)] | None
    ) = None
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None
    do_not_store: bool | None = Field(None, description="Nothing is stored either way.")


class SuggestCommentScoreRequest(CommentRequest):
    attribute_scores: (
        Annotated[dict[str, AttributeScores], Field(max_length=_MOST_ATTRIBUTES)] | None
    ) = None
