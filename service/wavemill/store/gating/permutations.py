"""The permutations of those sources whose axes differ between two runs."""

import json
from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa

from wavemill.inputs.sources.permutations import spelling_of
from wavemill.inputs.sources.recipes import as_defines
from wavemill.model.figures import Permuted
from wavemill.store.database import Database
from wavemill.store.tables import jobs
from wavemill.store.tables.sources import job_sources, sources


def read_reshaped(database: Database, base_id: int, head_id: int) -> list[tuple[list[Permuted], list[Permuted]]]:
    """Each source's are in the order in which its axes list their values."""
    with database.read() as connection:
        query = sa.select(sources.c.name, sources.c.axes).where(sources.c.axes.is_not(None))
        old, new = (
            {(name, frozenset(axes)) for name, axes in connection.execute(query.where(sources.c.run_id == run_id))}
            for run_id in (base_id, head_id)
        )
        if not (names := {name for name, _ in old ^ new}):
            return []
        base, head = (_read(connection, run_id, names) for run_id in (base_id, head_id))
    return [(base[name], head[name]) for name in sorted(names)]


def _read(connection: sa.Connection, run_id: int, names: Collection[str]) -> dict[str, list[Permuted]]:
    rows = connection.execute(sa.select(sources).where(sources.c.run_id == run_id))
    wanted = {row.job_id: (row.name, row.axes or {}, row.unit["defines"]) for row in rows if row.name in names}
    places = {
        (source_id, axis, spelling_of(value)): place
        for source_id, (_, axes, _) in wanted.items()
        for axis, values in axes.items()
        for place, value in enumerate(values)
    }
    query = sa.select(*jobs.c["name", "input_digest"], *job_sources.c["source_id", "permutation"]).distinct()
    found = defaultdict(list)
    for job in connection.execute(query.select_from(jobs.outerjoin(job_sources)).where(jobs.c.run_id == run_id)):
        source, axes, defines = wanted.get(job.source_id, (job.name, {}, {}))
        if source in names:
            chosen = json.loads(job.permutation or "{}")
            rank = [places[job.source_id, axis, spelling_of(value)] for axis, value in chosen.items()]
            found[source].append((rank, Permuted(job.name, axes, as_defines(defines | chosen), job.input_digest)))
    ranked = {source: sorted(each, key=lambda item: item[0]) for source, each in found.items()}
    return {source: [job for _, job in ranked.get(source, ())] for source in names}
