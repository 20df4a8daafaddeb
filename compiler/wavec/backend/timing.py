"""What each instruction of a program costs. The static estimate and the simulator's clock both go by it."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import abi, costs
from wavec.backend import program as wave
from wavec.backend.program import CONSTANT, Instruction, Program
from wavec.spirv import op

SKIPPED: Final = -1
"""In place of the cycles of an instruction that hardware would not run, and that so waits for nothing."""


@final
class Timing:
    def __init__(self, program: Program) -> None:
        self.units = [0] * (wave.BRANCH + 1)  # Machine instructions in the code, by unit.
        self.issue = [SKIPPED] * len(program.code)  # Cycles until the next instruction can start.
        self.latency = [0] * len(program.code)  # Further cycles until the results can be read.
        target = program.target
        inputs = abi.Inputs(program)
        fused = _fused_multiplies(program)
        vector_cycles = -(-target.wave_size // target.lanes_per_cycle)
        for index, instruction in enumerate(program.code):
            unit, count = costs.expansion(instruction, target, inputs)
            if unit == wave.NO_UNIT or index in fused:
                continue
            moves = costs.operand_moves(instruction)
            self.units[unit] += count
            self.units[wave.VALU] += moves
            if costs.is_transcendental(instruction):
                count += costs.TRANSCENDENTAL_PASSES - 1
            is_vector = unit == wave.VALU or unit == wave.VMEM or unit == wave.LDS
            self.issue[index] = moves * vector_cycles + count * (vector_cycles if is_vector else 1)
            self.latency[index] = costs.LATENCY.get(unit, 0)


def _fused_multiplies(program: Program) -> set[int]:
    """The indices of float multiplications whose one reader is an addition, which then does both."""
    code = program.code
    writers = [[-1] * count for count in program.register_counts]
    readers: dict[int, list[int]] = {}
    for index, instruction in enumerate(code):
        for reg in instruction.sources:
            if reg.file < CONSTANT and (writer := writers[reg.file][reg.number]) >= 0:
                readers[writer].append(index)
        is_product = _is_operation(instruction, op.FMul)
        if is_product:
            readers[index] = []
        for position, reg in enumerate(instruction.dests):
            if reg.file < CONSTANT:
                writers[reg.file][reg.number] = index if is_product and position == 0 else -1
    by_addition = {
        uses[0]: product
        for product, uses in readers.items()
        if len(uses) == 1 and (_is_operation(code[uses[0]], op.FAdd) or _is_operation(code[uses[0]], op.FSub))
    }
    return set(by_addition.values())


def _is_operation(instruction: Instruction, operation: int) -> bool:
    return instruction.op == wave.ALU and instruction.number == operation
