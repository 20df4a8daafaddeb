"""A new run's jobs: which of them the cache answers, and which chunk each of the others is in."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from typing import Any

from wavec.serve.interface import is_assembly
from wavemill.inputs.sources.permutations import output_of
from wavemill.model.callers import Caller
from wavemill.model.compile_options import has_pipeline, job_options, with_tuned_passes
from wavemill.model.errors import ModulesMissingError, RequestError
from wavemill.model.figures import JobKey
from wavemill.model.naming import output_names
from wavemill.model.options import canonical_env, check_pass_names
from wavemill.model.requests import ModuleRef, RunRequest, SourceRef
from wavemill.model.runs import Counts, TargetDefinition
from wavemill.model.toolchain_ids import is_native
from wavemill.operations.submit.job_buffers import JobBuffers
from wavemill.operations.submit.source_jobs import SourceJobs
from wavemill.store.database import Connection
from wavemill.store.queue.cache import StoredResult, Work, definition_text, find_results
from wavemill.store.queue.chunking import assign_chunks, assign_source_chunks, weight
from wavemill.store.uploads import usable_sizes

Definitions = dict[str, TargetDefinition | None]


class JobPlan:
    def __init__(self, request: RunRequest, sources: SourceJobs, buffers: JobBuffers, definitions: Definitions) -> None:
        """The sources' translations have been looked up."""
        self._request = request
        self._sources = sources
        self._buffers = buffers
        self._constants = _pipeline_constants(request, sources)
        self._passes = _OwnPasses(request, sources)
        self._works = _works(request, sources, definitions, self._constants, self._passes, buffers)
        self._sizes = {made.digest: made.size or 0 for made in sources.translations.values() if made.digest}
        self._known: dict[Work, StoredResult] = {}
        self._broken = {
            name: StoredResult(made.key, "failed") for name, made in sources.translations.items() if not made.digest
        }
        plain_names = [*(module.name for module in request.modules), *(file.name for file in request.rejected)]
        given = {name: output for name, ref in sources.refs.items() if (output := output_of(ref, name))}
        self._outputs = output_names(plain_names, sources.recipes, given)
        self.names = sorted(self._outputs)
        self.targets: list[str | None] = [*definitions] or [None]
        self.source_chunk_of: dict[str, int] = {}
        self.chunk_of: dict[Work, int] = {}

    def find_modules(self, connection: Connection, caller: Caller) -> None:
        sizes = usable_sizes(connection, (module.digest for module in self._request.modules), caller)
        if absent := [module.name for module in self._request.modules if module.digest not in sizes]:
            raise ModulesMissingError(
                f"{len(absent)} of the modules have not been uploaded; the first is {absent[0]!r}"
            )
        self._sizes |= sizes

    def find_results(self, connection: Connection, build: str) -> None:
        self._known = find_results(connection, self._works.values(), build)

    def counts(self) -> Counts:
        hits = Counter(self._known[work].status for work in self._works.values() if work in self._known)
        hits["failed"] += len(self._broken) * len(self.targets)
        failed = hits["failed"] + len(self._request.rejected) * len(self.targets)
        total = len(self.names) * len(self.targets)
        return Counts(total=total, ok=hits["ok"], failed=failed, compiled=0, cached=hits.total())

    def cut_into_chunks(self, slots: int) -> None:
        self.source_chunk_of = assign_source_chunks(self._sources.untranslated, slots)
        source_chunks = max(self.source_chunk_of.values(), default=0)
        # While any source waits for its SPIR-V, so do the others: it may turn out the same as theirs.
        held = self._sources.recipes if source_chunks else {}
        to_compile = {
            work: weight(self._sizes[work.digest], self._buffers.of(name).size)
            for (name, _), work in self._works.items()
            if work not in self._known and name not in held
        }
        self.chunk_of = assign_chunks(to_compile, slots, verify=self._request.verify, after=source_chunks)

    def rows(self, run_id: int, rejected: Mapping[str, StoredResult]) -> Iterator[dict[str, Any]]:
        for number, (name, target) in enumerate(product(self.names, self.targets), 1):
            work, recipe = self._works.get((name, target)), self._sources.recipes.get(name)
            result = self._known.get(work) if work else rejected.get(name) or self._broken.get(name)
            yield {
                "run_id": run_id,
                "id": number,
                "name": name,
                "output_name": self._outputs[name],
                "input_digest": work and work.digest,
                "input_bytes": work and self._sizes[work.digest],
                "input_format": work and work.format,
                "env": work.options.env if work else recipe and recipe.unit.env,
                "target": target,
                "passes": self._passes.of(name, target),
                "pipeline_constants": self._constants.get(name),
                "buffers": self._buffers.of(name).text,
                "buffer_bytes": self._buffers.of(name).size,
                "chunk_number": self.chunk_of.get(work) if work else self.source_chunk_of.get(name),
                "status": result.status if result else "pending",
                "cached": work in self._known or name in self._broken,
                "result_key": result and result.key,
            }


def _pipeline_constants(request: RunRequest, sources: SourceJobs) -> dict[str, str | None]:
    """As JSON, by the job's name."""
    files: dict[str, ModuleRef | SourceRef] = {module.name: module for module in request.modules}
    files |= sources.refs
    return {name: definition_text(file.pipeline_constants) for name, file in files.items() if file.pipeline_constants}


class _OwnPasses:
    def __init__(self, request: RunRequest, sources: SourceJobs) -> None:
        self._of_run = request.passes
        self._refs = sources.refs
        tuning = () if is_native(request.toolchain) else request.tuning
        self._tuned = {(job.name, job.target): job.passes for job in tuning}

    def of(self, name: str, target: str | None) -> str | None:
        """As JSON, or None for the run's."""
        passes = self._refs[name].passes if name in self._refs else None
        untuned = self._of_run if passes is None else passes
        if (name, target) in self._tuned and has_pipeline(untuned):
            passes = with_tuned_passes(untuned, self._tuned[name, target])
            check_pass_names(passes or ())
        return None if passes is None else json.dumps(passes)


def _works(
    request: RunRequest,
    sources: SourceJobs,
    definitions: Definitions,
    constants: Mapping[str, str | None],
    passes: _OwnPasses,
    buffers: JobBuffers,
) -> dict[JobKey, Work]:
    """By name and target, for the jobs whose input is known."""
    run_env = canonical_env(request.env)
    targets: list[tuple[str | None, str | None]] = [
        (name, definition_text(table)) for name, table in definitions.items()
    ]
    options_for = cache(lambda env, own: job_options(request, env, own))
    works: dict[JobKey, Work] = {}

    def add(name: str, digest: str, input_format: str, env: str | None) -> None:
        for target, definition in targets or [(None, None)]:
            works[name, target] = Work(
                digest,
                input_format,
                options_for(env, passes.of(name, target)),
                target,
                definition,
                constants.get(name),
                buffers.of(name).text,
            )

    for module in request.modules:
        try:
            env = canonical_env(module.env) or run_env
        except RequestError as error:
            raise RequestError(f"{module.name}: {error}") from error
        add(module.name, module.digest, "spvasm" if is_assembly(module.name) else "spv", env)
    for name, made in sources.translations.items():
        if made.digest:
            add(name, made.digest, "spv", made.env or sources.recipes[name].unit.env)
    return works
