"""What the dashboard's pages read of jobs. Each answer is bounded, however large the run."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from wavemill.errors import NotFoundError
from wavemill.gate.records import TOTAL
from wavemill.records import Job, Run
from wavemill.store.database import Database
from wavemill.store.reports.queries import list_jobs
from wavemill.store.tables import STATS_COLUMNS, entry_points, jobs, phase_lists, results
from wavemill.store.trends.lineups import has_id

SortKey = Literal["name", "status", "time", "size", "memory", "instructions", "vgprs", "occupancy", "cycles", "lint"]
Show = Literal["", "failed", "pending", "verified", "mismatch", "inconclusive", "unsupported"]

_CAUSES_KEPT = 1000
_CAUSES_SHOWN = 20
_EXAMPLES = 5
_SPREAD_POINTS = 1500
_EXTREME_POINTS = 250
_WORST_VERDICT_FIRST = ("mismatch", "inconclusive", "unsupported", "verified")

Rows = Sequence[sa.Row[*tuple[Any, ...]]]


class Cause(NamedTuple):
    """Failures whose messages differ at most in their numbers, ids and quoted names."""

    kind: str
    phase: str | None
    message: str
    count_of_jobs: int
    examples: list[tuple[str, str | None]]


def find_job(database: Database, run: Run, name: str, target: str | None) -> Job:
    """With no target, that for the run's first."""
    if found := list_jobs(database, run.id, name=name, target=target or None, limit=1).items:
        return found[0]
    raise NotFoundError(f"run {run.id} has no shader {name}")


def search_jobs(
    database: Database, run: Run, *, words: str, show: Show, sort: SortKey, descending: bool, start: int, limit: int
) -> tuple[Rows, int]:
    """Also returns how many match. A module with several entry points has the figures of the worst."""
    entry = entry_points.c
    wanted = [jobs.c.run_id == run.id, *(jobs.c.name.icontains(word, autoescape=True) for word in words.split())]
    if show in ("failed", "pending"):
        wanted.append(jobs.c.status == show)
    elif show:
        own = entry_points.alias()
        wanted.append(sa.exists().where(own.c.result_key == jobs.c.result_key, own.c.verdict == show))

    def worst(figure: sa.ColumnElement[Any]) -> sa.ScalarSelect[Any]:
        return sa.select(figure).where(entry.result_key == jobs.c.result_key).scalar_subquery()

    rank = sa.case({verdict: place for place, verdict in enumerate(_WORST_VERDICT_FIRST)}, value=entry.verdict)
    columns: dict[str, sa.ColumnElement[Any]] = {
        "name": jobs.c.name,
        "status": jobs.c.status,
        "time": results.c.seconds,
        "size": jobs.c.input_bytes,
        "memory": results.c.peak_resident_bytes,
        "lint": results.c.lint_warnings + results.c.lint_notes,
        "occupancy": worst(sa.func.min(entry.occupancy)),
        **{name: worst(sa.func.max(entry[name])) for name in ("instructions", "vgprs", "cycles")},
        "verdict": sa.case(dict(enumerate(_WORST_VERDICT_FIRST)), value=worst(sa.func.min(rank))),
    }
    key = jobs.c.id if sort == "name" else columns[sort]
    query = (
        sa.select(jobs.c.target, *(column.label(name) for name, column in columns.items()))
        .select_from(jobs.outerjoin(results))
        .where(*wanted)
        .order_by((key.desc() if descending else key.asc()).nulls_last(), jobs.c.id)
    )
    with database.read() as connection:
        count = connection.execute(sa.select(sa.func.count()).select_from(jobs).where(*wanted)).scalar_one()
        return connection.execute(query.offset(start).limit(limit)).all(), count


def failures_by_cause(database: Database, run: Run) -> list[Cause]:
    """The commonest first."""
    query = (
        sa.select(jobs.c.name, jobs.c.target, results.c.failure)
        .join_from(jobs, results)
        .where(jobs.c.run_id == run.id, jobs.c.status == "failed")
        .order_by(jobs.c.id)
        .execution_options(yield_per=1000)
    )
    counts: Counter[tuple[str, ...]] = Counter()
    causes: dict[tuple[str, ...], Cause] = {}
    with database.read() as connection:
        for name, target, failure in connection.execute(query):
            message = failure["message"].partition("\n")[0]
            key = (
                failure["kind"],
                failure["phase"],
                re.sub(r"%\w+|'[^']*'|\"[^\"]*\"|\b\d\w*", "", message.replace(name, "")),
            )
            if key not in causes and len(causes) >= _CAUSES_KEPT:
                key, message = (failure["kind"], None, ""), "other causes"
            counts[key] += 1
            examples = causes.setdefault(key, Cause(key[0], key[1], message, 0, [])).examples
            examples += [(name, target)] * (len(examples) < _EXAMPLES)
    return [causes[key]._replace(count_of_jobs=count) for key, count in counts.most_common(_CAUSES_SHOWN)]


def time_against_size(database: Database, run: Run) -> Rows:
    """Slowest for their size first. Of a large run: an even spread, the slowest, and the slowest for their size."""
    rate = results.c.seconds / jobs.c.input_bytes
    query = (
        sa.select(jobs.c.name, jobs.c.target, jobs.c.input_bytes, results.c.seconds)
        .join_from(jobs, results)
        .where(jobs.c.run_id == run.id, jobs.c.status == "ok", results.c.seconds > 0, jobs.c.input_bytes > 0)
    )
    parts = [query]
    if run.counts.total > _SPREAD_POINTS + 2 * _EXTREME_POINTS:
        parts = [query.order_by(key.desc()).limit(_EXTREME_POINTS) for key in (rate, results.c.seconds)]
        module = (jobs.c.id - 1) // max(len(run.targets), 1)
        parts.append(query.where(module % (run.counts.total // _SPREAD_POINTS + 1) == 0))
    with database.read() as connection:
        rows = dict.fromkeys(row for part in parts for row in connection.execute(part))
    return sorted(rows, key=lambda row: -row.seconds / row.input_bytes)


def shader_through(database: Database, run_ids: Collection[int], job: Job) -> dict[int, Any]:
    """By run: the job of that name and target, with the statistics of its first entry point."""
    first = (entry_points.c.result_key == results.c.key) & (entry_points.c.position == 0)
    query = (
        sa.select(*jobs.c["run_id", "status", "input_digest"], phase_lists.c.names, *entry_points.c[STATS_COLUMNS])
        .add_columns(*results.c["worker", "seconds", "peak_resident_bytes", "phase_seconds", "phase_peak_bytes"])
        .select_from(jobs.join(results).outerjoin(phase_lists).outerjoin(entry_points, first))
        .where(has_id(jobs.c.run_id, run_ids), jobs.c.name == job.name, jobs.c.target == job.target)
    )
    with database.read() as connection:
        return {row.run_id: row for row in connection.execute(query).all()}


def seconds_by_phase(row: Any) -> dict[str, float]:
    if row.seconds is None:
        return {}
    seconds = {TOTAL: row.seconds}
    for phase, spent in zip(row.names or (), row.phase_seconds or (), strict=True):
        seconds[phase] = seconds.get(phase, 0) + spent
    return seconds


def phase_times(
    database: Database, run_id: int, phase: str, *, names: Collection[str] | None = None, slowest: int | None = None
) -> dict[tuple[str, str | None], tuple[float, float]]:
    """By shader and target: the recorded seconds of the phase, and of the whole compile."""
    query = (
        sa.select(jobs.c.name, jobs.c.target, results.c.seconds, results.c.phase_seconds, phase_lists.c.names)
        .select_from(jobs.join(results).join(phase_lists))
        .where(jobs.c.run_id == run_id, jobs.c.status == "ok", sa.true() if names is None else jobs.c.name.in_(names))
        .order_by(results.c.seconds.desc())
        .limit(slowest)
    )
    with database.read() as connection:
        rows = connection.execute(query).all()
    return {(row.name, row.target): (seconds_by_phase(row).get(phase, 0), row.seconds) for row in rows}
