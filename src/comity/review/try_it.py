"""The box that scores what is typed into it."""

from typing import Annotated

from fastapi import Form, Request, Response

from comity.results import Comment
from comity.review.pages import page_router, render
from comity.review.visitors import LoggedIn
from comity.server.services import ServicesDep

router = page_router()


@router.get("/try")
async def empty_box(request: Request, _: LoggedIn) -> Response:
    return render(request, "try", text="", title="", result=None)


@router.post("/try")
async def score_box(
    request: Request,
    services: ServicesDep,
    _: LoggedIn,
    text: Annotated[str, Form()] = "",
    title: Annotated[str, Form()] = "",
) -> Response:
    (result,) = await services.score([Comment(text, title or None)])
    return render(request, "try", text=text, title=title, result=text.strip() and result.to_dict())
