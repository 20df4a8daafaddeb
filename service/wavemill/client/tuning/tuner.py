"""Runs the searches of all shaders in step. Each round is an ordinary run, marked as a trial, which nothing lists."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from wavec.serve.interface import built_in_target, is_assembly, target_from_table
from wavemill.client.backend import Backend
from wavemill.client.tuning import judging
from wavemill.client.tuning.search import MOST_ROUNDS, UNROLL, Found, Search, Steps, Trial, search
from wavemill.model.compile_options import PIPELINE, has_pipeline, with_tuned_passes
from wavemill.model.gpus import DEFAULT_GPU
from wavemill.model.jobs import Job
from wavemill.model.limits import MAX_MODULES_PER_UPLOAD
from wavemill.model.paging import all_items
from wavemill.model.requests import ModuleRef, PipelineRef, RunRequest, SourceRef, TunedJob
from wavemill.model.runs import Run
from wavemill.model.toolchain_ids import front_end_of
from wavemill.model.tuning import TunedShader

ROUNDS = MOST_ROUNDS + 3
"""With the first two runs and the last."""
_PIPELINES_TRIED = 2  # Of those that a module is in. The last run checks them all.
_TRIALS_PER_RUN = 5000

Wait = Callable[[Run, int], Run]
"""Is also told the number of the round."""


class Tuner:
    """Jobs go by their ids, which are the same in each run of the whole request."""

    def __init__(self, backend: Backend, request: RunRequest, wait: Wait) -> None:
        self._backend = backend
        self._request = replace(request, gpus=request.gpus or [DEFAULT_GPU], trial=True, verify=False)
        self._wait = wait
        self._round = 0
        files: list[ModuleRef | SourceRef] = [*request.modules, *request.sources]
        self._files = {file.name: file for file in files}
        self._pipelines: dict[str, list[PipelineRef]] = defaultdict(list)
        for pipeline in sorted(request.pipelines, key=lambda each: each.name):
            for name in dict.fromkeys(pipeline.modules):
                self._pipelines[name].append(pipeline)
        self._first, self._jobs = self._run_all({})
        self._by_name = {(job.name, job.target): job for job in self._jobs.values()}

    def tune(self) -> tuple[Run, list[TunedShader]]:
        """The run has the outputs."""
        wanted = [job for job in self._jobs.values() if not _why_left_out(job, job)]
        self._round = 1
        _, inputs = self._run_all({job.id: self._untouched(job) for job in wanted})
        wanted = [job for job in wanted if not _why_left_out(job, inputs[job.id])]
        self._share_inputs(wanted)
        found = self._search({job.id: search(inputs[job.id]) for job in wanted})
        self._round = ROUNDS - 1
        while True:
            chosen = {at: each.steps or self._untouched(self._jobs[at]) for at, each in found.items()}
            run, outputs = self._run_all(chosen, verify=True)
            if not (harmful := {at for at in self._harmful(found, inputs, outputs) if at in found and found[at].steps}):
                break
            found |= dict.fromkeys(
                harmful, Found(None, "its choice failed or did harm when all were measured together")
            )
        return run, [
            _result(job, found.get(at), chosen.get(at), inputs[at], outputs[at]) for at, job in self._jobs.items()
        ]

    def _untouched(self, job: Job) -> Steps:
        """A target that lacks some subgroup operations cannot take every input as it is."""
        if job.target is None:
            return ()
        table = self._first.target_definitions.get(job.target)
        target = target_from_table(table) if table else built_in_target(job.target)
        return ("lower-subgroups",) if target.subgroup_lowering else ()

    def _run(self, request: RunRequest) -> tuple[Run, dict[int, Job]]:
        run = self._wait(self._backend.create_run(request), self._round)
        return run, {job.id: job for job in all_items(partial(self._backend.list_jobs, run.id, None))}

    def _run_all(self, chosen: Mapping[int, Steps], *, verify: bool = False) -> tuple[Run, dict[int, Job]]:
        tuning = [
            TunedJob(name=self._jobs[at].name, target=self._jobs[at].target, passes=[*steps])
            for at, steps in chosen.items()
        ]
        return self._run(replace(self._request, tuning=tuning, verify=verify))

    def _share_inputs(self, jobs: Sequence[Job]) -> None:
        """A token for some projects may name a front end's output only once it has sent that itself."""
        made = list({job.input_digest: job for job in jobs if job.source}.values())
        for start in range(0, len(made), MAX_MODULES_PER_UPLOAD):
            ids = {job.input_digest or "": job.id for job in made[start : start + MAX_MODULES_PER_UPLOAD]}
            for digest in self._backend.missing_modules([*ids]):
                self._backend.add_modules([self._backend.get_input(self._first.id, ids[digest])])

    def _search(self, searches: Mapping[int, Search]) -> dict[int, Found]:
        found: dict[int, Found] = {}
        asked = {at: next(each) for at, each in searches.items()}
        while asked:
            self._round += 1
            results, asked = self._try(asked), {}
            for at, jobs in results.items():
                try:
                    asked[at] = searches[at].send(jobs)
                except StopIteration as end:
                    found[at] = end.value
        return found

    def _try(self, asked: Mapping[int, Sequence[Trial]]) -> dict[int, list[Job]]:
        """All the trials that one shader asks for at once have one purpose."""
        groups: dict[tuple[str | None, bool], list[tuple[Job, Trial]]] = defaultdict(list)
        for at, trials in asked.items():
            job = self._jobs[at]
            groups[job.target, trials[0].purpose == "verify"] += [(job, trial) for trial in trials]
        results: dict[int, list[Job]] = defaultdict(list)
        for (target, verify), group in groups.items():
            for start in range(0, len(group), _TRIALS_PER_RUN):
                some = group[start : start + _TRIALS_PER_RUN]
                for (job, _), result in zip(some, self._run_trials(some, target, verify), strict=True):
                    results[job.id].append(result)
        return results

    def _run_trials(self, trials: Sequence[tuple[Job, Trial]], target: str | None, verify: bool) -> Iterator[Job]:
        modules: dict[str, tuple[ModuleRef, list[str] | None]] = {}
        pipelines: dict[str, tuple[PipelineRef, str]] = {}

        def add(label: str, job: Job, trial: Trial) -> str:
            module = self._module(label, job, with_buffers=trial.purpose != "measure")
            modules[module.name] = module, with_tuned_passes(job.passes, [*trial.steps])
            return module.name

        names = [add(str(number), job, trial) for number, (job, trial) in enumerate(trials)]
        for own, (job, _) in zip(names, [] if verify else trials, strict=False):
            for pipeline in self._whole_pipelines(job)[:_PIPELINES_TRIED]:
                stages = [self._by_name[name, target] for name in pipeline.modules]
                used = [own if s is job else add(f"stage {s.id}", s, Trial(self._untouched(s))) for s in stages]
                name = str(len(pipelines))
                pipelines[name] = replace(pipeline, name=name, modules=used), pipeline.name
        toolchain = self._request.toolchain
        request = RunRequest(
            modules=[module for module, _ in modules.values()],
            tuning=[TunedJob(name=name, target=target, passes=p) for name, (_, p) in modules.items() if p is not None],
            pipelines=[pipeline for pipeline, _ in pipelines.values()],
            targets=[] if target is None else [self._first.target_definitions.get(target, target)],
            toolchain=None if front_end_of(toolchain) else toolchain,
            **{name: getattr(self._request, name) for name in ("project", "commit", "gpus", "trial")},
            verify=verify,
        )
        by_name = {job.name: job for job in self._run(request)[1].values()}
        for name in names:
            for entry in by_name[name].entry_points:
                entry.figures[:] = [replace(f, pipeline=f.pipeline and pipelines[f.pipeline][1]) for f in entry.figures]
            yield by_name[name]

    def _whole_pipelines(self, job: Job) -> list[PipelineRef]:
        return [
            pipeline
            for pipeline in self._pipelines.get(job.name, ())
            if all(self._by_name[name, job.target].status == "ok" for name in pipeline.modules)
        ]

    def _module(self, label: str, job: Job, *, with_buffers: bool) -> ModuleRef:
        file = self._files[job.source.name if job.source else job.name]
        return ModuleRef(
            name=f"{label}.spvasm" if is_assembly(job.name) and not job.source else f"{label}.spv",
            digest=job.input_digest or "",
            env=job.env,
            pipeline_constants=file.pipeline_constants,
            buffers=file.buffers if with_buffers else None,
            push_constants=file.push_constants if with_buffers else None,
        )

    def _harmful(self, found: Mapping[int, Found], inputs: Mapping[int, Job], outputs: Mapping[int, Job]) -> set[int]:
        """A driver links the stages of a pipeline, so choices that were tried apart may do harm together."""
        harmful = {at for at in found if outputs[at].status != "ok"}
        for at, each in found.items():
            job = self._jobs[at]
            for old, new in judging.pairs(inputs[at], outputs[at]):
                if judging.is_worse(old, new, in_time=each.simulated is None):
                    stages = [p.modules for p in self._pipelines.get(job.name, ()) if p.name == new.pipeline]
                    harmful.update(self._by_name[name, job.target].id for names in stages for name in names)
        return harmful


def _why_left_out(job: Job, measured: Job) -> str | None:
    if failure := job.failure or measured.failure:
        return failure.message.partition("\n")[0]
    if job.not_optimised:
        return job.not_optimised
    if not has_pipeline(job.passes):
        return f"its passes do not include {PIPELINE}"
    figures = [each for entry in measured.entry_points for each in entry.figures]
    if measured is job or any(map(judging.is_usable, figures)):
        return None
    return next((each.error for each in figures if each.error), "no driver gives its cycles and occupancy")


def _result(job: Job, found: Found | None, steps: Steps | None, before: Job, after: Job) -> TunedShader:
    shader = TunedShader(name=job.name, target=job.target, input_digest=job.input_digest)
    if found is None or steps is None:
        return replace(shader, reason=_why_left_out(job, before))
    without, cycles = found.simulated or (None, None)
    return replace(
        shader,
        passes=[*steps],
        reason=found.reason,
        gains=judging.gains(before, after),
        loops_changed=UNROLL in steps or judging.loops(before) != judging.loops(after),
        simulated_cycles_without=without,
        simulated_cycles=cycles,
    )
