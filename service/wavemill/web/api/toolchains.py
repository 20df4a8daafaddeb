"""Routes that register, read and remove toolchains."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from wavemill.model.paging import Page
from wavemill.model.runs import RegisteredToolchain, Trial
from wavemill.operations import toolchains
from wavemill.store import registered_toolchains
from wavemill.web.api.modules import BINARY
from wavemill.web.api.runs import DEFAULT_LIMIT, Cursor, Limit
from wavemill.web.http.access import Allowed, GuardedRoute, Who
from wavemill.web.http.context import Store

router = APIRouter(prefix="/toolchains", tags=["toolchains"], route_class=GuardedRoute)


@router.post("", status_code=201, openapi_extra={"requestBody": {"required": True, "content": BINARY}})
async def register_toolchain(
    request: Request,
    database: Store,
    access: Allowed,
    caller: Who,
    name: Annotated[str, Query(description="What to call it in lists and messages.")] = "toolchain",
    flag: Annotated[
        list[str] | None, Query(description="A word of a command, or a flag for spirv-opt. Can be repeated.")
    ] = None,
    version: Annotated[str | None, Query(description="What its `--version` says.")] = None,
    takes_source: Annotated[bool, Query(description="Whether a command compiles source, and not SPIR-V.")] = False,
) -> RegisteredToolchain:
    """Store a wavec wheel, or a zip archive of a program or library. Workers run it, so this needs an admin token."""
    access.require_toolchains()
    toolchains.require_registrar(caller)
    trial = Trial(version=version, takes_source=takes_source)
    return await run_in_threadpool(
        toolchains.register_toolchain, database, await request.body(), name, flag or [], trial
    )


@router.get("")
def list_toolchains(database: Store, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT) -> Page[RegisteredToolchain]:
    """Registered toolchains, oldest first."""
    return registered_toolchains.list_toolchains(database, cursor=cursor, limit=limit)


@router.get("/{toolchain_id}")
def get_toolchain(toolchain_id: str, database: Store) -> RegisteredToolchain:
    """One toolchain, as in the list."""
    return registered_toolchains.get_toolchain(database, toolchain_id)


@router.delete("/{toolchain_id}", status_code=204)
def remove_toolchain(toolchain_id: str, database: Store, caller: Who) -> None:
    """Remove one that no run or comparison is using now. Finished runs that name it stay. This needs an admin token."""
    toolchains.require_registrar(caller)
    registered_toolchains.remove_toolchain(database, toolchain_id)


@router.get("/{toolchain_id}/archive", response_class=Response, responses={200: {"content": BINARY}})
def get_toolchain_archive(toolchain_id: str, database: Store) -> Response:
    """The file that was registered."""
    archive = registered_toolchains.get_archive(database, registered_toolchains.get_toolchain(database, toolchain_id))
    return Response(archive, media_type="application/octet-stream")
