"""The route that makes a run of one archive, so that `curl` is client enough."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from tempfile import NamedTemporaryFile
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from wavemill.dispatch import Dispatcher
from wavemill.inputs.containers import suffix_for
from wavemill.inputs.discovery import find_in_archive
from wavemill.inputs.environments import Environments
from wavemill.inputs.selection import SourceOptions, parse_defines
from wavemill.inputs.upload import files_of_request, upload_files
from wavemill.model.callers import Caller
from wavemill.model.compile_options import options_of, pass_list
from wavemill.model.errors import RequestError
from wavemill.model.gpus import gpu_list
from wavemill.model.limits import Limits
from wavemill.model.options import canonical_targets
from wavemill.model.requests import RunRequest
from wavemill.model.runs import DEFAULT_COMMIT, DEFAULT_PROJECT, Run
from wavemill.model.text import check_label
from wavemill.operations.submit.admission import Idempotency, Terms, earlier_run
from wavemill.operations.submit.start import start_run
from wavemill.store import uploads
from wavemill.store.database import Database
from wavemill.store.reads import queries
from wavemill.web.api.modules import BINARY
from wavemill.web.http.access import Allowed, GuardedRoute, Who
from wavemill.web.http.context import Allowance, IdempotencyKey, Store, Workers

router = APIRouter(tags=["runs"], route_class=GuardedRoute)


class ArchiveOptions(BaseModel):
    """As on the command line. `include` has folders of the archive, and `define` has `NAME` or `NAME=VALUE`."""

    model_config = ConfigDict(extra="forbid")

    project: str = DEFAULT_PROJECT
    commit: str = DEFAULT_COMMIT
    branch: str | None = None
    ancestor: list[str] = []
    toolchain: str | None = None
    env: str | None = None
    target: list[str] = []
    # Digests of the options are stored, so newer ones are kept out of their text.
    gpu: list[str] = Field([], repr=False)
    listings: bool = Field(False, repr=False)
    debug_info: bool = Field(False, repr=False)
    warnings_as_errors: bool = Field(False, repr=False)
    passes: str | None = None
    verify: bool = True
    profile_memory: bool = False
    remarks: bool = False
    include: list[str] = []
    define: list[str] = []
    stage: str | None = None
    entry_point: str | None = None


@dataclass(frozen=True)
class _Uploads:
    database: Database
    caller: Caller
    limits: Limits

    def missing_modules(self, digests: Sequence[str]) -> list[str]:
        return uploads.missing_modules(self.database, digests, self.caller)

    def add_modules(self, modules: Sequence[bytes]) -> None:
        uploads.add_modules(self.database, modules, self.caller, self.limits)


@router.post("/archives", status_code=201, openapi_extra={"requestBody": {"required": True, "content": BINARY}})
async def submit_archive(
    request: Request,
    options: Annotated[ArchiveOptions, Query()],
    database: Store,
    workers: Workers,
    access: Allowed,
    caller: Who,
    limits: Allowance,
    idempotency_key: IdempotencyKey = None,
) -> Run:
    """Start a run of all that a zip, a tar or a Fossilize database holds. The body is the file, of any content type."""
    caller.require_project(options.project)
    check_label("project", options.project)
    if options.toolchain is not None:
        access.require_toolchains()
    digest = hashlib.sha256(ascii(options).encode())
    if any(newer := (options.gpu, options.listings, options.debug_info, options.warnings_as_errors)):
        digest.update(ascii(newer).encode())
    with NamedTemporaryFile(prefix="wavemill-") as archive:
        async for piece in request.stream():
            archive.write(piece)
            digest.update(piece)
        archive.seek(0)
        if suffix_for(archive.read(512)) is None:
            raise RequestError("the body is no zip, tar or Fossilize database; with curl, use --data-binary @FILE")
        terms = Terms(caller=caller, limits=limits, idempotency=Idempotency.of(idempotency_key, digest.digest()))
        async with request.app.state.large_request_turn:  # Even a small one may fill much disk and memory.
            return await run_in_threadpool(_start, archive.name, options, database, workers, terms)


def _start(path: str, options: ArchiveOptions, database: Database, workers: Dispatcher, terms: Terms) -> Run:
    with database.read() as connection:
        run_id = earlier_run(connection, options.project, terms.idempotency)
    if run_id:
        return queries.get_run(database, run_id)
    environments = Environments(options.env, (), ())
    target_count = len(canonical_targets(options.target)) or 1
    source_options = SourceOptions(
        defines=parse_defines(options.define),
        stage=options.stage,
        entry_point=options.entry_point,
        debug_info=options.debug_info,
        warnings_as_errors=options.warnings_as_errors,
    )
    with closing(find_in_archive(path, options.include, source_options, terms.limits)) as inputs:
        terms.limits.check_run_size(len(inputs.files) + len(inputs.sources), target_count)
        store = _Uploads(database, terms.caller, replace(terms.limits, request_mib=terms.limits.module_mib))
        uploaded = upload_files(store, inputs, environments, lambda count: None)
    request = RunRequest(
        **files_of_request(inputs, uploaded),
        project=options.project,
        commit=options.commit,
        branch=options.branch,
        ancestors=options.ancestor,
        targets=[*options.target],
        gpus=gpu_list(options.gpu),
        listings=options.listings,
        **vars(options_of(options, env=environments.run_env, passes=pass_list(options.passes), trial=False)),
    )
    return start_run(database, request, workers, terms)
