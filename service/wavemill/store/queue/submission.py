"""Turn a request into a run, its jobs and the chunks that workers claim, in one transaction."""

from collections import Counter
from datetime import UTC, datetime
from functools import cache
from itertools import product
from typing import Any

import sqlalchemy as sa

from wavec.serve.interface import is_assembly
from wavemill.model.compile_options import options_of
from wavemill.model.errors import ModulesMissingError, RequestError, TooLargeError
from wavemill.model.jobs import JobStatus
from wavemill.model.limits import MAX_ANCESTORS, Limits
from wavemill.model.naming import output_names
from wavemill.model.options import canonical_env, canonical_targets, check_pass_list, check_pass_names
from wavemill.model.requests import RunRequest
from wavemill.model.runs import Run, TargetDefinition
from wavemill.model.text import check_label, check_module_name
from wavemill.store.database import Database, insert_many, insert_new, upsert
from wavemill.store.queue.abilities import Assignment, compile_needs
from wavemill.store.queue.admission import Idempotency, Terms, check_queue, earlier_run
from wavemill.store.queue.cache import StoredResult, Work, definition_text, find_results
from wavemill.store.queue.chunking import assign_chunks, assign_source_chunks
from wavemill.store.queue.leases import enqueue
from wavemill.store.queue.results import Outcome, put_outcomes
from wavemill.store.queue.settling import note_wheel_build, own_build
from wavemill.store.queue.source_jobs import SourceJobs, enqueue_sources
from wavemill.store.reads.queries import get_run
from wavemill.store.registered_toolchains import get_toolchain
from wavemill.store.tables import jobs, projects, runs
from wavemill.store.uploads import usable_sizes

Definitions = dict[str, TargetDefinition | None]

_JOBS_THAT_CHANGE_PLANS = 20_000


def create_run(
    database: Database,
    request: RunRequest,
    *,
    build: str | None,
    slots: int,
    terms: Terms | None = None,
    front_end: str | None = None,
    is_unanimous: bool = True,
) -> Run:
    """The run is for the workers that have `build` and `front_end`; `Assignment` describes these arguments.

    Jobs that those have done before are settled at once. The rest are cut up for `slots` workers.
    """
    assignment = Assignment(build, front_end, slots, is_unanimous)
    terms = terms or Terms()
    terms.caller.require_project(request.project)
    definitions = canonical_targets(request.targets)
    sources = SourceJobs(request, len(definitions) or 1, terms.limits)
    _check(request, sources, len(definitions) or 1, terms.limits)
    _check_toolchain(database, request)
    with database.write_references() as connection:
        if not (run_id := earlier_run(connection, request.project, terms.idempotency)):
            sources.look_up(connection, terms.caller, *((front_end, build) if is_unanimous else (None, None)))
            run_id = _add_run(connection, request, sources, definitions, assignment, terms)
    run = get_run(database, run_id)
    if run.counts.total >= _JOBS_THAT_CHANGE_PLANS:
        database.refresh_statistics(jobs)
    return run


def _add_run(
    connection: sa.Connection,
    request: RunRequest,
    sources: SourceJobs,
    definitions: Definitions,
    assignment: Assignment,
    terms: Terms,
) -> int:
    build, slots = assignment.build, assignment.slots
    targets: list[str | None] = [*definitions] or [None]
    works = _works(request, sources, definitions)
    sizes = usable_sizes(connection, (module.digest for module in request.modules), terms.caller)
    if absent := [module.name for module in request.modules if module.digest not in sizes]:
        raise ModulesMissingError(f"{len(absent)} of the modules have not been uploaded; the first is {absent[0]!r}")
    sizes.update((made.digest, made.size or 0) for made in sources.translations.values() if made.digest)
    known = find_results(connection, works.values(), build) if build and assignment.is_unanimous else {}
    broken = {name: StoredResult(made.key, "failed") for name, made in sources.translations.items() if not made.digest}
    hits = Counter(known[work].status for work in works.values() if work in known)
    hits["failed"] += len(broken) * len(targets)
    pending = (len(request.modules) + len(sources.recipes)) * len(targets) - hits.total()
    check_queue(connection, request.project, pending, terms.limits)
    source_chunk_of = assign_source_chunks(sources.untranslated, slots)
    source_chunks = max(source_chunk_of.values(), default=0)
    # While any source waits for its SPIR-V, so do the others: it may turn out the same as theirs.
    held = sources.recipes if source_chunks else {}
    to_compile = {
        work: sizes[work.digest] for (name, _), work in works.items() if work not in known and name not in held
    }
    chunk_of = assign_chunks(to_compile, slots, verify=request.verify, after=source_chunks)
    plain_names = [*(module.name for module in request.modules), *(file.name for file in request.rejected)]
    outputs = output_names(plain_names, sources.recipes)
    names = sorted(outputs)

    run_id = _insert_run(connection, request, definitions, build, terms.idempotency, hits, pending)
    if run_id is None:  # The same key came twice at once, and the other request has committed by now.
        run_id = earlier_run(connection, request.project, terms.idempotency)
        assert run_id
        return run_id
    refusals = put_outcomes(connection, [(None, Outcome.failed("rejected", f.reason)) for f in request.rejected])
    rejected = {file.name: result for file, result in zip(request.rejected, refusals, strict=True)}

    def job_row(number: int, name: str, target: str | None) -> dict[str, Any]:
        work = works.get((name, target))
        result: StoredResult | None = known.get(work) if work else rejected.get(name) or broken.get(name)
        recipe = sources.recipes.get(name)
        return {
            "run_id": run_id,
            "id": number,
            "name": name,
            "output_name": outputs[name],
            "input_digest": work and work.digest,
            "input_bytes": work and sizes[work.digest],
            "input_format": work and work.format,
            "env": recipe.unit.env if recipe else work and work.options.env,
            "target": target,
            "chunk_number": chunk_of.get(work) if work else source_chunk_of.get(name),
            "status": result.status if result else "pending",
            "cached": work in known or name in broken,
            "result_key": result and result.key,
        }

    insert_many(connection, jobs, (job_row(number, *job) for number, job in enumerate(product(names, targets), 1)))
    sources.record(connection, run_id, names, len(targets), slots)
    enqueue_sources(connection, run_id, sources.recipes, source_chunk_of, assignment, owner=terms.owner)
    needs = compile_needs(build, toolchain=request.toolchain is not None)
    enqueue(connection, run_id, "compile", sorted(set(chunk_of.values())), needs, owner=terms.owner)
    if not (pending or own_build(build, request.toolchain)):
        note_wheel_build(connection, run_id)
    check_queue(connection, request.project, pending, terms.limits, run_id=run_id)
    return run_id


def _check(request: RunRequest, sources: SourceJobs, target_count: int, limits: Limits) -> None:
    check_label("project", request.project)
    check_label("commit", request.commit)
    for what, label in (("branch", request.branch), ("name of the edits", request.edits)):
        if label is not None:
            check_label(what, label)
    for what, labels in (("ancestor", request.ancestors), ("baseline branch name", request.baseline_branches)):
        if len(labels) > MAX_ANCESTORS:
            raise TooLargeError(f"{len(labels):,} {what}s are more than the limit of {MAX_ANCESTORS}")
        for label in labels:
            check_label(what, label)
    if request.toolchain is None:  # Another compiler may have other passes.
        check_pass_list(request.passes)
    else:
        check_pass_names(request.passes or [])
    names = [module.name for module in request.modules] + [file.name for file in request.rejected]
    names += sources.recipes
    if not names:
        raise RequestError("a run needs at least one module")
    limits.check_run_size(len(names), target_count)
    for name, uses in Counter(names).items():
        check_module_name(name)
        if uses > 1:
            raise RequestError(f"{uses} modules are named {name!r}")


def _check_toolchain(database: Database, request: RunRequest) -> None:
    if request.toolchain is None or get_toolchain(database, request.toolchain).kind != "spirv-opt":
        return
    if request.passes is not None or request.profile_memory or request.remarks:
        raise RequestError("a spirv-opt toolchain has its own flags, and takes no passes, remarks or memory profile")


def _works(request: RunRequest, sources: SourceJobs, definitions: Definitions) -> dict[tuple[str, str | None], Work]:
    """By name and target, for the jobs whose input is known."""
    run_env = canonical_env(request.env)
    targets: list[tuple[str | None, str | None]] = [
        (name, definition_text(table)) for name, table in definitions.items()
    ]
    options_for = cache(lambda env: options_of(request, env=env))
    works: dict[tuple[str, str | None], Work] = {}

    def add(name: str, digest: str, input_format: str, env: str | None) -> None:
        for target, definition in targets or [(None, None)]:
            works[name, target] = Work(digest, input_format, options_for(env), target, definition)

    for module in request.modules:
        try:
            env = canonical_env(module.env) or run_env
        except RequestError as error:
            raise RequestError(f"{module.name}: {error}") from error
        add(module.name, module.digest, "spvasm" if is_assembly(module.name) else "spv", env)
    for name, made in sources.translations.items():
        if made.digest:
            add(name, made.digest, "spv", sources.recipes[name].unit.env)
    return works


def _insert_run(
    connection: sa.Connection,
    request: RunRequest,
    definitions: Definitions,
    build: str | None,
    idempotency: Idempotency | None,
    hits: Counter[JobStatus],
    pending: int,
) -> int | None:
    """`hits` counts the jobs that the cache answered. None if the idempotency key is taken."""
    insert_new(connection, projects, {request.project: {"name": request.project}})
    now = datetime.now(UTC)
    rejected = len(request.rejected) * (len(definitions) or 1)
    statement = upsert(connection, runs).values(
        project_id=sa.select(projects.c.id).where(projects.c.name == request.project).scalar_subquery(),
        commit=request.commit,
        branch=request.branch,
        ancestors=request.ancestors,
        baseline_branches=request.baseline_branches or None,
        edits=request.edits,
        compiler_build=own_build(build, request.toolchain),
        targets=list(definitions),
        target_definitions={name: table for name, table in definitions.items() if table},
        **vars(options_of(request, env=canonical_env(request.env))),
        state="running" if pending else "finished",
        total=hits.total() + pending + rejected,
        ok=hits["ok"],
        failed=hits["failed"] + rejected,
        compiled=0,
        cached=hits.total(),
        created_at=now,
        finished_at=None if pending else now,
        idempotency_key=idempotency and idempotency.key,
        request_digest=idempotency and idempotency.request_digest,
    )
    run_id: int | None = connection.scalar(statement.on_conflict_do_nothing().returning(runs.c.id))
    return run_id
