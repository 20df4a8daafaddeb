"""One module's way through the compiler: read, validate, optimise, write, free."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wavec.analysis.staleness import stale_analysis
from wavec.errors import NEWER, InternalError, InvalidModuleError, NewerModuleError, malformed
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.subgroup_size import check_target, required_size
from wavec.ir.summary import count_instructions, entry_points_of
from wavec.ir.writer import write
from wavec.passes.context import PassContext
from wavec.passes.indexes import unsign_negative_indexes
from wavec.passes.pipeline import plan
from wavec.passes.registry import LEGALIZE, MAY_LEAVE_FAULTS
from wavec.passes.steps import Step
from wavec.spirv.newer import damage_or
from wavec.targets.environment import Environment
from wavec.targets.target import Target
from wavec.validator.whole_module import check_module

if TYPE_CHECKING:
    from wavec.driver.phases import PhaseRecorder
    from wavec.records.diagnostic import Diagnostic
    from wavec.records.remarks import Remark
    from wavec.records.results import EntryPoint

BUGS = (AssertionError, LookupError, TypeError, AttributeError, ArithmeticError)
"""The exceptions that a fault in wavec itself would raise."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """A compile frees all it makes, so collections during one would only cost time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def find_faults(spirv: bytes, environment: Environment, before_legalizing: bool = False) -> list[Diagnostic]:
    try:
        require_valid(spirv, environment, before_legalizing)
    except InvalidModuleError as error:
        return error.diagnostics
    return []


def require_valid(spirv: bytes, environment: Environment, before_legalizing: bool = False) -> None:
    module = Module()
    try:
        _read(module, _as_bytes(spirv))
        if faults := check_module(module, environment, before_legalizing):
            raise InvalidModuleError(faults)
    finally:
        module.release()


def _read(module: Module, spirv: bytes) -> None:
    try:
        read_into(module, spirv)
    except InvalidModuleError as error:
        from wavec.validator.diagnostics import with_text  # Loads `dataclasses`, which takes as long as a compile.

        found = damage_or(error, module.words) if isinstance(error, NewerModuleError) else error
        raise type(found)(with_text(module, found.diagnostics)) from None


def _write(context: PassContext) -> bytes:
    if context.module.changed:
        unsign_negative_indexes(context)
    return write(context.module)


def _after_pass(name: str, faults: list[Diagnostic]) -> list[Diagnostic]:
    """Their offsets are in no file that the user has."""
    from dataclasses import replace

    return [replace(fault, message=f"after {name}: {fault.message}", offset=None) for fault in faults]


def _as_bytes(spirv: bytes) -> bytes:
    return spirv if type(spirv) is bytes else bytes(memoryview(spirv))


class Job:
    """What to do to a module. It can be run on any number of them."""

    def __init__(
        self,
        environment: Environment,
        passes: Sequence[str] | None,
        target: Target | None = None,
        *,
        stop_after: int | None = None,
        remarks: bool = False,
        exact_floats: bool = False,
        validate_each_pass: bool = False,
        check_analyses: bool = False,
        after_pass: Callable[[str, bytes], None] | None = None,
    ) -> None:
        """With no `target`, the output is portable. `after_pass` is given each pass's name and the module it left."""
        self.environment = environment
        self.passes = passes
        self.target = target
        self.steps = plan(passes, target is not None)[:stop_after]
        self.wants_remarks = remarks
        self.exact_floats = exact_floats
        self.validate_each_pass = validate_each_pass
        self.check_analyses = check_analyses
        self.after_pass = after_pass

    def run(self, spirv: bytes, recorder: PhaseRecorder | None = None, *, list_entry_points: bool = False) -> Run:
        return Run(self, _as_bytes(spirv), recorder, list_entry_points)


class Run:
    """A job done on one module."""

    spirv: bytes
    machine: Target  # The one on which to measure and simulate the output.
    entry_points: tuple[EntryPoint, ...]  # Listed if that was asked for, or if a subgroup size is required.
    remarks: tuple[Remark, ...]

    def __init__(self, job: Job, spirv: bytes, recorder: PhaseRecorder | None, list_entry_points: bool) -> None:
        self._job = job
        self._recorder = recorder
        self._phase = ""
        self._awaits_legalizing = any(step.name == LEGALIZE for step in job.steps)
        module = Module()
        try:
            self._load(module, spirv)
            self._transform(module, list_entry_points)
            self._begin("free")
        except NewerModuleError as newer:
            # Passed on without one of these passes, the module would be wrong and not just slow.
            if needed := [step.name for step in job.steps if step.name in MAY_LEAVE_FAULTS]:
                message = f"{needed[0]} cannot run, since {newer.reason}"
                raise malformed(NEWER, newer.diagnostics[0].offset or 0, message) from None
            raise
        except BUGS as error:
            raise InternalError(f"internal error in {self._phase}: {error!r}") from error
        finally:
            module.release()
        del module
        if recorder is not None:
            recorder.end(0)

    def _load(self, module: Module, spirv: bytes) -> None:
        self._begin("read")
        _read(module, spirv)
        self._end(module, changed=True)
        self._begin("validate")
        if faults := check_module(module, self._job.environment, self._awaits_legalizing):
            raise InvalidModuleError(faults)
        if self._job.target is not None:
            check_target(module, self._job.target)
        module.forget_input()
        self._end(module, changed=False)

    def _transform(self, module: Module, list_entry_points: bool) -> None:
        job = self._job
        context = PassContext(module, job.target, job.exact_floats)
        if job.wants_remarks:
            from wavec.passes.remark_log import RemarkLog  # Loads `dataclasses` too.

            context.remarks = RemarkLog(module)
        for step in job.steps:
            if step.is_due(context):
                self._run_pass(context, step)
        self.machine = context.machine
        self.remarks = () if context.remarks is None else context.remarks.remarks()
        self._begin("write")
        self.spirv = _write(context)
        self.entry_points = entry_points_of(module) if list_entry_points or required_size(module) is not None else ()
        self._end(module, changed=False)

    def _run_pass(self, context: PassContext, step: Step) -> None:
        job, module = self._job, context.module
        self._begin(step.name)
        changed = step.run(context)
        if step.name in MAY_LEAVE_FAULTS and (changed or self._awaits_legalizing):
            self._awaits_legalizing &= step.name != LEGALIZE
            if faults := self._faults_of(context):
                raise InvalidModuleError(_after_pass(step.name, faults))
        self._end(module, changed)
        if job.check_analyses:
            for function in module.defined_functions():
                if stale := stale_analysis(function):
                    raise InternalError(f"the {step.name} pass left a stale {stale} in the cache")
        if changed and job.validate_each_pass and (faults := self._faults_of(context)):
            raise InternalError(f"the {step.name} pass left the module invalid: {faults[0]}")
        if job.after_pass is not None:
            job.after_pass(step.name, _write(context))

    def _faults_of(self, context: PassContext) -> list[Diagnostic]:
        return find_faults(_write(context), self._job.environment, self._awaits_legalizing)

    def _begin(self, phase: str) -> None:
        self._phase = phase
        if self._recorder is not None:
            self._recorder.begin(phase)

    def _end(self, module: Module, changed: bool) -> None:
        if self._recorder is not None:
            self._recorder.end(count_instructions(module) if changed else None)
