"""The programs that statistics describe: those of a private copy of the output, compiled as a driver would."""

from collections.abc import Mapping

from wavec.backend.lower import OPTIMISED, lower_module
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
        compile_as_driver(module, target, fix_all(module, bits))
        return lower_module(module, target, OPTIMISED, {})
    finally:
        module.release()
