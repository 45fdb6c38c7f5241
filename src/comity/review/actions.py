"""What a moderator does in the queue. Each form's address carries the view to return to."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from fastapi import Form, Request, Response
from pydantic import StringConstraints

from comity.errors import ConflictError
from comity.review.pages import is_script, page_router, redirect, render
from comity.review.views import ViewDep, query_of
from comity.review.visitors import LoggedIn, translator_for
from comity.server.errors import ApiError
from comity.server.services import ServicesDep
from comity.statements import marked_spans
from comity.store import bulk, moderation
from comity.store.comments import get_comment
from comity.store.database import Database
from comity.store.moderation import Action, Rule
from comity.store.queue import View
from comity.text.words import word_bounds

router = page_router()
Id = Annotated[str, Form()]
Number = Annotated[int, Form(ge=0, le=2**53)]
ChosenRule = Annotated[Rule | None, Form()]
Bounds = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9}-[0-9]{1,9}$")]


def _change(
    request: Request, database: Database, view: View, comment_id: str, change: Callable[[], int]
) -> Response:
    """Make a change that returns its batch, and show the comment as it is then, changed or not."""
    batch, problem = 0, None
    try:
        batch = change()
    except ConflictError:
        say, comment = translator_for(request), get_comment(database, comment_id)
        who = comment["actor"] or say("by_model")
        problem = say("error_changed", status=say(f"status_{comment['status']}"), who=who)
    if not is_script(request):
        if problem:
            raise ApiError(409, problem)
        return redirect(f"?{query_of(view)}&batch={batch}&decided=1")
    return render(
        request,
        "changed",
        409 if problem else 200,
        comment=get_comment(database, comment_id),
        query=partial(query_of, view),
        batch=batch,
        problem=problem,
    )


@router.post("/decide")
def decide(
    request: Request,
    services: ServicesDep,
    user: LoggedIn,
    view: ViewDep,
    comment: Id,
    version: Number,
    choice: Annotated[Action, Form()],
    rule: ChosenRule = None,
) -> Response:
    def change() -> int:
        database = services.database
        return moderation.decide(database, comment, choice, user.name, version=version, rule=rule)

    return _change(request, services.database, view, comment, change)


@router.post("/bulk")
def decide_all(
    services: ServicesDep,
    user: LoggedIn,
    view: ViewDep,
    as_of: Number,
    choice: Annotated[Literal["accept", "reject"], Form()],
    rule: ChosenRule = None,
) -> Response:
    batch, count = bulk.decide_all(services.database, view, as_of, choice, user.name, rule)
    rest = query_of(view, low=0, high=100)
    return redirect(f"?{rest}&batch={batch if count else 0}&decided={count}")


@router.post("/undo")
def undo(
    request: Request, services: ServicesDep, user: LoggedIn, view: ViewDep, batch: Number
) -> Response:
    try:
        restored, skipped = moderation.undo(services.database, batch, user.name)
    except ConflictError:
        raise ApiError(409, translator_for(request)("error_undo")) from None
    if is_script(request):
        return _change(request, services.database, view, restored[0], lambda: 0)
    return redirect(f"?{query_of(view)}&skipped={skipped}")


@router.get("/mark")
def show_words(
    request: Request, services: ServicesDep, _: LoggedIn, view: ViewDep, comment: str
) -> Response:
    stored = get_comment(services.database, comment)
    marked = {at for span in marked_spans(stored) for at in range(span["start"], span["end"])}
    words = [(start, end, start in marked) for start, end in word_bounds(stored["text"])]
    return render(request, "mark", comment=stored, words=words, query=partial(query_of, view))


@router.post("/mark")
def mark_words(
    request: Request,
    services: ServicesDep,
    user: LoggedIn,
    view: ViewDep,
    comment: Id,
    version: Number,
    word: Annotated[list[Bounds], Form(default_factory=list)],
) -> Response:
    def change() -> int:
        bounds = [(int(start), int(end)) for start, end in (w.split("-") for w in word)]
        moderation.correct_spans(services.database, comment, version, bounds, user.name)
        return 0  # a correction is changed by marking again, not undone

    return _change(request, services.database, view, comment, change)
