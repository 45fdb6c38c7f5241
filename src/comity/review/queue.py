"""The queue, and the count that comes before a bulk action."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Request, Response

from comity.results import REJECT
from comity.review.pages import page_router, render
from comity.review.views import ViewDep, query_of
from comity.review.visitors import LoggedIn
from comity.server.services import ServicesDep
from comity.store import bulk, queue
from comity.store.comments import UNJUDGED

router = page_router()
Count = Annotated[int, Query(ge=0, le=2**53)]


@router.get("/")
def show_queue(
    request: Request,
    services: ServicesDep,
    _: LoggedIn,
    view: ViewDep,
    offset: Count = 0,
    batch: Count = 0,
    decided: Count = 0,
    skipped: Count = 0,
) -> Response:
    """The last three tell what the action before did."""
    database = services.database
    articles, topics = queue.filter_choices(database, view)
    names = services.model.moderator.score_names
    return render(
        request,
        "queue",
        view=view,
        query=partial(query_of, view),
        comments=queue.page(database, view, offset),
        bars=[] if view.queue == "done" else queue.histogram(database, view),
        total=None if view.queue == "done" else queue.count(database, view),
        articles=articles,
        topics=topics,
        labels=[name for name in names if name not in ("toxicity", REJECT)] + [UNJUDGED],
        offset=offset,
        page_size=queue.PAGE_SIZE,
        most_hits=queue.MOST_SEARCH_HITS,
        last={"batch": batch, "decided": decided, "skipped": skipped},
    )


@router.get("/bulk")
def confirm_bulk(
    request: Request,
    services: ServicesDep,
    _: LoggedIn,
    view: ViewDep,
    action: Literal["accept", "reject"],
) -> Response:
    return render(
        request,
        "bulk",
        view=view,
        query=partial(query_of, view),
        action=action,
        preview=bulk.preview(services.database, view, action),
        most=bulk.MAX_BULK,
    )
