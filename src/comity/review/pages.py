"""What all of the page's routes share: templates, headers and the look of an error."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute

from comity.errors import ModelError
from comity.review.reasons import translated_reason
from comity.review.visitors import SESSION_COOKIE, form_token, refuse_forgery, translator_for
from comity.server.errors import ApiError, as_api_error
from comity.statements import likeliest_rule, marked_spans, statement_of_reasons
from comity.store.log import iso_time
from comity.store.moderation import RULES
from comity.templates import environment

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_HELPERS = {
    "rules": RULES,
    "likeliest_rule": likeliest_rule,
    "marked_spans": marked_spans,
    "statement_of_reasons": statement_of_reasons,
    "translated_reason": translated_reason,
    "moment": lambda seconds: iso_time(seconds)[:16].replace("T", " "),
}


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    shared = {
        "say": translator_for(request),
        "user": getattr(request.state, "user", None),
        "token": form_token(request.cookies.get(SESSION_COOKIE, "")),
        "page": template,
    }
    html = environment.get_template(f"review/{template}.html").render(_HELPERS | shared | values)
    return HTMLResponse(html.encode(errors="replace"), status)


def redirect(address: str) -> RedirectResponse:
    return RedirectResponse(f"./{address}", 303)


def is_script(request: Request) -> bool:
    """The page's script asks for single cards where a plain form gets a whole page."""
    return "x-comity-script" in request.headers


def _error_page(request: Request, error: Exception) -> Response:
    if isinstance(error, ModelError):
        error = ApiError(400, str(error))
    known = as_api_error(error, request.scope["path"])
    if known.status == 401 and not is_script(request):
        return redirect("login")
    response = render(request, "error", known.status, message=known.message)
    response.headers.update(known.headers)
    return response


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                response = await handler(request)
            except Exception as error:
                response = _error_page(request, error)
            response.headers.update(_HEADERS)
            return response

        return handle


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute, dependencies=[Depends(refuse_forgery)])
