"""Checks API keys without a query per request, and for a while without the database."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from comity.errors import StoreUnavailableError
from comity.server.errors import ApiError, error_info, is_google
from comity.store.database import Database
from comity.store.keys import digest, list_keys

_FRESH_SECONDS = 0.5
_WAIT_SECONDS = 0.25
_OUTAGE_SECONDS = 24 * 3600


class KeyCheck:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._thread = ThreadPoolExecutor(1, "comity-keys")  # free even if all others hang
        self._names: dict[str, str] = {}
        self._tried_at = self._loaded_at = 0.0
        self._loading: asyncio.Future[bool] | None = None
        self._load()

    async def name_of(self, key: str | None, path: str) -> str:
        """The key's name, or the error with which the path's protocol refuses it."""
        if not key and is_google(path):
            raise ApiError(
                403, "Method doesn't allow unregistered callers: send an API key as ?key=."
            )
        if key and (name := await self._find(digest(key))):
            return name
        if is_google(path):
            raise ApiError(
                400,
                "API key not valid. Please pass a valid API key.",
                detail=error_info("API_KEY_INVALID"),
            )
        message = (
            "Send a valid key as 'Authorization: Bearer KEY'. Make one with: comity key create NAME"
        )
        raise ApiError(401, message, "invalid_api_key", headers={"WWW-Authenticate": "Bearer"})

    async def _find(self, wanted: str) -> str | None:
        now = time.monotonic()
        if wanted in self._names and now - self._loaded_at < _OUTAGE_SECONDS:
            if now - self._tried_at > _FRESH_SECONDS:
                self._tried_at = now
                await asyncio.wait([self._reload()], timeout=_WAIT_SECONDS)
        else:
            # It may be new. A load that was under way before this request would not have it.
            while self._loaded_at < now:
                if not await asyncio.shield(self._reload()):
                    raise StoreUnavailableError
        return self._names.get(wanted)

    def _reload(self) -> asyncio.Future[bool]:
        if self._loading is None or self._loading.done():
            self._loading = asyncio.get_running_loop().run_in_executor(self._thread, self._load)
        return self._loading

    def _load(self) -> bool:
        started = time.monotonic()
        with suppress(StoreUnavailableError):
            self._names = {key["digest"]: key["name"] for key in list_keys(self._database)}
            self._loaded_at = started
            return True
        return False
