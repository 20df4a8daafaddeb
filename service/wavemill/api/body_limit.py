"""Refuse a request body past the limit before it is all in memory."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wavemill.limits import MAX_REQUEST_BYTES, MIB


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            if max(declared, received) <= MAX_REQUEST_BYTES:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= MAX_REQUEST_BYTES:
                    return message
            raise HTTPException(413, f"the request is past the limit of {MAX_REQUEST_BYTES // MIB} MiB")

        await self._app(scope, receive_within_limit, send)
