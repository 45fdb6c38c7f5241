"""A view of the queue, to and from the query string that holds it."""

from dataclasses import asdict, replace
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Query

from comity.store.queue import Queue, Sort, View

Percent = Annotated[int, Query(ge=0, le=100)]
Word = Annotated[str, Query(max_length=300)]


async def _view(
    queue: Queue = "open",
    sort: Sort | None = None,
    article: Annotated[str, Query(pattern=r"^[0-9]{0,15}$")] = "",
    topic: Word = "",
    verdict: Word = "",
    label: Word = "",
    text: Word = "",
    low: Percent = 0,
    high: Percent = 100,
) -> View:
    sort = sort or ("newest" if queue == "done" else "risk")
    chosen = int(article) if article else None
    return View(queue, sort, chosen, topic, verdict, label, text, min(low, high), max(low, high))


ViewDep = Annotated[View, Depends(_view)]


def query_of(view: View, **changes: Any) -> str:
    defaults = asdict(View()) | {"sort": None}
    chosen = asdict(replace(view, **changes))
    return urlencode({name: value for name, value in chosen.items() if value != defaults[name]})
