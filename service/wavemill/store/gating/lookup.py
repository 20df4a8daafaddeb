"""What a run has been compared with, for pages that are given runs and no comparison."""

from contextlib import suppress

import sqlalchemy as sa

from wavemill.model.callers import Caller
from wavemill.model.comparisons import ComparisonRequest
from wavemill.model.errors import NotFoundError, RequestError
from wavemill.model.runs import Run
from wavemill.store.database import Database
from wavemill.store.gating.baselines import choose_runs
from wavemill.store.reads.queries import read_runs
from wavemill.store.tables import comparisons, runs
from wavemill.store.trends.lineups import PORTABLE, for_target, in_project, on_branch


def newest_comparison(database: Database, base: int, head: int) -> int | None:
    of_both = comparisons.c.base_run_id == base, comparisons.c.head_run_id == head
    with database.read() as connection:
        number: int | None = connection.scalar(sa.select(sa.func.max(comparisons.c.id)).where(*of_both))
    return number


def shown_baseline(database: Database, caller: Caller, run: Run, target: str | None) -> int:
    """The run that it was last gated or compared with, or its baseline, or the run before it on its branch."""
    compared = sa.select(comparisons.c.base_run_id).where(comparisons.c.head_run_id == run.id)
    with database.read() as connection:
        if base := connection.scalar(compared.order_by(comparisons.c.is_gate.desc(), comparisons.c.id.desc()).limit(1)):
            return int(base)
    with suppress(NotFoundError, RequestError):
        return choose_runs(database, ComparisonRequest(head=run.id), caller)[0].id
    alike = in_project(run.project), on_branch(run.branch), runs.c.edits.is_(None), for_target(target or PORTABLE)
    for earlier in read_runs(database, *alike, runs.c.state == "finished", runs.c.id < run.id, limit=1):
        return earlier.id
    raise NotFoundError(f"run {run.id} has no baseline")
