"""Chores that repeat for as long as the server runs."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from comity.errors import StoreUnavailableError

# What to do, and the seconds to rest after it. A chore that returns True runs again at once.
Chore = tuple[Callable[[], object], float]

logger = logging.getLogger("comity")


@contextmanager
def running(chores: Sequence[Chore]) -> Iterator[None]:
    stop = threading.Event()

    def repeat(chore: Callable[[], object], rest: float) -> None:
        was_down = False
        while not stop.is_set():
            try:
                has_more, was_down = chore() is True, False
            except Exception as error:
                if not was_down:
                    cause = (
                        error if isinstance(error, StoreUnavailableError) else type(error).__name__
                    )
                    logger.warning("A background task failed and will be tried again: %s", cause)
                has_more, was_down = False, True
            stop.wait(0 if has_more else rest)

    threads = [threading.Thread(target=repeat, args=chore, daemon=True) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(timeout=6)
