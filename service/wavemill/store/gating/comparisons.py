"""Make a comparison, queue its measurement, and read it back with its verdict."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from wavemill.gate.acceptance import picks
from wavemill.gate.compilers import why_not_to_measure
from wavemill.gate.exact import Figures, compare_figures
from wavemill.gate.memory import compare_peaks
from wavemill.gate.verdict import decide, in_order
from wavemill.model.callers import OPERATOR, Caller
from wavemill.model.comparisons import Comparison, ComparisonRef, ComparisonRequest, Evidence
from wavemill.model.errors import ForbiddenError, NotFoundError, RequestError
from wavemill.model.limits import MAX_PAGE_ITEMS
from wavemill.model.paging import Page
from wavemill.model.policy import PEAK_BYTES, AcceptRequest, Policy, RegressionFilter
from wavemill.model.runs import Run
from wavemill.model.text import check_label
from wavemill.model.wording import counted
from wavemill.store.database import Database, upsert
from wavemill.store.gating.acceptances import add_acceptance, with_acceptances, withdraw_acceptances
from wavemill.store.gating.baselines import choose_runs, commit_spellings, shared_targets
from wavemill.store.gating.figures import read_figures, read_peaks, read_recorded
from wavemill.store.queue.leases import Lease, enqueue_measurement
from wavemill.store.reads.queries import cursor_position, get_job, get_run, read_page, visible_to
from wavemill.store.reads.source_reports import origin_of
from wavemill.store.tables import chunks, comparisons, jobs, projects, runs

_NEVER_COMPILED = ("lost", "toolchain")

_EVIDENCE = TypeAdapter(Evidence)
_POLICY = TypeAdapter(Policy)


def create_comparison(
    database: Database,
    request: ComparisonRequest,
    *,
    allow_toolchains: bool,
    caller: Caller = OPERATOR,
    idempotency_key: str | None = None,
    owner: str | None = None,
) -> Comparison:
    """Exact figures are compared now. If the compilers differ, a worker is left to measure them."""
    policy = request.policy
    policy.check()
    base, head = choose_runs(database, request, caller)
    if idempotency_key is not None:
        check_label("idempotency key", idempotency_key)
    exact = _compare_exactly(database, base, head, policy)
    cause = why_not_to_measure(base, head, read_recorded(database, base), read_recorded(database, head))
    measures = not cause and (policy.time.enabled or policy.threshold(PEAK_BYTES) is not None)
    if measures and (base.toolchain or head.toolchain) and not allow_toolchains:
        raise ForbiddenError("measuring would run an uploaded toolchain, and WAVEMILL_ALLOW_TOOLCHAINS is not set")
    if not measures:
        exact.notes.append(f"Nothing was measured afresh: {cause or 'the policy turns time and memory off'}.")
    row = {
        "base_run_id": base.id,
        "head_run_id": head.id,
        "state": "measuring" if measures else "finished",
        "policy": _POLICY.dump_python(policy, mode="json"),
        "exact": _EVIDENCE.dump_python(exact, mode="json", exclude_defaults=True),
        "created_at": datetime.now(UTC),
        "idempotency_key": idempotency_key,
        "is_gate": request.is_gate,
    }
    with database.write_references() as connection:
        number = _insert(connection, row, owner)
    return get_comparison(database, number)


def _insert(connection: sa.Connection, row: dict[str, Any], owner: str | None) -> int:
    sides = row["base_run_id"], row["head_run_id"]
    if pruned := connection.scalar(sa.select(runs.c.id).where(runs.c.id.in_(sides), runs.c.pruned_at.is_not(None))):
        raise NotFoundError(f"run {pruned} was pruned while it was being compared")
    insert = upsert(connection, comparisons).values(row).on_conflict_do_nothing()
    number: int | None = connection.scalar(insert.returning(comparisons.c.id))
    if number is None:
        same_key = (comparisons.c[name] == row[name] for name in ("head_run_id", "idempotency_key"))
        earlier = connection.execute(sa.select(comparisons).where(*same_key)).one()
        if any(getattr(earlier, name) != row[name] for name in ("base_run_id", "policy", "is_gate")):
            raise RequestError(f"the idempotency key was used for another request, in comparison {earlier.id}")
        return int(earlier.id)
    if row["state"] == "measuring":
        enqueue_measurement(connection, number, owner)
    return number


def commit_measurement(lease: Lease, measured: Evidence) -> bool:
    """False, with nothing written, if this attempt is no longer the current one."""
    with lease.database.write() as connection:
        if is_current := lease.end(connection):
            _finish(connection, lease.comparison_id, measured)
    return is_current


def cancel_measurement(database: Database, comparison_id: int, doubt: str = "its measurement was cancelled") -> None:
    with database.write() as connection:
        if connection.execute(chunks.delete().where(chunks.c.comparison_id == comparison_id)).rowcount:
            _finish(connection, comparison_id, Evidence(doubts=[doubt]))


def get_comparison(database: Database, comparison_id: int, caller: Caller = OPERATOR) -> Comparison:
    query = sa.select(comparisons).where(comparisons.c.id == comparison_id, _seen_by(caller))
    with database.read() as connection:
        row = connection.execute(query).first()
    if row is None:
        raise NotFoundError(f"there is no comparison {comparison_id}")
    base, head = (get_run(database, side, even_if_pruned=True) for side in (row.base_run_id, row.head_run_id))
    exact, measured = _EVIDENCE.validate_python(row.exact), _EVIDENCE.validate_python(row.measured or {})
    policy = _POLICY.validate_python(row.policy)
    regressions = in_order(with_acceptances(database, base, head, exact.regressions + measured.regressions, policy))
    doubts = exact.doubts + measured.doubts

    def env_of(name: str) -> str | None:
        query = sa.select(jobs.c.env).where(jobs.c.run_id == head.id, jobs.c.name == name).limit(1)
        with database.read() as connection:
            return connection.scalar(query) or head.env

    assert exact.shaders
    return Comparison(
        id=row.id,
        state=row.state,
        is_gate=row.is_gate,
        gate=decide(
            base,
            head,
            regressions,
            doubts,
            exact.shaders,
            measuring=row.state == "measuring",
            env_of=env_of,
            timed=measured.measurement.timed if measured.measurement else None,
            origin_of=partial(origin_of, database, head.id),
        ),
        base=base,
        head=head,
        shaders=exact.shaders,
        regressions=regressions,
        metrics=exact.metrics + measured.metrics,
        times=measured.times,
        measurement=measured.measurement,
        notes=[*(f"Unsettled: {doubt}." for doubt in doubts), *exact.notes, *measured.notes],
        policy=policy,
        created_at=row.created_at,
    )


def list_comparisons(
    database: Database,
    *,
    caller: Caller = OPERATOR,
    project: str | None = None,
    commit: str | None = None,
    cursor: str | None = None,
    limit: int = MAX_PAGE_ITEMS,
) -> Page[ComparisonRef]:
    """Newest first. The filters are on the head run."""
    caller.require_project(project)
    columns = (comparisons.c[name] for name in ("id", "state", "is_gate", "base_run_id", "head_run_id", "created_at"))
    tables = comparisons.join(runs, runs.c.id == comparisons.c.head_run_id).join(projects)
    query = sa.select(*columns).select_from(tables).where(_seen_by(caller)).order_by(comparisons.c.id.desc())
    for what, column, value in (("project", projects.c.name, project), ("commit", runs.c.commit, commit)):
        if value is not None:
            check_label(what, value)
            query = query.where(column == value)
    if cursor is not None:
        query = query.where(comparisons.c.id < cursor_position(cursor))
    return read_page(database, query, limit, lambda row: ComparisonRef(**row._mapping))


def accept_regressions(
    database: Database, comparison_id: int, request: AcceptRequest, caller: Caller = OPERATOR
) -> Comparison:
    caller.require("admin")
    request.check()
    comparison = get_comparison(database, comparison_id, caller)
    if comparison.state != "finished":
        raise RequestError(f"comparison {comparison_id} is still being measured")
    picked = [found for found in comparison.regressions if found.accepted is None and picks(request, found)]
    if not picked:
        raise RequestError(f"comparison {comparison_id} has no such regression left to accept")
    add_acceptance(database, comparison, picked, request.reason.strip())
    return get_comparison(database, comparison_id)


def withdraw_regressions(
    database: Database, comparison_id: int, wanted: RegressionFilter, caller: Caller = OPERATOR
) -> Comparison:
    """The acceptances may have been made in an earlier comparison."""
    caller.require("admin")
    wanted.check()
    comparison = get_comparison(database, comparison_id, caller)
    picked = [found for found in comparison.regressions if found.accepted is not None and picks(wanted, found)]
    if not picked:
        raise RequestError(f"comparison {comparison_id} has no such accepted regression")
    if not withdraw_acceptances(database, comparison.base, comparison.head, picked):
        raise RequestError(f"a rule accepts that in comparison {comparison_id}; remove it from wavemill.toml")
    return get_comparison(database, comparison_id)


def _seen_by(caller: Caller) -> sa.ColumnElement[bool]:
    """The two runs may be of different projects, and a comparison tells of both."""
    if caller.projects is None:
        return sa.true()
    visible = sa.select(runs.c.id).join(projects).where(visible_to(caller)).correlate(None)
    return comparisons.c.base_run_id.in_(visible) & comparisons.c.head_run_id.in_(visible)


def _finish(connection: sa.Connection, comparison_id: int | None, measured: Evidence) -> None:
    values: dict[str, Any] = {"state": "finished", "measured": _EVIDENCE.dump_python(measured, mode="json")}
    connection.execute(comparisons.update().where(comparisons.c.id == comparison_id).values(values))


def _compare_exactly(database: Database, base: Run, head: Run, policy: Policy) -> Evidence:
    both = f"runs {base.id} and {head.id}"
    if not (targets := shared_targets(base, head)):
        sides = (", ".join(run.targets) or "portable output" for run in (base, head))
        raise RequestError(f"{both} have no target in common: {' against '.join(sides)}")
    # All of the head's, since a shader that fails on a new target is a new failure.
    before, after = read_figures(database, base, targets), read_figures(database, head, [None, *head.targets])
    evidence = compare_figures(_only_compiled(base, before), _only_compiled(head, after), policy)
    if not (evidence.shaders and evidence.shaders.shared):
        names = " against ".join(repr(get_job(database, run.id, 1).name) for run in (base, head))
        raise RequestError(f"{both} have no shader in common; their names look like {names}")
    if base.profile_memory and head.profile_memory:
        earlier, later = read_peaks(database, base), read_peaks(database, head)
        memory = compare_peaks({key: (earlier[key], later[key]) for key in later if key in earlier}, policy)
        evidence.regressions.extend(memory.regressions)
        evidence.metrics.extend(memory.metrics)
    return replace(evidence, notes=list(_differences(base, head)))


def _only_compiled(run: Run, figures: Iterable[Figures]) -> Iterator[Figures]:
    """A fault of the service is no regression, and must not hide one either."""
    messages = []
    for job in figures:
        if job.failure and job.failure["kind"] in _NEVER_COMPILED:
            messages.append(job.failure["message"])
        yield job
    if messages:
        raise RequestError(f"{counted(len(messages), 'job')} of run {run.id} never compiled: {messages[0]}")


def _differences(base: Run, head: Run) -> Iterator[str]:
    if base.id == head.id:
        yield f"Run {head.id} is compared with itself."
    for option in ("project", "targets", "target_definitions", "env", "passes", "verify"):
        if getattr(base, option) != getattr(head, option):
            yield f"The runs differ in {option.replace('_', ' ')}."
    if distance := commit_spellings(head.ancestors).get(base.commit):
        yield f"The base is {counted(distance, 'commit')} behind the nearest ancestor."
