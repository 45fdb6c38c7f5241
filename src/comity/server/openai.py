"""OpenAI's moderations endpoint."""

import secrets
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from comity.results import Comment, Result
from comity.server.errors import ApiError
from comity.server.fields import MAX_BATCH, Text
from comity.server.services import ServicesDep

router = APIRouter(tags=["OpenAI"])

# Each category takes the lowest of its attributes. Those without any are not assessed.
_CATEGORIES = {
    "harassment": ["toxicity"],
    "harassment/threatening": ["threat"],
    "hate": ["identity_attack"],
    "hate/threatening": ["identity_attack", "threat"],
    "illicit": [],
    "illicit/violent": [],
    "self-harm": [],
    "self-harm/intent": [],
    "self-harm/instructions": [],
    "sexual": [],
    "sexual/minors": [],
    "violence": ["threat"],
    "violence/graphic": [],
}


class Part(BaseModel):
    type: Literal["text", "image_url"]
    text: Text | None = None


class ModerationRequest(BaseModel):
    input: Text | Annotated[list[Text | Part], Field(min_length=1, max_length=MAX_BATCH)]
    model: str | None = Field(None, description="Ignored: the server's model answers.")


@router.post("/v1/moderations")
async def moderations(body: ModerationRequest, services: ServicesDep) -> JSONResponse:
    """`flagged` is true for whatever Comity would not accept."""
    moderator = services.model.moderator
    results = await services.workers.score(
        moderator, [Comment(text) for text in _texts(body.input)]
    )
    entries = [_entry(result, moderator.policy.review_above) for result in results]
    return JSONResponse(
        {"id": f"modr-{secrets.token_hex(12)}", "model": moderator.name, "results": entries}
    )


def _texts(given: str | list[str | Part]) -> list[str]:
    """A list of strings is several inputs; a list of parts is one."""
    items = [given] if isinstance(given, str) else given
    if all(isinstance(item, str) for item in items):
        return list(map(str, items))
    texts = [
        item.text
        for item in items
        if isinstance(item, Part) and item.type == "text" and item.text is not None
    ]
    if len(texts) < len(items):
        raise ApiError(400, "Comity judges text only: send strings, or parts of the type 'text'.")
    return ["\n".join(texts)]


def _entry(result: Result, threshold: float) -> dict[str, Any]:
    scores = {
        category: min((result.scores.get(name, 0.0) for name in names), default=0.0)
        for category, names in _CATEGORIES.items()
    }
    return {
        "flagged": result.verdict != "accept",
        "categories": {category: score > threshold for category, score in scores.items()},
        "category_scores": scores,
        "category_applied_input_types": {
            category: ["text"] if names and result.scores else []
            for category, names in _CATEGORIES.items()
        },
        "comity": result.to_dict(),
    }
