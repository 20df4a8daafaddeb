"""What ACO leaves out: the clearing of a mask, a barrier for one wave, and jumps that gain nothing."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program
from wavec.spirv.enums import ExecutionModel

_LONGEST_UNSKIPPED: Final = 4
_CONDITIONAL_JUMPS: Final = (wave.JUMP_IF, wave.JUMP_UNLESS)


def idle_instructions(program: Program, idle_moves: set[Instruction]) -> set[Instruction]:
    """The moves are among them."""
    code, idle = [instruction for instruction in program.code if instruction not in idle_moves], set(idle_moves)
    width, height, depth = program.workgroup_size
    is_one_wave = program.model == ExecutionModel.GLCompute and width * height * depth <= program.target.wave_size
    for index, instruction in enumerate(code):
        kind = instruction.op
        if kind == wave.JUMP:
            is_idle = _is_threaded(code, index) or _skips_only(code, index, wave.NO_UNIT)
        elif kind == wave.JUMP_IF_NO_LANES:
            is_idle = _skips_only(code, index, wave.VALU)
        else:
            is_idle = kind == wave.CLEAR or (kind == wave.BARRIER and is_one_wave)
        if is_idle:
            idle.add(instruction)
    return idle


def _is_threaded(code: list[Instruction], index: int) -> bool:
    """Whether a conditional jump can go straight to where this one does."""
    before = code[max(index - 3, 0) : index]
    if before and before[-1].op == wave.LABEL:
        return before[0].op in _CONDITIONAL_JUMPS and before[0].number == before[-1].number
    return len(before) > 0 and before[-1].op in _CONDITIONAL_JUMPS


def _skips_only(code: list[Instruction], index: int, dearest_unit: int) -> bool:
    """Whether the jump passes over just a few instructions, of no later unit than this."""
    for later in code[index + 1 : index + 2 + _LONGEST_UNSKIPPED]:
        if later.op == wave.LABEL and later.number == code[index].number:
            return True
        if later.unit > dearest_unit:
            break
    return False
