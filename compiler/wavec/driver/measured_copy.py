"""The programs that statistics describe: those of a private copy of the output, compiled as a driver would."""

from collections.abc import Mapping

from wavec.backend.lower import lower_to_measure, shared_bytes
from wavec.backend.program import Program
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.spec_constants import fix_all
from wavec.passes.as_driver.sequence import compile_as_driver
from wavec.passes.as_driver.shared_memory import drop_unread_shared
from wavec.targets.target import Target


def measured_programs(spirv: bytes, target: Target, bits: Mapping[int, int]) -> list[Program]:
    """`bits` are the pipeline's constants by id."""
    module = Module()
    try:
        read_into(module, spirv)
        module.forget_input()
        is_changed = fix_all(module, bits) | drop_unread_shared(module)
        declared = shared_bytes(module, target)  # A driver lays shared memory out before it finds any code dead.
        compile_as_driver(module, target, is_changed)
        programs = lower_to_measure(module, target)
        if len(programs) == 1:
            programs[0].shared_bytes = max(programs[0].shared_bytes, declared)
        return programs
    finally:
        module.release()
