"""What needs no account: logging in and out, the language, the colours."""

import secrets
from typing import Annotated, Literal

from fastapi import Form, Request, Response

from comity.review.pages import page_router, redirect, render
from comity.review.visitors import (
    LANGUAGE_COOKIE,
    SESSION_COOKIE,
    form_token,
    set_cookie,
    translator_for,
)
from comity.server.services import ServicesDep
from comity.store import accounts
from comity.store.log import DAY
from comity.templates import environment

router = page_router()
Page = Literal["", "login", "try", "dashboard", "log", "models", "accounts"]


@router.get("/login")
def login_form(request: Request, services: ServicesDep) -> Response:
    # Until the login replaces it, the cookie only ties the form to this browser.
    cookie = request.cookies.get(SESSION_COOKIE) or secrets.token_urlsafe(32)
    is_new = not accounts.list_users(services.database)
    response = render(request, "login", token=form_token(cookie), problem=None, is_new=is_new)
    if cookie != request.cookies.get(SESSION_COOKIE):
        set_cookie(request, response, SESSION_COOKIE, cookie)
    return response


@router.post("/login")
def log_in(
    request: Request,
    services: ServicesDep,
    name: Annotated[str, Form(max_length=1_000)] = "",
    password: Annotated[str, Form(max_length=1_000)] = "",
) -> Response:
    say, address = translator_for(request), request.client.host if request.client else ""
    try:
        session = accounts.log_in(services.database, name, password, address)
    except accounts.ThrottledError:
        problem = say("login_throttled", minutes=accounts.THROTTLE_SECONDS // 60)
        refusal = render(request, "login", 429, problem=problem, is_new=False)
        refusal.headers["Retry-After"] = str(accounts.THROTTLE_SECONDS)
        return refusal
    if session is None:
        return render(request, "login", 401, problem=say("login_wrong"), is_new=False)
    response = redirect("")
    set_cookie(request, response, SESSION_COOKIE, session)
    return response


@router.post("/logout")
def log_out(request: Request, services: ServicesDep) -> Response:
    accounts.log_out(services.database, request.cookies[SESSION_COOKIE])
    return redirect("login")


@router.get("/language")
def choose_language(request: Request, code: Literal["de", "en"], page: Page = "") -> Response:
    response = redirect(page)
    set_cookie(request, response, LANGUAGE_COOKIE, code, 365 * DAY)
    return response


@router.get("/theme.css")
def theme() -> Response:
    """The colours, which the HTML files that Comity writes have too."""
    return Response(environment.get_template("theme.css").render(), media_type="text/css")
