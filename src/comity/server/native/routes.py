"""The routes of Comity's own API."""

from datetime import UTC
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from comity.results import Comment, Result
from comity.scoring.moderator import checked
from comity.server.native import schemas
from comity.server.services import Services, ServicesDep
from comity.statements import statement_of_reasons
from comity.store import erasure, log, moderation
from comity.store.comments import (
    Article,
    Submission,
    add_comments,
    find_comment,
    get_comment,
    known_title,
)
from comity.store.log import Stored, iso_time

router = APIRouter(prefix="/v1", tags=["Comity"])


def _shown(comment: Stored) -> dict[str, Any]:
    return {
        **comment,
        "automatic": not comment["by_person"],
        "created_at": iso_time(comment["created_at"]),
        "statement": statement_of_reasons(comment),
    }


@router.post("/score", response_model=schemas.ScoreResponse)
async def score(body: schemas.ScoreRequest, services: ServicesDep) -> Response:
    """Score comments and store nothing. An empty or overlong one goes to review."""
    results = await services.score([Comment(c.text, c.title, c.id) for c in body.comments])
    return JSONResponse({"results": [result.to_dict() for result in results]})


@router.post(
    "/comments",
    response_model=schemas.StoredComment,
    status_code=201,
    responses={200: {"model": schemas.StoredComment, "description": "The id was known."}},
)
async def submit(body: schemas.NewComment, services: ServicesDep, response: Response) -> Any:
    """Score and store a comment, and queue it unless the model decides it."""
    article = Article(body.article_id, body.url, body.title, body.topic)
    title = body.title or await run_in_threadpool(known_title, services.database, article)
    (result,) = await services.score([checked(Comment(body.text, title, body.id))])
    moment = body.created_at
    created = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None
    submission = Submission(body.id, body.text, article, body.parent_id, body.author_id, created)
    is_new, stored = await run_in_threadpool(_store, services, submission, result)
    response.status_code = 201 if is_new else 200
    return _shown(stored)


def _store(services: Services, submission: Submission, result: Result) -> tuple[bool, Stored]:
    with services.database.write() as connection:
        (outcome,) = add_comments(connection, [(submission, result)], services.second_look)
        return outcome == "new", find_comment(connection, submission.id)


@router.post("/comments/{id:path}/decision", response_model=schemas.StoredComment)
def decide(id: str, body: schemas.NewDecision, services: ServicesDep, request: Request) -> Any:
    """Record what a person decided."""
    actor = body.moderator or f"key:{request.state.key_name}"
    moderation.decide(
        services.database,
        id,
        body.action,
        actor,
        version=body.version,
        rule=body.rule,
        note=body.note,
    )
    return _shown(get_comment(services.database, id))


@router.get("/comments/{id:path}", response_model=schemas.StoredComment)
def read(id: str, services: ServicesDep) -> Any:
    """A stored comment and the decision in force."""
    return _shown(get_comment(services.database, id))


@router.delete("/comments/{id:path}")
def erase_comment(id: str, services: ServicesDep) -> schemas.Erased:
    """Erase a comment and any feedback on it. Erasing it twice is no error."""
    return schemas.Erased(erased=erasure.erase_comment(services.database, id))


@router.delete("/authors/{id:path}")
def erase_author(id: str, services: ServicesDep) -> schemas.Erased:
    """Erase all comments with this `author_id`."""
    return schemas.Erased(erased=erasure.erase_author(services.database, id))


@router.get("/decisions", response_model=schemas.Feed)
def feed(
    services: ServicesDep,
    cursor: Annotated[int, Query(ge=0, le=2**53)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Any:
    """The decisions after `cursor`, in order. A comment's latest `status` is the one in force."""
    events = log.events_after(services.database, cursor, limit)
    return {"decisions": events, "cursor": events[-1]["seq"] if events else cursor}
