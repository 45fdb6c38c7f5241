"""An admin compares a model with the live one, and switches."""

from itertools import islice
from typing import Annotated, Any

import numpy as np
from fastapi import Form, Request, Response
from starlette.concurrency import run_in_threadpool

from comity.evaluation.labels import arrays, score_for
from comity.evaluation.metrics import auc, estimate
from comity.evaluation.workload import workload
from comity.files.labelled import LabelledComment
from comity.results import REJECT, Comment
from comity.review.pages import page_router, redirect, render
from comity.review.visitors import Admin
from comity.scoring.moderator import Moderator
from comity.server.services import Services, ServicesDep
from comity.store.comments import decided_by_people

router = page_router()
Choice = Annotated[str, Form()]
_DECISIONS_SEARCHED = 5_000
_DECISIONS_COMPARED = 500


def _page(request: Request, services: Services, comparison: dict[str, Any] | None) -> Response:
    live = services.model
    return render(request, "models", live=live, choices=live.choices, comparison=comparison)


@router.get("/models")
def show_models(request: Request, services: ServicesDep, _: Admin) -> Response:
    return _page(request, services, None)


@router.post("/switch")
def switch(services: ServicesDep, _: Admin, choice: Choice) -> Response:
    services.model.switch(choice)
    return redirect("models")


@router.post("/models")
async def compare(request: Request, services: ServicesDep, _: Admin, choice: Choice) -> Response:
    live = services.model
    candidate = await run_in_threadpool(live.open, choice)
    rivals = [(live.choice, live.moderator), (choice, candidate)]
    comments = await run_in_threadpool(_unseen_decisions, services, [live.moderator, candidate])
    rejected = np.array([comment.labels[REJECT] for comment in comments], bool)
    rows = []
    for name, moderator in rivals:
        results = await services.workers.score(
            moderator, [Comment(comment.text, comment.title) for comment in comments]
        )
        judged = list(zip(comments, results, strict=True))
        figure = estimate(auc, *arrays(judged, REJECT, score_for(REJECT, moderator)))
        rows.append((name, figure, workload([result.verdict for result in results], rejected)))
    comparison = {"count": len(comments), "rows": rows}
    return await run_in_threadpool(_page, request, services, comparison)


def _unseen_decisions(services: Services, moderators: list[Moderator]) -> list[LabelledComment]:
    sites = [moderator.site for moderator in moderators if moderator.site]
    unseen = (
        LabelledComment(row["text"], {REJECT: row["status"] == "rejected"}, row["title"])
        for row in decided_by_people(services.database, _DECISIONS_SEARCHED)
        if not any(site.trained_on(row["text"]) for site in sites)
    )
    return list(islice(unseen, _DECISIONS_COMPARED))
