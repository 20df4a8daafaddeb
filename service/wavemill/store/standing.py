"""Whether an earlier run can stand for a new one. It uses `sqlite3` itself, since SQLAlchemy is slow to import."""

import sqlite3
from contextlib import closing, suppress
from urllib.parse import quote_from_bytes

UNSHARED_PREFIX = "0" * 16
"""Of the keys of results that the next run would try again."""

_NEWEST = """
    SELECT runs.id, runs.created_at, runs.state = 'finished' AND runs.pruned_at IS NULL
    FROM runs JOIN projects ON projects.id = runs.project_id
    WHERE projects.name = :project AND runs."commit" = :commit AND runs.remeasures IS NULL AND NOT runs.trial
    ORDER BY runs.id DESC LIMIT 1
"""
_UNSETTLED = """
    SELECT 1 FROM jobs WHERE run_id = :run AND result_key LIKE :prefix
    UNION ALL SELECT 1 FROM job_figures WHERE run_id = :run AND driver_key LIKE :prefix
"""


def standing_run(database: str, project: str, commit: str) -> tuple[int, str] | None:
    """The id and time of the commit's newest run in the embedded store, if it is whole and its results are final."""
    location = f"file:{quote_from_bytes(database.encode(errors='surrogateescape'))}?mode=rw"
    with suppress(sqlite3.Error), closing(sqlite3.connect(location, uri=True)) as connection:
        newest = connection.execute(_NEWEST, {"project": project, "commit": commit}).fetchone()
        if newest and newest[2]:
            unsettled = connection.execute(_UNSETTLED, {"run": newest[0], "prefix": f"{UNSHARED_PREFIX}%"})
            return None if unsettled.fetchone() else (newest[0], newest[1])
    return None
