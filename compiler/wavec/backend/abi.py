"""What a wave holds in registers when it starts."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final, final

from wavec.backend.program import CONSTANT, INPUT, LOAD, SCALAR, VECTOR, Instruction, Program, Varying
from wavec.spirv.enums import BuiltIn, ExecutionModel

# How an input reaches the shader.
PRELOADED: Final = 0  # It is in a register on entry.
INTERPOLATED: Final = 1
FLAT: Final = 2
FETCHED: Final = 3  # From memory.

_BARYCENTRIC_VGPRS: Final = 2
_VERTEX_INDEX_VGPRS: Final = 1
_TABLE_SGPRS: Final = 2  # The address of the descriptor tables.
_STAGE_SGPRS: Final = 2  # Where the stage's inputs and scratch memory are.


@final
class Inputs:
    def __init__(self, program: Program) -> None:
        self._model = program.model
        self._varyings = sorted(program.inputs, key=lambda varying: varying.offset)
        self._offsets = [varying.offset for varying in self._varyings]

    def delivery(self, offset: int) -> int:
        """How the input at this byte offset arrives."""
        if not self._varyings:
            return FETCHED
        varying: Varying = self._varyings[max(bisect_right(self._offsets, offset) - 1, 0)]
        if varying.built_in >= 0 and varying.built_in != BuiltIn.PointCoord:
            return PRELOADED
        if self._model != ExecutionModel.Fragment:
            return FETCHED
        return FLAT if varying.is_flat else INTERPOLATED


def input_offset(instruction: Instruction) -> int:
    """Where a load reads the invocation's inputs, leaving out any dynamic index; -1 for other instructions."""
    access = instruction.access
    if instruction.op != LOAD or access is None or access.space != INPUT:
        return -1
    address = instruction.sources[0]
    return (access.offset + (address.number if address.file == CONSTANT else 0)) & 0xFFFFFFFF


def entry_registers(program: Program) -> list[tuple[int, int]]:
    """The file of each register that is occupied on entry, and the index of the last instruction that needs it."""
    inputs = Inputs(program)
    preloaded: dict[int, tuple[int, int]] = {}
    last_delivery = [-1, -1, -1, -1]
    last_access = 0
    for index, instruction in enumerate(program.code):
        offset = input_offset(instruction)
        if offset >= 0:
            delivery = inputs.delivery(offset)
            last_delivery[delivery] = index
            for word, dest in enumerate(instruction.dests if delivery == PRELOADED else []):
                preloaded[offset + 4 * word] = (dest.file, index)
        elif instruction.access is not None or instruction.image is not None:
            last_access = index
    occupied = [*preloaded.values(), *[(SCALAR, last_access)] * _TABLE_SGPRS]
    occupied += [(SCALAR, max(0, max(last_delivery)))] * _STAGE_SGPRS
    if last_delivery[INTERPOLATED] >= 0:
        occupied += [(VECTOR, last_delivery[INTERPOLATED])] * _BARYCENTRIC_VGPRS
    if last_delivery[FETCHED] >= 0:
        occupied += [(VECTOR, last_delivery[FETCHED])] * _VERTEX_INDEX_VGPRS
    return occupied
