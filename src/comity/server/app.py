"""Puts the routes together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from comity.review import add_review_page
from comity.server import metrics, openai
from comity.server.errors import as_api_error, error_response
from comity.server.guard import Guard
from comity.server.native import routes as native
from comity.server.perspective import routes as perspective
from comity.server.services import Services

_ERROR = {
    "description": "The body's `error.message` names the cause. 429 and 503 come with Retry-After.",
    "content": {"application/json": {"schema": {"type": "object", "required": ["error"]}}},
}


def create_app(services: Services) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="Comity", version=version("comity"), redoc_url=None, redirect_slashes=False
    )
    app.state.services = services
    app.add_middleware(Guard, keys=services.keys)
    for router in (native.router, perspective.router, openai.router):
        app.include_router(router, responses={"4XX": _ERROR, 503: _ERROR})
    add_review_page(app)

    @app.exception_handler(RequestValidationError)
    @app.exception_handler(HTTPException)
    async def refuse(request: Request, error: Exception) -> Response:
        path = request.scope["path"]
        return error_response(as_api_error(error, path), path)

    @app.get("/healthz", include_in_schema=False)
    async def healthz() -> dict[str, str]:
        """The port opens only once the model is warm."""
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    async def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    describe = app.openapi

    def describe_with_key() -> dict[str, Any]:
        """The guard checks keys before any route, so FastAPI cannot know of them."""
        description = describe()
        description["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        return description | {"security": [{"key": []}]}

    app.openapi = describe_with_key  # type: ignore[method-assign]
    return app
