"""The dashboard and the log."""

import tempfile
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from comity.review.pages import page_router, render
from comity.review.visitors import LoggedIn
from comity.server.services import ServicesDep
from comity.store.exporting import export_log
from comity.store.log import latest_events
from comity.store.statistics import statistics

router = page_router()
_LOG_ENTRIES = 200


@router.get("/dashboard")
def dashboard(request: Request, services: ServicesDep, _: LoggedIn) -> Response:
    return render(request, "dashboard", figures=statistics(services.database))


@router.get("/log")
def log(request: Request, services: ServicesDep, _: LoggedIn) -> Response:
    return render(request, "log", events=latest_events(services.database, _LOG_ENTRIES))


@router.get("/log.csv")
def download_log(services: ServicesDep, _: LoggedIn) -> Response:
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name) / "comity-log.csv"
    export_log(services.database, path)
    return FileResponse(path, filename=path.name, background=BackgroundTask(folder.cleanup))
