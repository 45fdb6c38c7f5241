"""Scores off the event loop, from bounded queues."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from comity.results import Comment, Result
from comity.scoring.moderator import Moderator
from comity.server import metrics
from comity.server.errors import ApiError, error_info

# Work is counted in characters, plus this many for each comment.
_COST_OF_A_COMMENT = 100
_LONGEST_QUICK_REQUEST = 4_000
_CAPACITY_PER_THREAD = {"quick": 24_000, "long": 250_000, "bulk": 1_500_000}


def cost_of(comments: Sequence[Comment]) -> int:
    return sum(len(comment.text) + _COST_OF_A_COMMENT for comment in comments)


class Lane:
    def __init__(self, name: str, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, f"comity-{name}")
        self._threads = threads
        self._capacity = _CAPACITY_PER_THREAD[name] * threads
        self._load = 0
        metrics.waiting.labels(name).set_function(lambda: self._load)

    @contextmanager
    def admitted(self, cost: int) -> Iterator[None]:
        """An idle lane takes any request, so that none is too large ever to be served."""
        if self._load and self._load + cost > self._capacity:
            message = (
                "Quota exceeded for quota metric 'comments waiting': the server is busy, try again."
            )
            raise ApiError(429, message, "rate_limit_exceeded", error_info("RATE_LIMIT_EXCEEDED"))
        self._load += cost
        try:
            yield
        finally:
            self._load -= cost

    async def score(self, moderator: Moderator, comments: Sequence[Comment]) -> list[Result]:
        """Queues only a few of the comments at a time, so that requests take turns."""
        loop = asyncio.get_running_loop()
        results: dict[int, Result] = {}
        pending = enumerate(comments)

        async def work() -> None:
            for index, comment in pending:
                results[index] = await loop.run_in_executor(
                    self._pool, moderator.score_or_hold, comment
                )
                metrics.verdicts.labels(results[index].verdict).inc()

        if len(comments) == 1:
            await work()
        else:
            await asyncio.gather(*(work() for _ in range(2 * self._threads)))
        return [results[index] for index in range(len(comments))]


class Workers:
    """Short comments, long ones and batches each have threads of their own.

    The operating system then shares the cores among them, and no comment waits behind a batch.
    """

    def __init__(self, threads: int) -> None:
        self._quick, self._long, self._bulk = (Lane(name, threads) for name in _CAPACITY_PER_THREAD)

    async def score(self, moderator: Moderator, comments: Sequence[Comment]) -> list[Result]:
        cost = cost_of(comments)
        lane = self._long if len(comments) == 1 else self._bulk
        if cost <= _LONGEST_QUICK_REQUEST and len(comments) <= 8:
            lane = self._quick
        with lane.admitted(cost):
            return await lane.score(moderator, comments)
