"""Start a run, in one transaction. The server and the embedded store both do it here."""

import logging

from wavemill.dispatch import Crew
from wavemill.dispatch.assignment import wanted_kinds
from wavemill.model.options import canonical_targets
from wavemill.model.requests import RunRequest
from wavemill.model.runs import Run
from wavemill.operations.submit.admission import Terms, check_queue, earlier_run
from wavemill.operations.submit.checks import check_request, check_toolchain
from wavemill.operations.submit.plan import Definitions, JobPlan
from wavemill.operations.submit.source_jobs import SourceJobs
from wavemill.store.database import Connection, Database
from wavemill.store.queue.abilities import Assignment, compile_needs
from wavemill.store.queue.cache import StoredResult
from wavemill.store.queue.leases import enqueue
from wavemill.store.queue.results import Outcome, put_outcomes
from wavemill.store.queue.settling import note_wheel_build, own_build
from wavemill.store.queue.source_jobs import enqueue_sources
from wavemill.store.queue.submission import add_jobs, add_run, note_new_jobs
from wavemill.store.reads.queries import get_run

log = logging.getLogger(__name__)


def start_run(database: Database, request: RunRequest, workers: Crew, terms: Terms) -> Run:
    assignment = workers.assign(wanted_kinds(sources=bool(request.sources), toolchain=request.toolchain is not None))
    run = create_run(database, request, assignment, terms)
    if run.state == "running":
        workers.wake()
    log.info("run accepted", extra={"run_id": run.id, "project": run.project, "jobs": run.counts.total})
    return run


def create_run(database: Database, request: RunRequest, assignment: Assignment, terms: Terms) -> Run:
    """Jobs that the assigned workers have done before are settled at once, and the rest are queued."""
    terms.caller.require_project(request.project)
    definitions = canonical_targets(request.targets)
    sources = SourceJobs(request, len(definitions) or 1, terms.limits)
    check_request(request, sources, len(definitions) or 1, terms.limits)
    check_toolchain(database, request)
    with database.write_references() as connection:
        run_id = (
            earlier_run(connection, request.project, terms.idempotency)
            or _add_run(connection, request, sources, definitions, assignment, terms)
            # The same key came twice at once, and the other request has committed by now.
            or earlier_run(connection, request.project, terms.idempotency)
        )
    assert run_id
    run = get_run(database, run_id)
    note_new_jobs(database, run.counts.total)
    return run


def _add_run(
    connection: Connection,
    request: RunRequest,
    sources: SourceJobs,
    definitions: Definitions,
    assignment: Assignment,
    terms: Terms,
) -> int | None:
    """None if the idempotency key is taken."""
    front_end, build = (assignment.front_end, assignment.build) if assignment.is_unanimous else (None, None)
    sources.look_up(connection, terms.caller, front_end, build)
    plan = JobPlan(request, sources, definitions)
    plan.find_modules(connection, terms.caller)
    if build:
        plan.find_results(connection, build)
    counts = plan.counts()
    pending = counts.total - counts.ok - counts.failed
    check_queue(connection, request.project, pending, terms.limits)
    plan.cut_into_chunks(assignment.slots)

    compiler = own_build(assignment.build, request.toolchain)
    if not (run_id := add_run(connection, request, definitions, compiler, counts, terms.idempotency)):
        return None
    add_jobs(connection, plan.rows(run_id, _store_rejections(connection, request)))
    sources.record(connection, run_id, plan.names, len(plan.targets), assignment.slots)
    enqueue_sources(connection, run_id, sources.recipes, plan.source_chunk_of, assignment, owner=terms.owner)
    needs = compile_needs(assignment.build, toolchain=request.toolchain is not None)
    enqueue(connection, run_id, "compile", sorted(set(plan.chunk_of.values())), needs, owner=terms.owner)
    if not (pending or compiler):
        note_wheel_build(connection, run_id)
    check_queue(connection, request.project, pending, terms.limits, run_id=run_id)
    return run_id


def _store_rejections(connection: Connection, request: RunRequest) -> dict[str, StoredResult]:
    stored = put_outcomes(connection, [(None, Outcome.failed("rejected", file.reason)) for file in request.rejected])
    return {file.name: result for file, result in zip(request.rejected, stored, strict=True)}
