"""Routes that put modules into the store."""

from typing import Annotated

from fastapi import APIRouter, Path, Request
from fastapi.concurrency import run_in_threadpool

from wavemill.api.context import Store
from wavemill.api.messages import Digests, Upload
from wavemill.digests import DIGEST_PATTERN, digest_of
from wavemill.errors import RequestError
from wavemill.store import blobs

BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

router = APIRouter(prefix="/modules", tags=["modules"])


@router.post("/missing")
def find_missing_modules(body: Digests, database: Store) -> Digests:
    """Of these digests, the ones that need uploading."""
    return Digests(digests=blobs.missing_modules(database, body.digests))


@router.post("")
def upload_modules(body: Upload, database: Store) -> Digests:
    """Store several modules, and return their digests in order. Repeating an upload changes nothing."""
    return Digests(digests=blobs.add_modules(database, body.modules))


@router.put("/{digest}", status_code=204, openapi_extra={"requestBody": {"required": True, "content": BINARY}})
async def upload_module(
    digest: Annotated[str, Path(pattern=DIGEST_PATTERN)], request: Request, database: Store
) -> None:
    """Store one module, sent as it is."""
    await run_in_threadpool(_add_checked, database, digest, await request.body())


def _add_checked(database: Store, digest: str, data: bytes) -> None:
    if (actual := digest_of(data)) != digest:
        raise RequestError(f"the body's SHA-256 digest is {actual}, not {digest}")
    blobs.add_modules(database, [data])
