"""A whole measured compile: the optimiser, then the back end, then verification and the lint."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from wavec.backend.estimate.statistics import estimate
from wavec.backend.program import Program
from wavec.driver.checks import AfterPass, Checks, checked
from wavec.driver.job import BUGS, Job, collector_paused, find_faults
from wavec.driver.measured_copy import measured_programs
from wavec.driver.pass_through import passed_through
from wavec.driver.phases import PhaseRecorder, tracing_allocations
from wavec.driver.specialize import bits_by_id
from wavec.errors import Error, InternalError, NewerModuleError
from wavec.ir.subgroup_size import RECORD_PREFIX
from wavec.records.results import Compilation, EntryPoint
from wavec.targets.target import Target

_SIZE_RECORD = RECORD_PREFIX.encode()


def compile_module(
    spirv: bytes,
    job: Job,
    checks: Checks,
    profile_memory: bool,
    on_phase: Callable[[str], None] | None,
) -> Compilation:
    with collector_paused(), tracing_allocations(profile_memory):
        recorder = PhaseRecorder(profile_memory, on_phase)
        try:
            run = job.run(spirv, recorder, list_entry_points=True)
        except NewerModuleError as newer:
            return passed_through(bytes(spirv), newer.reason, job.target, recorder, checks.verify, checks.lint)
        output, target = run.spirv, run.machine
        recorder.begin("select")
        bits = bits_by_id(bytes(spirv), checks.constants) if checks.constants else {}
        programs = _select(partial(measured_programs, output, target, bits), target, run.entry_points)
        recorder.end(sum(len(program.code) for program in programs))
        recorder.begin("allocate")
        entry_points = [_measure(*pair) for pair in zip(run.entry_points, programs, strict=True)]
        size = sum(len(program.code) for program in programs)
        programs.clear()
        recorder.end(size)
        seconds = recorder.seconds()
    source, on_phase = bytes(spirv), on_phase or (lambda _: None)
    if checks.verify:
        on_phase("verify")
        _check_output(source, output, job)
    compilation = Compilation(
        spirv=output,
        target=target.name,
        phases=tuple(recorder.phases),
        entry_points=tuple(entry_points),
        seconds=seconds,
        verify_seconds=None,
        remarks=run.remarks,
    )
    return checked(compilation, source, target, checks, partial(compile_exactly, source, job), True, on_phase)


def assess_output(
    source: bytes,
    output: bytes,
    job: Job,
    checks: Checks,
    tool: str,
    exact_output: Callable[[], bytes],
    on_phase: Callable[[str], None],
) -> Compilation:
    """Statistics and checks for what another optimiser made of `source`. `job` has no passes.

    `exact_output` gives the tool's output without inexact float rules.
    """
    on_phase("select")
    with collector_paused():
        run = job.run(output, list_entry_points=True)
        if _SIZE_RECORD in source and _SIZE_RECORD not in output:
            # The tool has stripped the record, but the code depends on the size as before.
            run = job.run(source, list_entry_points=True)
        target = run.machine
        bits = bits_by_id(source, checks.constants) if checks.constants else {}
        programs = _select(partial(measured_programs, output, target, bits), target, run.entry_points)
        entry_points = [_measure(*pair) for pair in zip(run.entry_points, programs, strict=True)]

    def exact(after_pass: AfterPass | None) -> bytes:
        if after_pass is not None:
            after_pass(tool, exact_output())
        return exact_output()

    if checks.verify:
        on_phase("verify")
    compilation = Compilation(
        spirv=output, target=target.name, phases=(), entry_points=tuple(entry_points), seconds=0.0, verify_seconds=None
    )
    return checked(compilation, source, target, checks, exact, False, on_phase)


def _select(select: Callable[[], list[Program]], target: Target, entry_points: Sequence[EntryPoint]) -> list[Program]:
    """The module is good whatever the back end makes of it, so a failure here is reported and not raised."""
    try:
        return select()
    except BUGS as error:
        return [
            Program.refused(entry.name, 0, target, f"internal error in select: {error!r}") for entry in entry_points
        ]


def _measure(entry_point: EntryPoint, program: Program) -> EntryPoint:
    if not program.is_complete:
        return replace(entry_point, stats_error=program.unsupported)
    try:
        stats = estimate(program)
    except Error as error:  # The target has no room for it.
        return replace(entry_point, stats_error=str(error))
    except BUGS as error:
        return replace(entry_point, stats_error=f"internal error in the estimate: {error!r}")
    return replace(entry_point, stats=stats, unknown_instructions=tuple(sorted(program.unknown)))


def _check_output(source: bytes, output: bytes, job: Job) -> None:
    if faults := find_faults(output, job.environment):
        Job(job.environment, job.passes, job.target, validate_each_pass=True).run(source)  # Raises, naming the pass.
        raise InternalError(f"the optimised module is invalid: {faults[0]}")


def compile_exactly(source: bytes, job: Job, after_pass: AfterPass | None) -> bytes:
    return Job(job.environment, job.passes, job.target, exact_floats=True, after_pass=after_pass).run(source).spirv
