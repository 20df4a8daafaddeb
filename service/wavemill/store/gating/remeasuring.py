"""Hidden runs, which give a stored run the figures of today's workers. Each is a copy of that run's rows."""

from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from wavemill.inputs.sources.front_end import choice_for
from wavemill.model.errors import NotFoundError
from wavemill.model.figures import Makers
from wavemill.model.gpus import MODEL
from wavemill.model.runs import Run
from wavemill.store.database import Database
from wavemill.store.queue.abilities import Assignment
from wavemill.store.queue.driving import CONSTANTS_BY_ID, queue_figures
from wavemill.store.queue.restarting import restart_run
from wavemill.store.queue.submission import add_pipelines, note_new_jobs
from wavemill.store.tables import driver_results, job_figures, jobs, pipelines, results, runs
from wavemill.store.tables.sources import job_sources, run_inputs, source_blobs, sources

Start = Literal["sources", "inputs", "model", "drivers"]
"""The first step that is done again. The last two take the stored outputs, so a change of optimiser stays visible."""

_KEPT = (
    "project_id",
    "commit",
    "env",
    "targets",
    "target_definitions",
    "total",
    "driver_toolchain",
    "front_end_toolchain",
)
_REUSED = 10


def read_makers(database: Database, run: Run) -> Makers:
    used = sa.select(job_sources.c.front_end, *(sources.c.unit[key].as_string() for key in ("language", "front_end")))
    used = used.join(
        sources, (sources.c.run_id == job_sources.c.run_id) & (sources.c.job_id == job_sources.c.source_id)
    )
    used = used.where(job_sources.c.run_id == run.id, job_sources.c.front_end.is_not(None)).distinct()
    unrepeatable = sa.select(job_figures.c.job_id).join(driver_results).where(~driver_results.c.repeatable)
    faults = unrepeatable.where(job_figures.c.run_id == run.id).exists()
    with database.read() as connection:
        drivers, had_faults = connection.execute(sa.select(runs.c.drivers, faults).where(runs.c.id == run.id)).one()
        front_ends = {choice_for(*asked) or "": version for version, *asked in connection.execute(used)}
    return Makers(drivers or {}, run.compiler_build, front_ends, had_faults)


def is_of_earlier_release(database: Database, run: Run) -> bool:
    """Of one that had no drivers, and whose wavec no worker can run."""
    with database.read() as connection:
        return connection.scalar(sa.select(runs.c.drivers).where(runs.c.id == run.id)) is None


def finished_remeasurements(database: Database, run: Run) -> list[int]:
    """The newest few."""
    query = sa.select(runs.c.id).where(runs.c.remeasures == run.id, runs.c.state == "finished")
    with database.read() as connection:
        return [*connection.scalars(query.order_by(runs.c.id.desc()).limit(_REUSED))]


def remeasure(database: Database, run: Run, head: Run, start: Start, assignment: Assignment, owner: str | None) -> int:
    """Queue a hidden run of `run`, which has a job that compiled, for the head's GPUs."""
    gpus = head.gpus or [MODEL]
    columns: dict[str, Any] = {"remeasures": run.id, "gpus": gpus, "state": "running", "created_at": datetime.now(UTC)}
    columns |= dict.fromkeys(("verify", "profile_memory", "remarks"), False)
    columns |= dict.fromkeys(("ok", "failed", "compiled", "cached"), 0)
    compiles = start in ("sources", "inputs")
    columns |= {"toolchain": run.toolchain, "passes": run.passes} if compiles else {"passes": []}
    if start == "drivers":
        columns |= {"ok": run.counts.ok, "failed": run.counts.failed, "cached": run.counts.total}
        columns |= {"compiler_build": run.compiler_build, "drivers": assignment.drivers_for(gpus, run.driver_toolchain)}
    with database.write_references() as connection:
        kept = connection.execute(sa.select(*runs.c[_KEPT]).where(runs.c.id == run.id, runs.c.pruned_at.is_(None)))
        if (row := kept.first()) is None:
            raise NotFoundError(f"run {run.id} was pruned while it was being compared")
        copy: int = connection.execute(
            runs.insert().values(**row._mapping, **columns).returning(runs.c.id)
        ).scalar_one()
        _copy(connection, jobs, run.id, copy, **({} if compiles else _outputs_as_inputs()))
        for table in (sources, source_blobs, job_sources, run_inputs) if start == "sources" else ():
            _copy(connection, table, run.id, copy)
        _copy(connection, pipelines, run.id, copy)
        _lend_pipelines(connection, head.id, copy)
        if start == "drivers":
            queue_figures(connection, copy, assignment.build, owner)
        else:
            restart_run(connection, copy, assignment, owner)
    note_new_jobs(database, run.counts.total)
    return copy


def _copy(connection: sa.Connection, table: sa.Table, run_id: int, copy: int, **changes: Any) -> None:
    columns = {**table.c, "run_id": sa.literal(copy, sa.BigInteger), **changes}
    rows = sa.select(*columns.values()).where(table.c.run_id == run_id)
    connection.execute(table.insert().from_select(list(columns), rows))


def _outputs_as_inputs() -> dict[str, Any]:
    """A job that failed has no input then, and so keeps its failure."""

    def of_result(column: sa.ColumnElement[Any]) -> Any:
        return sa.select(column).where(results.c.key == jobs.c.result_key, jobs.c.status == "ok").scalar_subquery()

    inputs = {"input_digest": of_result(results.c.output_digest), "input_bytes": of_result(results.c.output_bytes)}
    return {
        **inputs,
        "input_format": sa.literal("spv"),
        "passes": sa.null(),
        "pipeline_constants": of_result(CONSTANTS_BY_ID),
    }


def _lend_pipelines(connection: sa.Connection, head_id: int, copy: int) -> None:
    """A run that was stored without its archives' pipelines gets the head's, where it has their modules."""
    own = sa.select(pipelines.c.name).where(pipelines.c.run_id == copy).correlate(None)
    lent = sa.select(pipelines).where(pipelines.c.run_id == head_id, pipelines.c.name.not_in(own))
    if rows := connection.execute(lent).all():
        ids = dict(connection.execute(sa.select(jobs.c.name, jobs.c.id).where(jobs.c.run_id == copy)).all())
        whole = (row for row in rows if ids.keys() >= set(row.modules))
        add_pipelines(
            connection, ({**row._mapping, "run_id": copy, "first_job_id": ids[row.modules[0]]} for row in whole)
        )
