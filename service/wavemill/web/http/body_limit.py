"""Refuse a request body past the limit before it is all in memory, and a query that has too many parameters."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wavemill.model.limits import Limits
from wavemill.web.http.refusals import refusal

_MAX_PARAMETERS = 2000
"""Each unknown one becomes a fault, which takes hundreds of times the room of its text."""


class BodyLimit:
    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app = app
        self._limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if scope["query_string"].count(b"&") >= _MAX_PARAMETERS:
            answer = refusal(413, f"the query has more parameters than the limit of {_MAX_PARAMETERS:,}")
            return await answer(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if max(declared, received) <= self._limits.request_bytes:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= self._limits.request_bytes:
                    return message
            limit = f"{self._limits.request_mib} MiB (WAVEMILL_MAX_REQUEST_MIB)"
            raise HTTPException(413, f"the request is past the limit of {limit}")

        await self._app(scope, receive_within_limit, send)
