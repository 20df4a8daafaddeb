"""One module's way through the compiler: read, validate, optimise, write, free."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wavec.errors import InternalError, InvalidModuleError
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.subgroup_size import check_target, required_size
from wavec.ir.summary import count_instructions, entry_points_of
from wavec.ir.writer import write
from wavec.passes.context import PassContext
from wavec.passes.indexes import unsign_negative_indexes
from wavec.passes.pipeline import plan
from wavec.passes.registry import Step
from wavec.targets.built_in import DEFAULT_TARGET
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


def find_faults(spirv: bytes, environment: Environment) -> list[Diagnostic]:
    module = Module()
    try:
        _read(module, _as_bytes(spirv))
        return check_module(module, environment)
    except InvalidModuleError as error:
        return error.diagnostics
    finally:
        module.release()


def _read(module: Module, spirv: bytes) -> None:
    try:
        read_into(module, spirv)
    except InvalidModuleError as error:
        from wavec.validator.diagnostics import with_text

        raise InvalidModuleError(with_text(module, error.diagnostics)) from None


def _write(context: PassContext) -> bytes:
    if context.module.changed:
        unsign_negative_indexes(context)
    return write(context.module)


def _as_bytes(spirv: bytes) -> bytes:
    return spirv if type(spirv) is bytes else bytes(memoryview(spirv))


class Job:
    """Runs passes over one module. Set the optional attributes before `run`."""

    def __init__(self, environment: Environment, passes: Sequence[str] | None, target: Target | None = None) -> None:
        """With no `target`, the output is portable."""
        self.environment = environment
        self.target = target
        self.steps = plan(passes, target is not None)
        self.wants_remarks = False
        self.recorder: PhaseRecorder | None = None
        self.validate_each_pass = False
        self.exact_floats = False
        self.after_pass: Callable[[str, bytes], None] | None = None
        self.machine = target or DEFAULT_TARGET  # After `run`, the one on which to measure and simulate the output.
        self.entry_points: tuple[EntryPoint, ...] = ()  # Listed if the job is recorded, or a subgroup size is required.
        self.remarks: tuple[Remark, ...] = ()
        self._phase = ""

    def again(self) -> Job:
        """A job with the same passes, and none of the optional attributes."""
        job = Job(self.environment, [], self.target)
        job.steps = self.steps
        return job

    def run(self, spirv: bytes) -> bytes:
        spirv = _as_bytes(spirv)
        module = Module()
        try:
            output = self._transform(module, spirv)
            self._begin("free")
        except BUGS as error:
            raise InternalError(f"internal error in {self._phase}: {error!r}") from error
        finally:
            module.release()
        del module
        if self.recorder is not None:
            self.recorder.end(0)
        return output

    def _transform(self, module: Module, spirv: bytes) -> bytes:
        self._begin("read")
        _read(module, spirv)
        self._end(module, changed=True)
        self._begin("validate")
        if faults := check_module(module, self.environment):
            raise InvalidModuleError(faults)
        if self.target is not None:
            check_target(module, self.target)
        module.forget_input()
        self._end(module, changed=False)
        context = PassContext(module, self.target, self.exact_floats)
        self.machine = context.machine
        if self.wants_remarks:
            from wavec.passes.remark_log import RemarkLog

            context.remarks = RemarkLog(module)
        for step in self.steps:
            if step.is_due(context):
                self._run_pass(context, step)
        if context.remarks is not None:
            self.remarks = context.remarks.remarks()
        self._begin("write")
        output = _write(context)
        is_listed = self.recorder is not None or required_size(module) is not None
        self.entry_points = entry_points_of(module) if is_listed else ()
        self._end(module, changed=False)
        return output

    def _run_pass(self, context: PassContext, step: Step) -> None:
        module = context.module
        self._begin(step.name)
        changed = step.run(context)
        self._end(module, changed)
        if changed and self.validate_each_pass and (faults := find_faults(_write(context), self.environment)):
            raise InternalError(f"the {step.name} pass left the module invalid: {faults[0]}")
        if self.after_pass is not None:
            self.after_pass(step.name, _write(context))

    def _begin(self, phase: str) -> None:
        self._phase = phase
        if self.recorder is not None:
            self.recorder.begin(phase)

    def _end(self, module: Module, changed: bool) -> None:
        if self.recorder is not None:
            self.recorder.end(count_instructions(module) if changed else None)
