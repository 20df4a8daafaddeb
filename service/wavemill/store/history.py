"""A project's compile times, commit by commit."""

from collections import defaultdict

import sqlalchemy as sa

from wavemill.errors import NotFoundError
from wavemill.gate.history import TOTAL, Timed, change_points, outliers, step_between
from wavemill.gate.records import History, HistoryPoint
from wavemill.records import Run
from wavemill.store.database import Database
from wavemill.store.queries import read_runs
from wavemill.store.tables import jobs, phase_lists, projects, results, runs
from wavemill.text import check_label
from wavemill.toolchain_ids import is_spirv_opt

_SAMPLE = 200
_RUNS_FOR_EACH_COMMIT = 5


def read_history(database: Database, project: str, *, branch: str | None, limit: int) -> History:
    chosen = _choose_runs(database, project, branch, limit)
    latest, _ = _read_times(database, chosen[-1])
    names = sorted({job.name for job in latest})
    of_sample = jobs.c.name.in_(names[:: len(names) // _SAMPLE + 1])
    points: list[HistoryPoint] = []
    levels: dict[str, float] = {}
    before: list[Timed] = []
    for run in chosen:
        timed, hosts = _read_times(database, run, of_sample)
        step = step_between(before, timed)
        phases = {phase: 1.0 for job in timed for phase in job.seconds}
        levels = {phase: level * (step or {}).get(phase, 1) for phase, level in (phases | levels).items()}
        fresh = bool(step or (timed and not before))
        points.append(
            HistoryPoint(
                run_id=run.id, commit=run.commit, created_at=run.created_at, fresh=fresh, hosts=hosts, levels=levels
            )
        )
        before = timed or before
    changes = change_points(points, before)
    return History(project=project, points=points, change_points=changes, outliers=outliers(latest))


def _choose_runs(database: Database, project: str, branch: str | None, limit: int) -> list[Run]:
    """Oldest first: each commit's last run that is like the newest in its targets, passes and kind of toolchain."""
    check_label("project", project)
    conditions = [projects.c.name == project, runs.c.state == "finished"]
    if branch is not None:
        check_label("branch", branch)
        conditions.append(runs.c.branch == branch)
    found = read_runs(database, *conditions, limit=limit * _RUNS_FOR_EACH_COMMIT)
    if not found:
        raise NotFoundError(f"project {project} has no finished run" + f" on branch {branch}" * bool(branch))

    def kind(run: Run) -> tuple[object, ...]:
        return run.targets, run.passes, is_spirv_opt(run.toolchain)

    # An old commit that is run again keeps its place.
    by_commit = {run.commit: run for run in reversed(found) if kind(run) == kind(found[0])}
    return list(by_commit.values())[-limit:]


def _read_times(database: Database, run: Run, *conditions: sa.ColumnElement[bool]) -> tuple[list[Timed], list[str]]:
    """Also returns the machines that took them."""
    figures = ("seconds", "worker", "phase_seconds", "phase_instructions_in", "phase_instructions_out")
    query = (
        sa.select(jobs, phase_lists.c.names, *(results.c[name] for name in figures))
        .select_from(jobs.join(results).join(phase_lists))
        .where(jobs.c.run_id == run.id, jobs.c.status == "ok", *conditions)
    )
    timed, hosts = [], set()
    with database.read() as connection:
        for row in connection.execute(query):
            seconds = defaultdict(float, {TOTAL: row.seconds})
            sizes = defaultdict(int, {TOTAL: row.input_bytes})
            unknown = [row.input_bytes] * len(row.names)
            counts = row.phase_instructions_in or unknown, row.phase_instructions_out or unknown
            for phase, spent, before, after in zip(row.names, row.phase_seconds, *counts, strict=True):
                seconds[phase] += spent
                # Types, constants and debug information are not counted as instructions, but take time too.
                sizes[phase] = max(sizes[phase], before, after, row.input_bytes // 16)
            timed.append(Timed(row.name, row.target, row.result_key, row.input_digest, dict(seconds), dict(sizes)))
            hosts.add(row.worker.rpartition(":")[0])
    return timed, sorted(hosts)
