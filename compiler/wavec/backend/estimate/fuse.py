"""Folds arithmetic into the instructions that read it, where one machine instruction does both."""

from __future__ import annotations

from typing import Final

from wavec.backend import program as wave
from wavec.backend.estimate.flow import Flow
from wavec.backend.program import CONSTANT, SCALAR, VALU, VECTOR, Instruction, Reg
from wavec.ir.arithmetic import GLSL
from wavec.spirv import op
from wavec.spirv.enums import Glsl

_MINIMA_AND_MAXIMA: Final = [GLSL + each for each in range(Glsl.FMin, Glsl.SMax + 1)]
_PAIRS: Final = frozenset(
    [
        *((op.FMul, outer) for outer in (op.FAdd, op.FSub)),
        *((inner, op.IAdd) for inner in (op.IAdd, op.ShiftLeftLogical, op.BitwiseXor, op.BitCount)),
        *((inner, op.BitwiseOr) for inner in (op.BitwiseOr, op.BitwiseAnd, op.ShiftLeftLogical)),
        *((each, each) for each in _MINIMA_AND_MAXIMA),
        (op.IAdd, op.ShiftLeftLogical),
        (op.BitwiseXor, op.BitwiseXor),
        (op.ShiftRightLogical, op.BitwiseAnd),
        *((inner, op.FConvert) for inner in (op.FMul, op.FAdd, op.FSub, wave.MULTIPLY_ADD, GLSL + Glsl.Fma)),
    ]
)
"""The operation whose one reader is the second, on the vector unit."""
_READS_HALVES: Final = frozenset([op.FMul, op.FAdd, op.FSub, wave.MULTIPLY_ADD, GLSL + Glsl.Fma])
_PACKS_HALVES: Final = frozenset([*_READS_HALVES, op.IAdd, op.ISub, op.IMul, *_MINIMA_AND_MAXIMA])
_FUSED: Final = wave.MULTIPLY_ADD  # Stands for any instruction of three operands.


def fuse_instructions(flow: Flow) -> None:
    """What is folded into all its readers is left as dead code."""
    readers: dict[Reg, list[Instruction]] = {}
    for code in flow.blocks:
        for instruction in code:
            for reg in instruction.sources:
                if reg.file <= VECTOR:
                    readers.setdefault(reg, []).append(instruction)
    same: dict[Reg, Reg] = {}
    for code in flow.blocks:
        made: dict[Reg, Instruction] = {}
        half: Instruction | None = None  # 16-bit arithmetic that has room for a second value.
        for instruction in code:
            if same:
                instruction.sources = [same.get(reg, reg) for reg in instruction.sources]
            if half is not None and half.dests[0] in instruction.sources:
                half = None
            if instruction.op == wave.LOAD:
                _place_results(instruction, readers, same)
            if instruction.op != wave.ALU or len(instruction.dests) != 1 or instruction.dests[0] not in readers:
                continue
            dest = instruction.dests[0]
            if _is_modifier(instruction, readers[dest]):
                same[dest] = instruction.sources[0]
                readers.setdefault(same[dest], []).extend(readers[dest][1:2])  # Now only their number matters.
            elif half is not None and _shares_register(half, instruction):
                # The later one does both, since its operands may not exist before.
                instruction.sources = half.sources + instruction.sources
                same[half.dests[0]], half = dest, None
            elif instruction.unit == VALU:
                _take_in(instruction, made, readers)
                made[dest] = instruction
                half = instruction if instruction.widths[-1] == 16 else None


def _is_modifier(instruction: Instruction, readers: list[Instruction]) -> bool:
    """Whether its readers can do it as they read: a sign, a part of a register, or a wider float."""
    operation, sources, widths = instruction.number, instruction.sources, instruction.widths
    if 64 in widths or sources[0].file > VECTOR:
        return False
    if operation in (op.FNegate, GLSL + Glsl.FAbs):
        return True
    if operation == op.UConvert or (operation == op.SConvert and widths[1] <= widths[0]):
        return True
    if operation == op.FConvert:
        return widths[0] == 16 and all(each.op == wave.ALU and each.number in _READS_HALVES for each in readers)
    is_part = (
        operation == op.BitFieldUExtract
        and sources[2].file == CONSTANT
        and sources[2].number in (8, 16)
        and sources[1].file == CONSTANT
        and sources[1].number % sources[2].number == 0
    )
    return (is_part or operation == op.SConvert) and all(each.unit == VALU and each.op == wave.ALU for each in readers)


def _shares_register(first: Instruction, second: Instruction) -> bool:
    return first.number == second.number and first.widths == second.widths and first.number in _PACKS_HALVES


def _take_in(outer: Instruction, made: dict[Reg, Instruction], readers: dict[Reg, list[Instruction]]) -> None:
    for slot, reg in enumerate(outer.sources):
        inner = made.get(reg)
        if inner is not None and len(readers[reg]) == 1 and (inner.number, outer.number) in _PAIRS:
            if 64 not in outer.widths and (outer.number != op.FConvert or outer.widths[0] == 32):
                outer.sources = [*outer.sources[:slot], *inner.sources, *outer.sources[slot + 1 :]]
                outer.number = _FUSED
                return


def _place_results(load: Instruction, readers: dict[Reg, list[Instruction]], same: dict[Reg, Reg]) -> None:
    """A uniform value from the vector side stays there if only that side reads it. Narrow elements stay packed."""
    if load.unit == wave.LDS or load.unit == wave.VMEM:
        for reg in load.dests:
            if reg.file == SCALAR and all(each.unit != wave.SALU for each in readers.get(reg, [])):
                reg.file = VECTOR
    access = load.access
    if access is not None and access.size < 4 and access.space != wave.INPUT:
        each = 4 // access.size
        for position, reg in enumerate(load.dests):
            same[reg] = load.dests[position - position % each]
        load.dests = load.dests[::each]
