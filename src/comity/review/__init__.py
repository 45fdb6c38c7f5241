"""The review page. All its addresses lie in one folder, so relative links work behind any proxy."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from comity.review import accounts, actions, dashboard, login, models, queue, try_it


def add_review_page(app: FastAPI) -> None:
    for part in (login, queue, actions, try_it, dashboard, models, accounts):
        app.include_router(part.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("comity.review", "static")]))
