"""The registers that a wave needs to meet the hardware: for inputs on entry, descriptors, and outputs on exit."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final, final

from wavec.backend.program import BUFFER, CONSTANT, INPUT, LOAD, OUTPUT, SCALAR, VECTOR, Instruction, Program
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
# The descriptor that is in use.
_BUFFER_SGPRS: Final = 4
_IMAGE_SGPRS: Final = 8
_SAMPLER_SGPRS: Final = 4


@final
class InputDelivery:
    def __init__(self, program: Program) -> None:
        self._model = program.model
        self._varyings = sorted(program.inputs, key=lambda varying: varying.offset)
        self._offsets = [varying.offset for varying in self._varyings]

    def delivery(self, offset: int) -> int:
        """How the input at this byte offset arrives."""
        if not self._varyings:
            return FETCHED
        varying = self._varyings[max(bisect_right(self._offsets, offset) - 1, 0)]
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


def reserved_registers(program: Program) -> list[tuple[int, int, int]]:
    """Registers that the program does not name, each as its file and the first and last point at which it is in use."""
    inputs = InputDelivery(program)
    preloaded: dict[int, tuple[int, int, int]] = {}
    exported: dict[int, tuple[int, int, int]] = {}
    last_delivery = [-1, -1, -1, -1]
    descriptor_points: list[int] = []
    descriptor_sgprs = 0
    for index, instruction in enumerate(program.code):
        access, image = instruction.access, instruction.image
        if (offset := input_offset(instruction)) >= 0:
            delivery = inputs.delivery(offset)
            last_delivery[delivery] = 2 * index
            for word, dest in enumerate(instruction.dests if delivery == PRELOADED else []):
                preloaded[offset + 4 * word] = (dest.file, 0, 2 * index)
        elif image is not None or (access is not None and access.space == BUFFER):
            descriptor_points.append(2 * index)
            size = _BUFFER_SGPRS if image is None else _IMAGE_SGPRS
            if image is not None and "sampler" in image.operands:
                size += _SAMPLER_SGPRS
            descriptor_sgprs = max(descriptor_sgprs, size)
        elif access is not None and access.space == OUTPUT and program.model == ExecutionModel.Fragment:
            for word in range(len(instruction.sources) - 1):  # Colours are exported together, at the end.
                exported.setdefault(access.offset + 4 * word, (VECTOR, 2 * index + 1, 2 * len(program.code) - 1))
    reserved = [*preloaded.values(), *exported.values()]
    if program.code:
        reserved += [(SCALAR, 0, max(0, max(last_delivery)))] * _STAGE_SGPRS
    if descriptor_points:
        reserved += [(SCALAR, 0, descriptor_points[-1])] * _TABLE_SGPRS
        reserved += [(SCALAR, descriptor_points[0], descriptor_points[-1])] * descriptor_sgprs
    if last_delivery[INTERPOLATED] >= 0:
        reserved += [(VECTOR, 0, last_delivery[INTERPOLATED])] * _BARYCENTRIC_VGPRS
    if last_delivery[FETCHED] >= 0:
        reserved += [(VECTOR, 0, last_delivery[FETCHED])] * _VERTEX_INDEX_VGPRS
    return reserved
