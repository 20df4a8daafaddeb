"""Quads and derivatives. A quad is four consecutive lanes, of several waves if those are narrower."""

from typing import Any, Final

import numpy as np

from wavec.backend.program import Instruction, Program
from wavec.simulator.batch import Batch, Step
from wavec.simulator.operands import reader, writer
from wavec.simulator.registers import Registers, either
from wavec.simulator.state import Array
from wavec.spirv import op

# For each lane of a quad, the lanes whose difference it takes.
_FINE_X: Final = (np.array([1, 1, 3, 3]), np.array([0, 0, 2, 2]))
_FINE_Y: Final = (np.array([2, 3, 2, 3]), np.array([0, 1, 0, 1]))
_PAIRS: Final[dict[int, tuple[Array, Array]]] = {
    op.DPdx: _FINE_X,
    op.DPdy: _FINE_Y,
    op.DPdxFine: _FINE_X,
    op.DPdyFine: _FINE_Y,
    op.DPdxCoarse: (np.full(4, 1), np.full(4, 0)),
    op.DPdyCoarse: (np.full(4, 2), np.full(4, 0)),
}


def any_in_quad(registers: Registers, flags: Array) -> Array:
    """Four bools are one 32-bit word."""
    words = np.ascontiguousarray(registers.spread(flags)).reshape(-1).view(np.uint32)
    result: Array = (words != 0).repeat(4).reshape(registers.shape)
    return result


def derivative(registers: Registers, opcode: int, data: Array) -> Any:
    quads = registers.spread(data).reshape(-1, 4)
    plus, minus = _PAIRS[opcode]
    return (quads.take(plus, axis=1) - quads.take(minus, axis=1)).reshape(registers.shape)


def derivative_poison(registers: Registers, poison: Array | None) -> Array | None:
    """A derivative needs the whole quad to be active and defined."""
    unusable = ~registers.active
    return registers.if_active(any_in_quad(registers, unusable if poison is None else unusable | poison))


def decode_derivative(instruction: Instruction, program: Program) -> Step:
    width = instruction.widths[0]
    read, write = reader(instruction.sources, "f", width), writer(instruction, width)

    def step(batch: Batch) -> None:
        registers = batch.registers
        data, poison = read(registers)
        result = derivative(registers, instruction.number, data)
        nans = registers.if_active(np.isnan(result)) if batch.poison_nans else None
        write(registers, result, either(derivative_poison(registers, poison), nans))

    return step
