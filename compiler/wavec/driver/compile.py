"""A whole measured compile: the optimiser, then the back end, then verification and the lint."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from wavec.backend.allocate import allocate
from wavec.backend.lower import lower
from wavec.backend.program import Program
from wavec.backend.statistics import measure
from wavec.driver.job import BUGS, Job, collector_paused, find_faults
from wavec.driver.lint import lint_module
from wavec.driver.phases import PhaseRecorder, tracing_allocations
from wavec.errors import Error, InternalError
from wavec.ir.subgroup_size import RECORD_PREFIX
from wavec.records.findings import Lint
from wavec.records.results import Compilation, EntryPoint
from wavec.records.verdicts import Verification
from wavec.targets.target import Target

_SIZE_RECORD = RECORD_PREFIX.encode()


def compile_module(
    spirv: bytes,
    job: Job,
    verify: bool,
    lint: bool,
    profile_memory: bool,
    on_phase: Callable[[str], None] | None,
) -> Compilation:
    with collector_paused(), tracing_allocations(profile_memory):
        recorder = job.recorder = PhaseRecorder(profile_memory, on_phase)
        output = job.run(spirv)
        target = job.machine
        recorder.begin("select")
        programs = _select(output, target, job.entry_points)
        recorder.end(sum(len(program.code) for program in programs))
        recorder.begin("allocate")
        entry_points = [_allocate(*pair) for pair in zip(job.entry_points, programs, strict=True)]
        size = sum(len(program.code) for program in programs)
        if not verify:
            programs.clear()
        recorder.end(size)
        seconds = recorder.seconds()
    verify_seconds = None
    if verify:
        if on_phase is not None:
            on_phase("verify")
        verifications, verify_seconds = _verify(bytes(spirv), output, programs, job)
        entry_points = [
            replace(entry_point, verification=verification)
            for entry_point, verification in zip(entry_points, verifications, strict=True)
        ]
    if lint and on_phase is not None:
        on_phase("lint")
    return Compilation(
        spirv=output,
        target=target.name,
        phases=tuple(recorder.phases),
        entry_points=tuple(entry_points),
        seconds=seconds,
        verify_seconds=verify_seconds,
        remarks=job.remarks,
        lint=lint_safely(bytes(spirv), target, verify) if lint else None,
    )


def assess_output(
    source: bytes,
    output: bytes,
    job: Job,
    tool: str,
    exact_output: Callable[[], bytes] | None,
    on_phase: Callable[[str], None],
) -> Compilation:
    """Statistics for what another optimiser made of `source`. `job` has no passes.

    With `exact_output`, which gives the tool's output without inexact float rules, it is verified too.
    """
    on_phase("select")
    with collector_paused():
        job.recorder = PhaseRecorder(False, None)  # Only a job that is recorded lists the entry points.
        job.run(output)
        if _SIZE_RECORD in source and _SIZE_RECORD not in output:
            job.run(source)  # The tool has stripped the record, but the code depends on the size as before.
        target = job.machine
        programs = _select(output, target, job.entry_points)
        entry_points = [_allocate(*pair) for pair in zip(job.entry_points, programs, strict=True)]
    verify_seconds = None
    if exact_output is not None:
        from wavec.verifier.entry_points import verify

        def recompile(exact_floats: bool, after_pass: Callable[[str, bytes], None] | None) -> bytes:
            spirv = exact_output() if exact_floats else output
            if after_pass is not None:
                after_pass(tool, spirv)
            return spirv

        on_phase("verify")
        started = time.thread_time()
        verifications = verify(source, programs, recompile)
        entry_points = [replace(e, verification=v) for e, v in zip(entry_points, verifications, strict=True)]
        verify_seconds = time.thread_time() - started
    return Compilation(
        spirv=output,
        target=target.name,
        phases=(),
        entry_points=tuple(entry_points),
        seconds=0.0,
        verify_seconds=verify_seconds,
    )


def lint_safely(spirv: bytes, target: Target, simulate: bool) -> Lint:
    started = time.thread_time()
    try:
        return lint_module(spirv, target, simulate=simulate)
    except Exception as error:  # Our failure to lint a shader must not cost the user its compile.
        message = str(error) if isinstance(error, Error) else f"internal error in lint: {error!r}"
    return Lint(error=message, seconds=time.thread_time() - started)


def _select(spirv: bytes, target: Target, entry_points: Sequence[EntryPoint]) -> list[Program]:
    """The module is good whatever the back end makes of it, so a failure here is reported and not raised."""
    try:
        return lower(spirv, target)
    except BUGS as error:
        return [
            Program.refused(entry.name, 0, target, f"internal error in select: {error!r}") for entry in entry_points
        ]


def _allocate(entry_point: EntryPoint, program: Program) -> EntryPoint:
    if program.is_complete:
        try:
            allocate(program)
            return replace(entry_point, stats=measure(program))
        except Error as error:
            program.is_complete, program.unsupported = False, str(error)
    return replace(entry_point, stats_error=program.unsupported)


def _verify(source: bytes, output: bytes, programs: list[Program], first: Job) -> tuple[list[Verification], float]:
    from wavec.verifier.entry_points import verify  # Brings in NumPy.

    def recompile(exact_floats: bool, after_pass: Callable[[str, bytes], None] | None) -> bytes:
        job = first.again()
        job.exact_floats, job.after_pass = exact_floats, after_pass
        return job.run(source)

    started = time.thread_time()
    if faults := find_faults(output, first.environment):
        job = first.again()
        job.validate_each_pass = True
        job.run(source)  # Raises, naming the pass.
        raise InternalError(f"the optimised module is invalid: {faults[0]}")
    return verify(source, programs, recompile), time.thread_time() - started
