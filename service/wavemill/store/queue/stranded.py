"""The two ways out for chunks that no worker can do: their run starts again, or gives them up."""

import sqlalchemy as sa

from wavemill.model.text import storable
from wavemill.store.database import Database
from wavemill.store.queue.abilities import (
    BUILD,
    Abilities,
    Assignment,
    as_text,
    version_in,
)
from wavemill.store.queue.restarting import restart_run
from wavemill.store.queue.settling import add_to_counts, lock_run
from wavemill.store.queue.translating import count_translated
from wavemill.store.tables import chunks, jobs, refusals, runs
from wavemill.store.tables.sources import sources


def read_plight(database: Database, run_id: int) -> tuple[bool, str | None, set[str]]:
    """Whether the run needs a front end, its toolchain, and the workers that have refused any of its chunks."""
    is_text = sources.c.unit["language"].as_string().in_(("glsl", "hlsl"))
    query = sa.select(sa.exists().where(sources.c.run_id == run_id, is_text), runs.c.toolchain)
    with database.read() as connection:
        has_sources, toolchain = connection.execute(query.where(runs.c.id == run_id)).one()
        failed = set(connection.scalars(sa.select(refusals.c.worker).where(refusals.c.run_id == run_id)))
    return has_sources, toolchain, failed


def reassign(database: Database, run_id: int, needs: Abilities, assignment: Assignment) -> bool:
    """False if no chunk has these needs any more."""
    with database.write() as connection:
        lock_run(connection, run_id)
        if is_stranded := bool(connection.scalar(sa.select(sa.exists().where(_like(run_id, needs))))):
            restart_run(connection, run_id, assignment)
    return is_stranded


def give_up(database: Database, run_id: int, needs: Abilities, cause: str) -> None:
    """Cancel the run's jobs that have these needs. The others go on, and the run then ends as cancelled."""
    with database.write() as connection:
        lock_run(connection, run_id)
        numbers = sa.select(chunks.c.number).where(_like(run_id, needs))
        cancel = jobs.update().where(jobs.c.run_id == run_id, jobs.c.chunk_number.in_(numbers))
        digests = connection.scalars(
            cancel.values(status="cancelled", chunk_number=None).returning(jobs.c.input_digest)
        ).all()
        if not digests:
            return
        owner = connection.scalars(chunks.delete().where(_like(run_id, needs)).returning(chunks.c.owner)).all()[0]
        error = sa.func.coalesce(runs.c.error, storable(cause))
        connection.execute(runs.update().where(runs.c.id == run_id).values(error=error))
        if untranslated := digests.count(None):
            count_translated(connection, run_id, untranslated, version_in(needs, BUILD), owner)
        add_to_counts(connection, run_id, ok=0, failed=0, compiled=0)


def _like(run_id: int, needs: Abilities) -> sa.ColumnElement[bool]:
    return (chunks.c.run_id == run_id) & (chunks.c.needs == as_text(needs)) & (chunks.c.kind != "measure")
