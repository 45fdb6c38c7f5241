"""Perspective's routes."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers

from comity.results import Result
from comity.scoring.moderator import Moderator
from comity.server.addresses import public_url
from comity.server.errors import ApiError, as_api_error, error_response, perspective_error
from comity.server.guard import DepthCheck, presented_key
from comity.server.perspective.analyze import Analysis
from comity.server.perspective.discovery import discovery_document
from comity.server.perspective.multipart import Part, batch_response, read_parts
from comity.server.perspective.schemas import AnalyzeCommentRequest, SuggestCommentScoreRequest
from comity.server.perspective.suggest import suggest
from comity.server.services import Services, ServicesDep

router = APIRouter(tags=["Perspective"])

_ANALYZE = "/v1alpha1/comments:analyze"
_SUGGEST = "/v1alpha1/comments:suggestscore"


@router.post(_ANALYZE)
async def analyze(body: AnalyzeCommentRequest, services: ServicesDep) -> JSONResponse:
    """Score a comment and store nothing. The key may also be sent as `?key=`."""
    moderator = services.model.moderator
    analysis = Analysis(body, moderator)
    return JSONResponse(analysis.answer(await services.workers.score(moderator, analysis.comments)))


@router.post(_SUGGEST)
def suggestscore(body: SuggestCommentScoreRequest, services: ServicesDep) -> JSONResponse:
    """Store a comment with your label for it, as training data."""
    return JSONResponse(suggest(body, services.database))


@router.get("/$discovery/rest", include_in_schema=False)
async def discovery(request: Request, version: str = "v1alpha1") -> JSONResponse:
    if version != "v1alpha1":
        raise ApiError(404, "Only the version v1alpha1 exists.")
    return JSONResponse(
        discovery_document(public_url(request)), headers={"Cache-Control": "no-store"}
    )


@router.post("/batch", include_in_schema=False)
async def batch(request: Request, services: ServicesDep) -> Response:
    parts = await run_in_threadpool(
        read_parts, request.headers.get("content-type", ""), await request.body()
    )
    moderator = services.model.moderator
    outer_key = presented_key(request.headers, request.url.query, _ANALYZE)
    steps: list[Analysis | Response] = []
    for part in parts:
        try:
            steps.append(await _begin(part, outer_key, services, moderator))
        except Exception as error:
            steps.append(error_response(as_api_error(error, _ANALYZE), _ANALYZE))
    comments = [
        comment for step in steps if isinstance(step, Analysis) for comment in step.comments
    ]
    results = iter(await services.workers.score(moderator, comments))
    answers = (_finish(step, results) if isinstance(step, Analysis) else step for step in steps)
    return await run_in_threadpool(batch_response, zip(parts, answers, strict=True))


async def _begin(
    part: Part, outer_key: str | None, services: Services, moderator: Moderator
) -> Analysis | Response:
    path, _, query = part.target.partition("?")
    headers = Headers(
        raw=[
            (name.encode(errors="replace"), value.encode(errors="replace"))
            for name, value in part.headers.items()
        ]
    )
    await services.keys.name_of(presented_key(headers, query, _ANALYZE) or outer_key, _ANALYZE)
    if part.method != "POST" or not path.endswith((_ANALYZE, _SUGGEST)):
        raise ApiError(404, "A part must POST to comments:analyze or comments:suggestscore.")

    def handle() -> Analysis | Response:
        if path.endswith(_ANALYZE):
            return Analysis(AnalyzeCommentRequest.model_validate(_json(part.body)), moderator)
        return suggestscore(SuggestCommentScoreRequest.model_validate(_json(part.body)), services)

    return await run_in_threadpool(handle)


def _json(body: bytes) -> Any:
    DepthCheck().feed(body)
    try:
        return json.loads(body.decode())
    except ValueError:
        raise perspective_error("Invalid JSON payload received.") from None


def _finish(analysis: Analysis, results: Iterator[Result]) -> Response:
    try:
        return JSONResponse(analysis.answer(list(islice(results, len(analysis.comments)))))
    except ApiError as error:
        return error_response(error, _ANALYZE)
