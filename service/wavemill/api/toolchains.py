"""Routes that register and read toolchains."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from wavemill.api.access import Allowed, Credentials
from wavemill.api.context import Store
from wavemill.api.modules import BINARY
from wavemill.api.runs import DEFAULT_LIMIT, Cursor, Limit
from wavemill.records import Page, RegisteredToolchain
from wavemill.store import registry

router = APIRouter(prefix="/toolchains", tags=["toolchains"])


@router.post("", status_code=201, openapi_extra={"requestBody": {"required": True, "content": BINARY}})
async def register_toolchain(
    request: Request,
    database: Store,
    access: Allowed,
    credentials: Credentials,
    name: Annotated[str, Query(description="What to call it in lists and messages.")] = "toolchain",
    flag: Annotated[list[str] | None, Query(description="A flag for spirv-opt. Can be repeated.")] = None,
) -> RegisteredToolchain:
    """Store a wavec wheel, or a zip archive with `bin/spirv-opt`. Workers run it, so this needs the admin token."""
    access.require_toolchains()
    access.require_admin(credentials)
    return await run_in_threadpool(registry.register_toolchain, database, await request.body(), name, flag or [])


@router.get("")
def list_toolchains(database: Store, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT) -> Page[RegisteredToolchain]:
    """Registered toolchains, oldest first."""
    return registry.list_toolchains(database, cursor=cursor, limit=limit)


@router.get("/{toolchain_id}")
def get_toolchain(toolchain_id: str, database: Store) -> RegisteredToolchain:
    """One toolchain, as in the list."""
    return registry.get_toolchain(database, toolchain_id)


@router.get("/{toolchain_id}/archive", response_class=Response, responses={200: {"content": BINARY}})
def get_toolchain_archive(toolchain_id: str, database: Store) -> Response:
    """The file that was registered."""
    archive = registry.get_archive(database, registry.get_toolchain(database, toolchain_id))
    return Response(archive, media_type="application/octet-stream")
