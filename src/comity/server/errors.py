"""One kind of error, written the way each protocol's clients expect it."""

from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from comity.errors import ConflictError, InputError, NotFoundError, StoreUnavailableError

_GOOGLE_STATUS = {
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}


class ApiError(Exception):
    """`detail` is for Google's clients, `code` for the others."""

    def __init__(
        self,
        status: int,
        message: str,
        code: str = "invalid_request",
        detail: dict[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.message, self.code, self.detail = status, message, code, detail
        self.headers = dict(headers or {}) | ({"Retry-After": "1"} if status in (429, 503) else {})


def is_google(path: str) -> bool:
    return path.startswith(("/v1alpha1/", "/$discovery/", "/batch"))


def perspective_error(message: str, kind: str = "INVALID_REQUEST", **more: Any) -> ApiError:
    detail = {
        "@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
        "errorType": kind,
    }
    return ApiError(400, message, detail=detail | more)


def error_info(reason: str) -> dict[str, Any]:
    return {
        "@type": "type.googleapis.com/google.rpc.ErrorInfo",
        "reason": reason,
        "domain": "googleapis.com",
    }


def as_api_error(error: Exception, path: str) -> ApiError:
    """Raises `error` again if it is none that we expect."""
    match error:
        case ApiError():
            return error
        case RequestValidationError() | ValidationError():
            first = error.errors()[0]  # its `input` would echo the comment
            message = f"{'.'.join(str(part)[:60] for part in first['loc'])}: {first['msg']}"
            if is_google(path):
                return perspective_error(f"Invalid JSON payload received. {message}")
            return ApiError(400 if path == "/v1/moderations" else 422, message)
        case HTTPException():
            code = "not_found" if error.status_code == 404 else "invalid_request"
            return ApiError(error.status_code, error.detail, code, headers=error.headers)
        case StoreUnavailableError():
            return ApiError(503, "The database is unavailable: try again.", "unavailable")
        case NotFoundError():
            return ApiError(404, str(error), "not_found")
        case ConflictError():
            return ApiError(409, str(error), "conflict")
        case InputError():
            return ApiError(400, str(error))
    raise error


def error_response(error: ApiError, path: str) -> JSONResponse:
    body: dict[str, Any] = {"message": error.message.encode(errors="replace").decode()}
    if is_google(path):
        body = {
            "code": error.status,
            **body,
            "status": _GOOGLE_STATUS.get(error.status, "INVALID_ARGUMENT"),
        }
        body |= {"details": [error.detail]} if error.detail else {}
    else:
        kind = "server_error" if error.status >= 500 else "invalid_request_error"
        body |= {"type": kind, "param": None, "code": error.code}
    return JSONResponse({"error": body}, error.status, error.headers)
