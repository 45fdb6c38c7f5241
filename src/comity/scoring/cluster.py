"""Scores on a Ray cluster. The driver reads and writes; workers run the same Moderator."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, partial
from itertools import batched
from pathlib import Path
from sys import stderr
from typing import Any

from comity.errors import ComityError, ModelError
from comity.results import Comment, Result
from comity.scoring.file_job import Scorer
from comity.scoring.moderator import Moderator

_COMMENTS_PER_TASK = 200
_TASKS_PER_CORE = 20


@contextmanager
def cluster_scorer(moderator: Moderator, address: str) -> Iterator[Scorer]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
        import ray.data
    except ImportError:
        raise ComityError(
            "--ray needs the 'ray' extra: run pip install '.[ray]' in Comity's folder."
        ) from None
    # A cluster of our own listens on loopback only.
    local: dict[str, Any] = (
        {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
    )
    try:
        with redirect_stdout(stderr):
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    except ConnectionError, ValueError:
        raise ComityError(
            f"No Ray cluster answers at {address}: start one, or use --ray local."
        ) from None
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    policy = moderator.policy
    work = partial(
        _score_task, (moderator.path, moderator.name, policy.review_above, policy.reject_above)
    )

    def score(comments: Iterable[Comment]) -> Iterator[Result]:
        # A round at a time, so that the driver's memory does not grow with the file.
        tasks_per_round = int(ray.cluster_resources().get("CPU", 1)) * _TASKS_PER_CORE
        for batch in batched(batched(comments, _COMMENTS_PER_TASK), tasks_per_round):
            items = [{"comments": ray.cloudpickle.dumps(task)} for task in batch]
            for row in (
                ray.data.from_items(items, override_num_blocks=len(items)).map(work).iter_rows()
            ):
                outcome = ray.cloudpickle.loads(row["results"])
                if isinstance(outcome, ComityError):
                    raise ModelError(f"On a Ray worker: {outcome}")
                yield from outcome

    try:
        yield score
    finally:
        ray.shutdown()


def _score_task(setup: tuple[Any, ...], row: dict[str, bytes]) -> dict[str, bytes]:
    """Comments and results travel as opaque bytes, so that Ray neither converts nor logs them."""
    from ray import cloudpickle

    try:
        results = list(_moderator(*setup).score_many(cloudpickle.loads(row["comments"])))
    except ComityError as error:
        return {"results": cloudpickle.dumps(error)}
    return {"results": cloudpickle.dumps(results)}


@cache
def _moderator(
    path: Path | None, name: str, review_above: float, reject_above: float | None
) -> Moderator:
    moderator = Moderator(path, review_above=review_above, reject_above=reject_above, threads=1)
    if moderator.name != name:
        raise ModelError(
            f"it has the model {moderator.name}, not {name}: install the same everywhere."
        )
    return moderator
