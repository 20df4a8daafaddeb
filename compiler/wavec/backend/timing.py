"""What each instruction of a program costs. The static estimate and the simulator's clock both go by it."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from wavec.backend import abi, costs
from wavec.backend import program as wave
from wavec.backend.program import CONSTANT, Instruction, Program
from wavec.spirv import op

SKIPPED: Final = -1
"""In place of the cycles of an instruction that hardware would not run, and that so waits for nothing."""


@final
class Timing:
    def __init__(self, program: Program, idle: set[Instruction] | None = None) -> None:
        self.units = [0] * (wave.BRANCH + 1)  # Machine instructions in the code, by unit.
        self.issue = [SKIPPED] * len(program.code)  # Cycles until the next instruction can start.
        self.latency = [0] * len(program.code)  # Further cycles until the results can be read.
        target = program.target
        inputs = abi.InputDelivery(program)
        is_fused = _fused_multiplies(program)
        vector_cycles = -(-target.wave_size // target.lanes_per_cycle)
        for index, instruction in enumerate(program.code):
            unit, count = costs.expansion(instruction, target, inputs)
            if unit == wave.NO_UNIT or is_fused[index] or (idle is not None and instruction in idle):
                continue
            moves = costs.operand_moves(instruction)
            self.units[unit] += count
            self.units[wave.VALU] += moves
            if costs.is_transcendental(instruction):
                count += costs.TRANSCENDENTAL_PASSES - 1
            is_vector = unit == wave.VALU or unit == wave.VMEM or unit == wave.LDS
            self.issue[index] = moves * vector_cycles + count * (vector_cycles if is_vector else 1)
            self.latency[index] = costs.LATENCY.get(unit, 0)


@final
@mypyc_attr(acyclic=True)
class _Product:
    def __init__(self, index: int) -> None:
        self.index = index
        self.reads = 0
        self.reader = 0


def _fused_multiplies(program: Program) -> list[bool]:
    """By index, whether it is a float multiplication whose one reader is an addition, which then does both."""
    code = program.code
    holders: list[list[_Product | None]] = [[None] * count for count in program.register_counts]
    products: list[_Product] = []
    for index, instruction in enumerate(code):
        for reg in instruction.sources:
            if reg.file < CONSTANT and (read := holders[reg.file][reg.number]) is not None:
                read.reads += 1
                read.reader = index
        for reg in instruction.dests:
            holders[reg.file][reg.number] = None
        if _is_operation(instruction, op.FMul):
            products.append(_Product(index))
            holders[instruction.dests[0].file][instruction.dests[0].number] = products[-1]
    is_fused, has_product = [False] * len(code), [False] * len(code)
    for product in reversed(products):
        reader = code[product.reader]
        if product.reads == 1 and (_is_operation(reader, op.FAdd) or _is_operation(reader, op.FSub)):
            is_fused[product.index] = not has_product[product.reader]
            has_product[product.reader] = True
    return is_fused


def _is_operation(instruction: Instruction, operation: int) -> bool:
    return instruction.op == wave.ALU and instruction.number == operation
