"""Refuse a body or a query that is too large. Starlette limits the body, but would not say which limit it was."""

from fastapi import FastAPI, Request, Response
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from wavemill.web.http.refusals import refusal

_MAX_PARAMETERS = 2000
"""Each unknown one becomes a fault, which takes hundreds of times the room of its text."""


def add_size_limits(app: FastAPI) -> None:
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=app.state.limits.request_bytes)
    app.add_middleware(_checking_the_head)
    app.add_exception_handler(413, lambda request, _error: _too_large(request))


def _checking_the_head(app: ASGIApp) -> ASGIApp:
    async def check(scope: Scope, receive: Receive, send: Send) -> None:
        answer = app
        if scope["type"] == "http":
            request = Request(scope)
            if scope["query_string"].count(b"&") >= _MAX_PARAMETERS:
                answer = refusal(413, f"the query has more parameters than the limit of {_MAX_PARAMETERS:,}")
            elif int(request.headers.get("content-length", 0)) > request.app.state.limits.request_bytes:
                answer = _too_large(request)  # For a stated length, Starlette calls no handler and sends plain text.
        await answer(scope, receive, send)

    return check


def _too_large(request: Request) -> Response:
    limit = f"{request.app.state.limits.request_mib} MiB (WAVEMILL_MAX_REQUEST_MIB)"
    return refusal(413, f"the request is past the limit of {limit}")
