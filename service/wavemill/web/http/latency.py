"""How long this server process takes over each request."""

import time
from collections.abc import Sequence
from http import HTTPMethod

from fastapi.routing import iter_route_contexts
from prometheus_client import CollectorRegistry, Histogram, disable_created_metrics
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.5, 1, 2.5, 5, 15, 60)


def latency_histogram(registry: CollectorRegistry) -> Histogram:
    disable_created_metrics()  # type: ignore[no-untyped-call]
    return Histogram(
        "wavemill_http_request_duration_seconds",
        "Time until this server has sent its whole answer.",
        ("method", "route", "status"),
        buckets=_BUCKETS,
        registry=registry,
    )


class RequestLatency:
    def __init__(self, app: ASGIApp, histogram: Histogram, routes: Sequence[BaseRoute]) -> None:
        self._app = app
        self._histogram = histogram
        # A route's own path lacks its router's prefix. Middleware is made on first use, so every route is there by now.
        self._templates = {id(context.original_route): context.path for context in iter_route_contexts(routes)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        status = 500

        async def send_and_note_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            await send(message)

        try:
            await self._app(scope, receive, send_and_note_status)
        finally:
            # Clients choose the method and the path, so neither is a label as it stands.
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            route = self._templates.get(id(scope.get("route")), "other")
            self._histogram.labels(method, route, status).observe(time.perf_counter() - started)
