"""Google's batch format: whole HTTP requests, and then responses, as MIME parts."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from email.message import Message
from email.parser import BytesHeaderParser
from http import HTTPStatus

from starlette.responses import Response

from comity.server.errors import ApiError
from comity.server.fields import MAX_BATCH

_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_LINE_BREAK = re.compile(r"[\r\n]+")


@dataclass(frozen=True)
class Part:
    content_id: str
    method: str
    target: str
    headers: dict[str, str]
    body: bytes


def read_parts(content_type: str, body: bytes) -> list[Part]:
    """Parts are split here, since the mail parser would also unpack any depth of nested ones."""
    outer = Message()
    outer["content-type"] = content_type
    boundary = outer.get_boundary("").encode(errors="replace")
    if outer.get_content_type() != "multipart/mixed" or not boundary:
        raise ApiError(400, "A batch must be multipart/mixed, with a boundary.")
    *chunks, rest = (b"\n" + body).split(b"\n--" + boundary, MAX_BATCH + 1)[1:] or [b""]
    if not chunks or not rest.startswith(b"--"):
        raise ApiError(
            400, f"A batch must have from 1 to {MAX_BATCH} parts and a closing boundary."
        )
    return [_part(chunk) for chunk in chunks]


def _head_and_body(message: bytes) -> tuple[bytes, dict[str, str], bytes]:
    head, *body = _BLANK_LINE.split(message, 1)
    first_line, _, fields = head.partition(b"\n")
    headers = BytesHeaderParser().parsebytes(fields).raw_items()
    unfolded = {name.lower(): _LINE_BREAK.sub("", str(value)).strip() for name, value in headers}
    return first_line, unfolded, b"".join(body)


def _part(chunk: bytes) -> Part:
    _, mime_headers, request = _head_and_body(chunk)
    request_line, headers, body = _head_and_body(request)
    method, target, *_ = [*request_line.decode("latin-1").split(), "", ""]
    return Part(mime_headers.get("content-id", ""), method, target, headers, body)


def batch_response(answers: Iterable[tuple[Part, Response]]) -> Response:
    boundary = f"batch_{secrets.token_hex(16)}"
    chunks: list[bytes] = []
    for part, response in answers:
        name = (
            f"Content-ID: <response-{part.content_id.strip('<>')}>\r\n" if part.content_id else ""
        )
        status = HTTPStatus(response.status_code)
        head = (
            f"--{boundary}\r\nContent-Type: application/http\r\n{name}\r\n"
            f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: application/json; "
            "charset=UTF-8\r\n\r\n"
        )
        chunks += head.encode(errors="replace"), bytes(response.body), b"\r\n"
    content = b"".join(chunks) + f"--{boundary}--\r\n".encode()
    return Response(content, media_type=f"multipart/mixed; boundary={boundary}")
