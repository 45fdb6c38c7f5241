"""The address under which a client reached this server, also through a proxy."""

import re

from starlette.requests import Request

from comity.server.errors import ApiError
from comity.settings import text_setting

_PLAIN_URL = re.compile(r"https?://[\w.:\[\]-]+(/[\w.~%-]+)*/", re.ASCII)


def public_url(request: Request) -> str:
    """Ends in a slash. A forged header misleads only the client that sent it."""
    if configured := text_setting("PUBLIC_URL"):
        return configured.rstrip("/") + "/"
    forwarded = dict(
        re.findall(r'(proto|host)="?([^;,"]+)', request.headers.get("forwarded", "").split(",")[0])
    )

    def header(name: str, default: str) -> str:
        return (
            request.headers.get(f"x-forwarded-{name}", forwarded.get(name, default))
            .split(",")[0]
            .strip()
        )

    host = header("host", request.headers.get("host", ""))
    url = f"{header('proto', request.scope['scheme'])}://{host}{header('prefix', '').rstrip('/')}/"
    if not _PLAIN_URL.fullmatch(url):
        raise ApiError(
            400, "The Host and X-Forwarded headers give no address: set COMITY_PUBLIC_URL."
        )
    return url
