"""A whole measured compile: the optimiser, then the back end, then verification and the lint."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from wavec.backend.allocate import allocate
from wavec.backend.estimate.statistics import estimate
from wavec.backend.lower import lower
from wavec.backend.program import Program
from wavec.driver.job import BUGS, Job, collector_paused, find_faults
from wavec.driver.lint import lint_module
from wavec.driver.measured_copy import measured_programs
from wavec.driver.pass_through import passed_through
from wavec.driver.phases import PhaseRecorder, tracing_allocations
from wavec.driver.specialize import Value, bits_by_id
from wavec.errors import Error, InternalError, NewerModuleError
from wavec.ir.subgroup_size import RECORD_PREFIX
from wavec.records.findings import Lint
from wavec.records.results import Compilation, EntryPoint
from wavec.targets.target import Target

_AfterPass = Callable[[str, bytes], None] | None
_Result = TypeVar("_Result")
_Recompile = Callable[[bool, _AfterPass], bytes]

_SIZE_RECORD = RECORD_PREFIX.encode()


def compile_module(
    spirv: bytes,
    job: Job,
    constants: Mapping[str, Value],
    verify: bool,
    lint: bool,
    profile_memory: bool,
    on_phase: Callable[[str], None] | None,
) -> Compilation:
    with collector_paused(), tracing_allocations(profile_memory):
        recorder = PhaseRecorder(profile_memory, on_phase)
        try:
            run = job.run(spirv, recorder, list_entry_points=True)
        except NewerModuleError as newer:
            return passed_through(bytes(spirv), newer.reason, job.target, recorder, verify, lint)
        output, target = run.spirv, run.machine
        recorder.begin("select")
        bits = bits_by_id(bytes(spirv), constants) if constants else {}
        programs = _select(partial(measured_programs, output, target, bits), target, run.entry_points)
        recorder.end(sum(len(program.code) for program in programs))
        recorder.begin("allocate")
        entry_points = [_measure(*pair) for pair in zip(run.entry_points, programs, strict=True)]
        size = sum(len(program.code) for program in programs)
        programs.clear()
        recorder.end(size)
        seconds = recorder.seconds()
    verify_seconds = None
    if verify:
        if on_phase is not None:
            on_phase("verify")
        source = bytes(spirv)
        _check_output(source, output, job)
        entry_points, verify_seconds = _verify(
            source, output, target, bits, entry_points, partial(_recompile, source, job)
        )
    if lint and on_phase is not None:
        on_phase("lint")
    return Compilation(
        spirv=output,
        target=target.name,
        phases=tuple(recorder.phases),
        entry_points=tuple(entry_points),
        seconds=seconds,
        verify_seconds=verify_seconds,
        remarks=run.remarks,
        lint=lint_safely(bytes(spirv), target, verify) if lint else None,
    )


def assess_output(
    source: bytes,
    output: bytes,
    job: Job,
    constants: Mapping[str, Value],
    tool: str,
    exact_output: Callable[[], bytes] | None,
    on_phase: Callable[[str], None],
) -> Compilation:
    """Statistics for what another optimiser made of `source`. `job` has no passes.

    With `exact_output`, which gives the tool's output without inexact float rules, it is verified too.
    """
    on_phase("select")
    with collector_paused():
        run = job.run(output, list_entry_points=True)
        if _SIZE_RECORD in source and _SIZE_RECORD not in output:
            # The tool has stripped the record, but the code depends on the size as before.
            run = job.run(source, list_entry_points=True)
        target = run.machine
        bits = bits_by_id(source, constants) if constants else {}
        programs = _select(partial(measured_programs, output, target, bits), target, run.entry_points)
        entry_points = [_measure(*pair) for pair in zip(run.entry_points, programs, strict=True)]
    verify_seconds = None
    if exact_output is not None:

        def recompile(exact_floats: bool, after_pass: _AfterPass) -> bytes:
            spirv = exact_output() if exact_floats else output
            if after_pass is not None:
                after_pass(tool, spirv)
            return spirv

        on_phase("verify")
        entry_points, verify_seconds = _verify(source, output, target, bits, entry_points, recompile)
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


def _select(select: Callable[[], list[Program]], target: Target, entry_points: Sequence[EntryPoint]) -> list[Program]:
    """The module is good whatever the back end makes of it, so a failure here is reported and not raised."""
    try:
        return select()
    except BUGS as error:
        return [
            Program.refused(entry.name, 0, target, f"internal error in select: {error!r}") for entry in entry_points
        ]


def _attempt(step: Callable[[Program], _Result], program: Program) -> _Result | None:
    """A program that the target has no room for is left with the reason."""
    if program.is_complete:
        try:
            return step(program)
        except Error as error:
            program.is_complete, program.unsupported = False, str(error)
    return None


def _measure(entry_point: EntryPoint, program: Program) -> EntryPoint:
    try:
        stats = _attempt(estimate, program)
    except BUGS as error:
        return replace(entry_point, stats_error=f"internal error in the estimate: {error!r}")
    if stats is None:
        return replace(entry_point, stats_error=program.unsupported)
    return replace(entry_point, stats=stats, unknown_instructions=tuple(sorted(program.unknown)))


def _check_output(source: bytes, output: bytes, job: Job) -> None:
    if faults := find_faults(output, job.environment):
        Job(job.environment, job.passes, job.target, validate_each_pass=True).run(source)  # Raises, naming the pass.
        raise InternalError(f"the optimised module is invalid: {faults[0]}")


def _recompile(source: bytes, job: Job, exact_floats: bool, after_pass: _AfterPass) -> bytes:
    again = Job(job.environment, job.passes, job.target, exact_floats=exact_floats, after_pass=after_pass)
    return again.run(source).spirv


def _verify(
    source: bytes,
    output: bytes,
    target: Target,
    bits: dict[int, int],
    entry_points: list[EntryPoint],
    recompile: _Recompile,
) -> tuple[list[EntryPoint], float]:
    """The entry points with their verifications, and the time that those took."""
    from wavec.verifier.entry_points import verify  # Brings in NumPy.

    started = time.thread_time()
    with collector_paused():
        programs = _select(partial(lower, output, target, spec_values=bits), target, entry_points)
        for program in programs:
            _attempt(allocate, program)
    pairs = zip(entry_points, verify(source, programs, recompile, bits), strict=True)
    return [replace(entry, verification=verification) for entry, verification in pairs], time.thread_time() - started
