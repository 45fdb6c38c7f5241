"""What happens to every request first: the key, then the body's size and depth."""

import asyncio
import logging
import re
import time
import traceback
from urllib.parse import parse_qs

import numpy as np
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from comity.server import metrics
from comity.server.errors import ApiError, as_api_error, error_response, is_google
from comity.server.keys import KeyCheck

MAX_BODY = 4 * 2**20
MAX_DEPTH = 32

_BODY_SECONDS = 30
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_DEPTH_STEP = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)

logger = logging.getLogger("comity")


class DepthCheck:
    """Follows the nesting of JSON as its chunks arrive."""

    def __init__(self) -> None:
        self._depth, self._in_string, self._carried = 0, False, b""

    def feed(self, chunk: bytes) -> None:
        plain = _ESCAPE.sub(b"", self._carried + chunk)
        self._carried = b"\\" if plain.endswith(b"\\") else b""
        parts = plain.split(b'"')
        outside = b"".join(parts[self._in_string :: 2])
        self._in_string ^= len(parts) % 2 == 0
        depths = self._depth + _DEPTH_STEP[np.frombuffer(outside, np.uint8)].cumsum()
        if len(depths):
            self._depth = int(depths[-1])
            if depths.max() > MAX_DEPTH:
                raise ApiError(400, f"The body is nested over {MAX_DEPTH} levels deep.")


def presented_key(headers: Headers, query: str, path: str) -> str | None:
    if is_google(path) and (
        key := parse_qs(query).get("key", [headers.get("x-goog-api-key", "")])[0]
    ):
        return key
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


class Guard:
    def __init__(self, app: ASGIApp, keys: KeyCheck) -> None:
        self._app, self._keys = app, keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, path = time.perf_counter(), 0, scope["path"]

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, await self._admit(scope, receive), send_noting_status)
        except Exception as error:
            try:
                answer = as_api_error(error, path)
            except Exception:
                # An exception's message can quote a comment, so only its kind and place are logged.
                logger.error(
                    "%s in\n%s",
                    type(error).__name__,
                    "".join(traceback.format_tb(error.__traceback__)),
                )
                answer = ApiError(500, "Internal error.", "internal_error")
            if not status:
                await error_response(answer, path)(scope, receive, send_noting_status)
        route = getattr(scope.get("route"), "path", "other")
        metrics.requests.labels(route, status).inc()
        metrics.seconds.labels(route).observe(time.perf_counter() - started)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        path, headers = scope["path"], MutableHeaders(scope=scope)
        is_api = path.startswith(("/v1/", "/v1alpha1/"))
        if is_api:
            key = presented_key(headers, scope["query_string"].decode("latin-1"), path)
            scope.setdefault("state", {})["key_name"] = await self._keys.name_of(key, path)
            headers["content-type"] = (
                "application/json"  # many scripts send none, and Google took that
            )
        depth = DepthCheck() if "json" in headers.get("content-type", "").lower() else None
        unread = [{"type": "http.request", "body": await _read_body(headers, receive, depth)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay


async def _read_body(headers: Headers, receive: Receive, depth: DepthCheck | None) -> bytes:
    too_large = ApiError(
        413, f"The body is over {MAX_BODY:,} bytes: send less at a time.", "too_large"
    )
    if int(headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while (message := await receive())["type"] == "http.request":
                body += message["body"]
                if len(body) > MAX_BODY:
                    raise too_large
                if depth:
                    depth.feed(message["body"])
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        pass
    raise ApiError(408, "The body did not arrive whole.")
