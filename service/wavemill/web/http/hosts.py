"""Keep a server that has no tokens to its own machine.

A web page can point its own name at 127.0.0.1, and the browser then lets it read the answers. `Host` gives it away.
"""

import ipaddress
import re

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from wavemill.model.errors import ForbiddenError, WavemillError
from wavemill.store.database import Database
from wavemill.web.http.access import Access
from wavemill.web.http.refusals import refuse

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d*)?")


class HostCheck:
    def __init__(self, app: ASGIApp, access: Access, database: Database) -> None:
        self._app = app
        self._access = access
        self._database = database
        self._is_closed = False
        """Remembered, since a closed server never opens again."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # /healthz tells nothing, and must answer without the database.
        if scope["type"] == "http" and scope["path"] != "/healthz" and not self._is_closed:
            request = Request(scope)
            try:
                await self._check(request)
            except WavemillError as error:
                return await (await refuse(request, error))(scope, receive, send)
        await self._app(scope, receive, send)

    async def _check(self, request: Request) -> None:
        host = request.headers.get("host", "localhost")
        address, _ = request.scope.get("server") or (None, None)
        if _is_local(host, (address, self._access.host_name)):
            return
        if not await run_in_threadpool(self._access.is_closed, self._database):
            raise ForbiddenError(
                f"with no tokens this server answers only as localhost, not as the Host {host[:80]!r}; "
                "run `wavemill token create`, or set WAVEMILL_ADMIN_TOKEN"
            )
        self._is_closed = True


def _is_local(host: str, own_names: tuple[str | None, ...]) -> bool:
    if not (match := _HOST.fullmatch(host.lower())):
        return False
    name = match[1] or match[2]
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name in own_names or name.rpartition(".")[2] == "localhost"
