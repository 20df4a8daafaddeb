"""The rows of a new run, and what its project has already."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from wavemill.model.compile_options import options_of
from wavemill.model.options import canonical_env
from wavemill.model.requests import RunRequest
from wavemill.model.runs import Counts, TargetDefinition
from wavemill.store.database import Database, in_batches, insert_many, insert_new, upsert
from wavemill.store.tables import buffer_blobs, jobs, pipelines, projects, runs

_JOBS_THAT_CHANGE_PLANS = 20_000


def run_with_key(connection: sa.Connection, project: str, idempotency_key: str) -> sa.Row[int, str] | None:
    """Its `id` and `request_digest`."""
    query = sa.select(runs.c.id, runs.c.request_digest).join_from(runs, projects)
    return connection.execute(
        query.where(projects.c.name == project, runs.c.idempotency_key == idempotency_key)
    ).first()


def queued_jobs(connection: sa.Connection, project: str, *, beside: int | None) -> int:
    """`beside` a run that this transaction has added, it also locks out the project's other submissions."""
    of_project = projects.c.name == project
    if beside:
        connection.execute(sa.select(projects.c.id).where(of_project).with_for_update(key_share=True))
    pending = sa.select(sa.func.sum(runs.c.total - runs.c.ok - runs.c.failed)).join_from(runs, projects)
    return connection.scalar(pending.where(of_project, runs.c.state == "running", runs.c.id != beside)) or 0


def add_run(
    connection: sa.Connection,
    request: RunRequest,
    definitions: Mapping[str, TargetDefinition | None],
    build: str | None,
    counts: Counts,
    idempotency: tuple[str, str] | None,
    **columns: Any,
) -> int | None:
    """`idempotency` is a key and the request's digest. None if that key is taken."""
    insert_new(connection, projects, {request.project: {"name": request.project}})
    now = datetime.now(UTC)
    key, request_digest = idempotency or (None, None)
    statement = upsert(connection, runs).values(
        project_id=sa.select(projects.c.id).where(projects.c.name == request.project).scalar_subquery(),
        commit=request.commit,
        branch=request.branch,
        ancestors=request.ancestors,
        baseline_branches=request.baseline_branches or None,
        edits=request.edits,
        compiler_build=build,
        targets=list(definitions),
        target_definitions={name: table for name, table in definitions.items() if table},
        **vars(options_of(request, env=canonical_env(request.env))),
        gpus=request.gpus or None,
        listings=request.listings,
        **columns,
        state="running",
        **vars(counts),
        created_at=now,
        idempotency_key=key,
        request_digest=request_digest,
    )
    run_id: int | None = connection.scalar(statement.on_conflict_do_nothing().returning(runs.c.id))
    return run_id


def add_jobs(connection: sa.Connection, rows: Iterable[Mapping[str, Any]]) -> None:
    insert_many(connection, jobs, rows)


def add_buffers(connection: sa.Connection, rows: Iterable[Mapping[str, Any]]) -> None:
    insert_many(connection, buffer_blobs, rows)


def add_pipelines(connection: sa.Connection, rows: Iterable[Mapping[str, Any]]) -> None:
    for batch in in_batches(rows):
        connection.execute(pipelines.insert(), batch)


def note_new_jobs(database: Database, count: int) -> None:
    if count >= _JOBS_THAT_CHANGE_PLANS:
        database.refresh_statistics(jobs)
