"""What the routes work with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from comity.results import Comment, Result
from comity.server.keys import KeyCheck
from comity.server.live_model import LiveModel
from comity.server.workers import Workers
from comity.store.database import Database


@dataclass(frozen=True)
class Services:
    database: Database
    model: LiveModel
    workers: Workers
    keys: KeyCheck
    second_look: float

    async def score(self, comments: Sequence[Comment]) -> list[Result]:
        return await self.workers.score(self.model.moderator, comments)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


ServicesDep = Annotated[Services, Depends(_services)]
