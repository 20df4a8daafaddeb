"""How many items follow a page of a list. Each function takes that page's `next_cursor`."""

import sqlalchemy as sa

from wavemill.model.callers import Caller
from wavemill.store.database import Database
from wavemill.store.reads.queries import cursor_position, parts_of_jobs, visible_to
from wavemill.store.tables import findings, projects, remarks, runs
from wavemill.store.tables.sources import sources
from wavemill.store.trends.lineups import in_project


def more_projects(database: Database, caller: Caller, cursor: str | None) -> int:
    query = sa.select(projects.c.id).where(visible_to(caller), projects.c.id > cursor_position(cursor))
    return _count(database, query) if cursor else 0


def more_runs(database: Database, project: str, cursor: str | None) -> int:
    older = in_project(project), runs.c.pruned_at.is_(None), runs.c.id < cursor_position(cursor)
    return _count(database, sa.select(runs.c.id).where(*older)) if cursor else 0


def more_findings(database: Database, run_id: int, job_id: int | None, code: str | None, cursor: str | None) -> int:
    if not cursor:
        return 0
    query = parts_of_jobs(database, findings, run_id, job_id, None, cursor)
    return _count(database, query.where(findings.c.code == code) if code else query)


def more_remarks(database: Database, run_id: int, job_id: int, cursor: str | None) -> int:
    return _count(database, parts_of_jobs(database, remarks, run_id, job_id, None, cursor)) if cursor else 0


def more_permuted_sources(database: Database, run_id: int, cursor: str | None) -> int:
    later = sources.c.run_id == run_id, sources.c.axes.is_not(None), sources.c.job_id > cursor_position(cursor)
    return _count(database, sa.select(sources.c.job_id).where(*later)) if cursor else 0


def _count(database: Database, query: sa.Select[*tuple[object, ...]]) -> int:
    with database.read() as connection:
        counting = query.with_only_columns(sa.func.count(), maintain_column_froms=True).order_by(None)
        return connection.execute(counting).scalar_one()
