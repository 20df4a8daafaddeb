"""Turn each kind of failure into its status."""

import logging

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from wavemill.errors import (
    ForbiddenError,
    NotFoundError,
    QueueFullError,
    RequestError,
    TooLargeError,
    UnauthorizedError,
    WavemillError,
)
from wavemill.text import storable

_FAULTS_SHOWN = 5
_STATUSES = (
    (UnauthorizedError, 401),
    (ForbiddenError, 403),
    (NotFoundError, 404),
    (TooLargeError, 413),
    (RequestError, 422),
    (QueueFullError, 429),
)
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "30"}, 503: {"Retry-After": "1"}}

log = logging.getLogger(__name__)


def status_of(error: WavemillError) -> int:
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)


async def refuse(request: Request, error: WavemillError) -> JSONResponse:
    status = status_of(error)
    if status == 503:
        log.warning("%s", error)
    return JSONResponse({"detail": storable(str(error))}, status, _HEADERS.get(status))


async def refuse_malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer echoes the input, which may be huge or not encodable."""
    if isinstance(error.body, bytes):
        return JSONResponse({"detail": "the body must be JSON, sent with Content-Type: application/json"}, 422)
    faults = (f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg']}" for fault in error.errors()[:_FAULTS_SHOWN])
    return JSONResponse({"detail": storable("; ".join(faults))}, 422)
