"""Routes that put modules into the store."""

from typing import Annotated

from fastapi import APIRouter, Path, Request
from fastapi.concurrency import run_in_threadpool

from wavemill.model.digests import DIGEST_PATTERN, digest_of
from wavemill.model.errors import RequestError
from wavemill.model.limits import Limits
from wavemill.model.messages import Digests, Upload
from wavemill.store import uploads
from wavemill.web.http.access import GuardedRoute, Who
from wavemill.web.http.context import Allowance, Store

BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

router = APIRouter(tags=["modules"], route_class=GuardedRoute)


@router.get("/limits")
async def get_limits(limits: Allowance) -> Limits:
    """What this server takes."""
    return limits


@router.post("/modules/missing")
def find_missing_modules(body: Digests, database: Store, caller: Who) -> Digests:
    """Of these digests, the ones that need uploading."""
    return Digests(digests=uploads.missing_modules(database, body.digests, caller))


@router.post("/modules")
def upload_modules(body: Upload, database: Store, caller: Who, limits: Allowance) -> Digests:
    """Store several modules, and return their digests in order. Repeating an upload changes nothing."""
    return Digests(digests=uploads.add_modules(database, body.modules, caller, limits))


@router.put("/modules/{digest}", status_code=204, openapi_extra={"requestBody": {"required": True, "content": BINARY}})
async def upload_module(
    digest: Annotated[str, Path(pattern=DIGEST_PATTERN)],
    request: Request,
    database: Store,
    caller: Who,
    limits: Allowance,
) -> None:
    """Store one module, sent as it is."""
    data = await request.body()
    if (actual := await run_in_threadpool(digest_of, data)) != digest:
        raise RequestError(f"the body's SHA-256 digest is {actual}, not {digest}")
    await run_in_threadpool(uploads.add_modules, database, [data], caller, limits)
