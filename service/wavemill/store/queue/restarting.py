"""Start a run again under another assignment, so that two builds never mix in it."""

import sqlalchemy as sa

from wavemill.store.counters import DISCARDED, add_counts
from wavemill.store.queue.abilities import Assignment
from wavemill.store.queue.chunking import assign_source_chunks
from wavemill.store.queue.settling import own_build
from wavemill.store.queue.source_jobs import enqueue_sources
from wavemill.store.queue.translating import queue_compiles, read_recipes
from wavemill.store.tables import chunks, job_figures, jobs, runs
from wavemill.store.tables.sources import job_sources, run_inputs


def restart_run(connection: sa.Connection, run_id: int, assignment: Assignment, owner: str | None = None) -> None:
    """The run must be locked. Only files that the client rejected keep their result; the cache has the others'."""
    run = connection.execute(sa.select(runs).where(runs.c.id == run_id)).one()
    connection.execute(chunks.delete().where(chunks.c.run_id == run_id, chunks.c.comparison_id.is_(None)))
    connection.execute(job_figures.delete().where(job_figures.c.run_id == run_id))
    pending = (
        jobs.update()
        .where(jobs.c.run_id == run_id)
        .values(status="pending", result_key=None, cached=False, chunk_number=None)
    )
    connection.execute(pending.where(jobs.c.input_digest.is_not(None)))
    if recipes := read_recipes(connection, run_id):
        chunk_of = assign_source_chunks(recipes, assignment.slots)
        untranslated = pending.where(jobs.c.id == sa.bindparam("job_id")).values(
            input_digest=None, input_bytes=None, input_format=None, chunk_number=sa.bindparam("number")
        )
        connection.execute(untranslated, [{"job_id": job_id, "number": number} for job_id, number in chunk_of.items()])
        forgotten = job_sources.update().values(translation_key=None, front_end=None, ran_front_end=False)
        connection.execute(forgotten.where(job_sources.c.run_id == run_id))
        counted = run_inputs.update().values(untranslated=len(recipes), slots=assignment.slots)
        connection.execute(counted.where(run_inputs.c.run_id == run_id))
        enqueue_sources(connection, run_id, recipes, chunk_of, assignment, owner=owner)
    else:
        queue_compiles(connection, run_id, assignment.slots, assignment.build, owner=owner)
    rejected = connection.scalar(sa.select(sa.func.count()).where(jobs.c.run_id == run_id, jobs.c.status == "failed"))
    counts = {"ok": 0, "failed": rejected, "compiled": 0, "cached": 0}
    build = own_build(assignment.build, run.toolchain)
    drivers = assignment.drivers_for(run.gpus or (), run.driver_toolchain)
    this_run = runs.update().where(runs.c.id == run_id)
    connection.execute(this_run.values(compiler_build=build, drivers=drivers, error=None, **counts))
    add_counts(connection, {(DISCARDED, name): getattr(run, name) - kept for name, kept in counts.items()})
