"""The statistics of an allocated program."""

from __future__ import annotations

from typing import Final

from wavec.backend import abi, costs
from wavec.backend import program as wave
from wavec.backend.intervals import Loops
from wavec.backend.occupancy import occupancy
from wavec.backend.program import CONSTANT, MASK, SCALAR, VECTOR, Instruction, Program
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel
from wavec.stats import Stats

_LDS_BYTES_PER_FRAGMENT_INPUT: Final = 48
_LOCATION_BYTES: Final = 16


def measure(program: Program) -> Stats:
    target = program.target
    loops = Loops(program.code)
    units, cycles = _count(program, loops)
    registers, slots = program.register_counts, program.spill_slots
    sgprs = registers[SCALAR] + registers[MASK] * target.sgprs_per_mask
    spilled_sgprs = slots[SCALAR] + slots[MASK] * target.sgprs_per_mask
    width, height, depth = program.workgroup_size
    lds_bytes = program.shared_bytes + _LDS_BYTES_PER_FRAGMENT_INPUT * _fragment_inputs(program)
    kinds = [instruction.op for instruction in program.code]
    return Stats(
        sgprs=sgprs,
        vgprs=registers[VECTOR],
        spilled_sgprs=spilled_sgprs,
        spilled_vgprs=slots[VECTOR],
        scratch_bytes=(program.scratch_bytes + 4 * slots[VECTOR]) * target.wave_size + 4 * spilled_sgprs,
        lds_bytes=program.shared_bytes,
        occupancy=occupancy(target, registers[VECTOR], sgprs, lds_bytes, width * height * depth),
        instructions=sum(units) - units[wave.NO_UNIT],
        valu=units[wave.VALU],
        salu=units[wave.SALU],
        smem=units[wave.SMEM],
        vmem=units[wave.VMEM],
        lds=units[wave.LDS],
        branch=units[wave.BRANCH],
        loops=len(loops.last_of),
        uniform_branches=kinds.count(wave.JUMP_IF) + kinds.count(wave.JUMP_UNLESS),
        divergent_branches=kinds.count(wave.SPLIT),
        cycles=cycles,
    )


def _fragment_inputs(program: Program) -> int:
    if program.model != ExecutionModel.Fragment:
        return 0
    return sum(-(-varying.layout.size // _LOCATION_BYTES) for varying in program.inputs if varying.built_in < 0)


def _count(program: Program, loops: Loops) -> tuple[list[int], int]:
    """Instructions by unit, and the cycles of a wave that issues in order and waits for a load at its first use."""
    target = program.target
    inputs = abi.Inputs(program)
    fused = _fused_multiplies(program)
    vector_cycles = -(-target.wave_size // target.lanes_per_cycle)
    units = [0] * (wave.BRANCH + 1)
    ready = [[0] * count for count in program.register_counts]
    clock = cycles = 0  # The clock passes through each loop once.
    for index, instruction in enumerate(program.code):
        unit, count = costs.expansion(instruction, target, inputs)
        if unit == wave.NO_UNIT or index in fused:
            continue
        moves = costs.operand_moves(instruction)
        units[unit] += count
        units[wave.VALU] += moves
        before = clock
        for reg in instruction.sources:
            if reg.file < CONSTANT:
                clock = max(clock, ready[reg.file][reg.number])
        cycles += (clock - before) * loops.trips(index)
        if costs.is_transcendental(instruction):
            count += costs.TRANSCENDENTAL_PASSES - 1
        issue = moves * vector_cycles + count * (vector_cycles if unit in (wave.VALU, wave.VMEM, wave.LDS) else 1)
        clock += issue
        cycles += issue * loops.trips(index)
        for reg in instruction.dests:
            if reg.file < CONSTANT:
                ready[reg.file][reg.number] = clock + costs.LATENCY.get(unit, 0)
    return units, cycles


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
