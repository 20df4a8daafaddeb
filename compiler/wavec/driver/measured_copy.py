"""The programs that statistics describe: those of a private copy of the output, compiled as a driver would."""

from collections.abc import Mapping

from wavec.backend.lower import lower_to_measure, shared_bytes
from wavec.backend.program import Program
from wavec.driver.specialize import fix_all
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.passes.as_driver.sequence import compile_as_driver
from wavec.targets.target import Target


def measured_programs(spirv: bytes, target: Target, bits: Mapping[int, int]) -> list[Program]:
    """`bits` are the pipeline's constants by id."""
    module = Module()
    try:
        read_into(module, spirv)
        module.forget_input()
        has_new_constants = fix_all(module, bits)
        declared = shared_bytes(module, target)  # A driver lays shared memory out before it finds any of it unused.
        compile_as_driver(module, target, has_new_constants)
        programs = lower_to_measure(module, target)
        if len(programs) == 1:
            programs[0].shared_bytes = max(programs[0].shared_bytes, declared)
        return programs
    finally:
        module.release()
