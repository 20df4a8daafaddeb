"""Assemble the application, and turn each kind of failure into its status."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

import wavec
from wavemill.api import comparisons, modules, monitoring, runs, toolchains
from wavemill.api.access import Access
from wavemill.api.body_limit import BodyLimit
from wavemill.api.messages import Problem
from wavemill.dispatch import Dispatcher
from wavemill.errors import ForbiddenError, NotFoundError, RequestError, TooLargeError, WavemillError
from wavemill.store.database import Database
from wavemill.text import storable

_FAULTS_SHOWN = 5
_STATUSES = ((ForbiddenError, 403), (NotFoundError, 404), (TooLargeError, 413), (RequestError, 422))

log = logging.getLogger(__name__)


def create_app(database: Database, dispatcher: Dispatcher, access: Access | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        dispatcher.start()
        try:
            yield
        finally:
            dispatcher.stop()
            database.close()

    app = FastAPI(
        title="Wavemill",
        version=wavec.__version__,
        lifespan=lifespan,
        # FastAPI's documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.database = database
    app.state.dispatcher = dispatcher
    app.state.access = access or Access()
    api = APIRouter(
        prefix="/api/v1", responses={status: {"model": Problem} for status in (400, 403, 404, 413, 422, 503)}
    )
    api.include_router(modules.router)
    api.include_router(runs.router)
    api.include_router(toolchains.router)
    api.include_router(comparisons.router)
    app.include_router(api)
    app.include_router(monitoring.router)
    app.add_middleware(BodyLimit)
    app.exception_handler(WavemillError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_malformed)
    return app


async def _refuse(request: Request, error: WavemillError) -> JSONResponse:
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)
    if status == 503:
        log.warning("%s", error)
    return JSONResponse({"detail": storable(str(error))}, status)


async def _refuse_malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer echoes the input, which may be huge or not encodable."""
    if isinstance(error.body, bytes):
        return JSONResponse({"detail": "the body must be JSON, sent with Content-Type: application/json"}, 422)
    faults = (f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg']}" for fault in error.errors()[:_FAULTS_SHOWN])
    return JSONResponse({"detail": storable("; ".join(faults))}, 422)
