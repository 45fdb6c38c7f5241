"""Who is asking, and whether they may."""

import hmac
from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.concurrency import run_in_threadpool

from comity.server.errors import ApiError
from comity.server.services import ServicesDep
from comity.settings import text_setting
from comity.store.accounts import User, session_user
from comity.store.keys import digest
from comity.translations import LANGUAGES, Translator, translator

SESSION_COOKIE = "comity_session"
LANGUAGE_COOKIE = "comity_language"


def translator_for(request: Request) -> Translator:
    """The language that was chosen, or else the browser's first that we speak."""
    wishes = [request.cookies.get(LANGUAGE_COOKIE, "")]
    wishes += request.headers.get("accept-language", "").lower().split(",")
    codes = (wish.strip()[:2] for wish in wishes)
    return translator(next((code for code in codes if code in LANGUAGES), None))


def form_token(session: str) -> str:
    """Only a page that we served knows this, since scripts cannot read the session's cookie."""
    return digest(f"form:{session}")


def set_cookie(
    request: Request, response: Response, name: str, value: str, seconds: int | None = None
) -> None:
    is_https = (text_setting("PUBLIC_URL") or request.scope["scheme"]).startswith("https")
    response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=is_https)


async def refuse_forgery(request: Request) -> None:
    if request.method != "POST":
        return
    session = request.cookies.get(SESSION_COOKIE)
    given = str((await request.form()).get("token", "")).encode(errors="replace")
    is_own_page = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if not (session and is_own_page and hmac.compare_digest(given, form_token(session).encode())):
        raise ApiError(403, translator_for(request)("error_session"))


async def _moderator(request: Request, services: ServicesDep) -> User:
    session = request.cookies.get(SESSION_COOKIE, "")
    user = await run_in_threadpool(session_user, services.database, session)
    if user is None:
        raise ApiError(401, translator_for(request)("error_session"))
    request.state.user = user
    return user


LoggedIn = Annotated[User, Depends(_moderator)]


async def _admin(request: Request, user: LoggedIn) -> User:
    if not user.is_admin:
        raise ApiError(403, translator_for(request)("error_admin"))
    return user


Admin = Annotated[User, Depends(_admin)]
