"""What two builds of a front end are timed on."""

from typing import NamedTuple

import sqlalchemy as sa

from wavemill.inputs.sources.recipes import Unit
from wavemill.model.figures import JobKey
from wavemill.store.database import Database
from wavemill.store.queue.translating import read_recipes
from wavemill.store.tables import jobs, results
from wavemill.store.tables.sources import job_sources


class TimedSource(NamedTuple):
    key: JobKey
    seconds: float
    unit: Unit
    defines: dict[str, str]
    env: str | None


def read_timed_sources(database: Database, run_id: int, front_end: str) -> list[TimedSource]:
    """Each different compile that the front end of this name made in the run, from quick to slow."""
    query = (
        sa.select(*jobs.c["id", "name", "target", "env"], results.c.seconds)
        .select_from(job_sources.join(jobs).join(results, results.c.key == job_sources.c.translation_key))
        .where(job_sources.c.run_id == run_id, job_sources.c.front_end.startswith(front_end))
        .where(jobs.c.input_digest.is_not(None))
        .order_by(jobs.c.id)
    )
    found: dict[object, TimedSource] = {}
    with database.read() as connection:
        recipes = read_recipes(connection, run_id)
        for row in connection.execute(query):
            if recipe := recipes.get(row.id):
                source = TimedSource((row.name, row.target), row.seconds, recipe.unit, recipe.defines, row.env)
                found.setdefault((recipe.unit, *source.defines.items()), source)
    return sorted(found.values(), key=lambda source: source.seconds)
