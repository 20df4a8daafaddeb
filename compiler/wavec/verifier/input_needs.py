"""What a program's code says about the inputs that it needs."""

from functools import cached_property

import numpy as np

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program
from wavec.ir.arithmetic import GLSL
from wavec.spirv import op
from wavec.spirv.enums import Glsl

_INTEGER_TESTS = frozenset([*range(op.IEqual, op.SLessThanEqual + 1), op.BitwiseAnd])
_FLOAT_TESTS = frozenset([*range(op.FOrdEqual, op.FUnordGreaterThanEqual + 1), GLSL + Glsl.Step])
_LEVEL_OPERANDS = ("lod", "bias", "grad_x", "min_lod")
_LEVEL_QUERIES = (op.ImageQueryLod, op.ImageQueryLevels)


class InputNeeds:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.uses_addresses = False
        self.uses_mip_levels = False
        self.writes_shared_state = False
        for instruction in program.code:
            access, image = instruction.access, instruction.image
            if access is not None:
                self.uses_addresses |= access.space == wave.PHYSICAL
                if instruction.op != wave.LOAD and access.space not in (wave.SCRATCH, wave.OUTPUT):
                    self.writes_shared_state = True
            elif image is not None:
                self.writes_shared_state |= instruction.number == op.ImageWrite
                if instruction.number in _LEVEL_QUERIES or any(name in image.operands for name in _LEVEL_OPERANDS):
                    self.uses_mip_levels = True

    @cached_property
    def tested_integers(self) -> list[int]:
        """The constants that the code compares integers with, or masks them by."""
        return self._constants_of(_INTEGER_TESTS)

    @cached_property
    def tested_floats(self) -> list[float]:
        values = np.array(self._constants_of(_FLOAT_TESTS), np.uint32).view(np.float32)
        return [float(value) for value in values[np.isfinite(values)]]

    def _constants_of(self, operations: frozenset[int]) -> list[int]:
        tests = [test for test in self._program.code if test.op == wave.ALU and test.number in operations]
        return sorted({bits for test in tests for bits in _word_constants(test)}) or [0]


def _word_constants(test: Instruction) -> list[int]:
    return [source.number for source in test.sources if source.file == wave.CONSTANT and test.widths[0] <= 32]
