"""Numbers values once vectors are apart: repeats, copies, phis of one value and arithmetic that does nothing go."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import abi
from wavec.backend import program as wave
from wavec.backend.estimate.flow import Flow
from wavec.backend.estimate.memories import Memories
from wavec.backend.program import CONSTANT, Instruction, Program, Reg
from wavec.backend.select.builder import constant
from wavec.ir.structure import mix
from wavec.spirv import op

_ONE: Final = 0x3F800000
_IDENTITIES: Final = {
    **dict.fromkeys([op.IAdd, op.ISub, op.FAdd, op.FSub, op.BitwiseOr, op.BitwiseXor], 0),
    **dict.fromkeys([op.ShiftLeftLogical, op.ShiftRightLogical, op.ShiftRightArithmetic], 0),
    **{op.IMul: 1, op.UDiv: 1, op.FMul: _ONE, op.FDiv: _ONE},
}
"""The second operand that leaves the first as it is."""
_COMMUTATIVE: Final = frozenset([op.IAdd, op.IMul, op.FAdd, op.FMul, op.BitwiseAnd, op.BitwiseOr, op.BitwiseXor])
_AS_SHIFTS: Final = {op.IMul: op.ShiftLeftLogical, op.UDiv: op.ShiftRightLogical}


def reuse_values(program: Program, flow: Flow, memories: Memories) -> None:
    """Inputs that are in a register on entry are read there, once."""
    numbering, inputs = _Numbering(program, flow), abi.InputDelivery(program)
    on_entry: list[Instruction] = []
    for block, code in enumerate(flow.blocks):
        kept: list[Instruction] = []
        for instruction in code:
            numbering.substitute(instruction)
            kind, offset = instruction.op, abi.input_offset(instruction)
            if offset >= 0 and instruction.sources[0].file == CONSTANT and inputs.delivery(offset) == abi.PRELOADED:
                if instruction.dests and not numbering.is_repeat(instruction, 0):
                    on_entry.append(instruction)
            elif kind == wave.MOVE:
                if not (numbering.is_copy(instruction) or numbering.is_repeated_copy(instruction, block)):
                    kept.append(instruction)
            elif kind == wave.ALU and numbering.is_idle(instruction):
                continue
            elif not (kind == wave.ALU or memories.is_fixed_read(instruction)):
                kept.append(instruction)
            elif not numbering.is_repeat(instruction, block):
                kept.append(instruction)
        flow.blocks[block] = kept
    flow.blocks[0][:0] = on_entry


@final
class _Numbering:
    def __init__(self, program: Program, flow: Flow) -> None:
        self._flow = flow
        self._replacements: dict[Reg, Reg] = {}
        self._known: dict[int, tuple[Instruction, int]] = {}
        self._moved_in: dict[Reg, list[Reg]] = {}
        for instruction in program.code:
            if instruction.op == wave.MOVE:
                self._moved_in.setdefault(instruction.dests[0], []).append(instruction.sources[0])
        self._merged = {reg for reg, sources in self._moved_in.items() if len(sources) > 1 or reg.is_variable}

    def substitute(self, instruction: Instruction) -> None:
        for reg in instruction.sources:
            if reg in self._replacements:
                instruction.sources = [self._replacements.get(each, each) for each in instruction.sources]
                return

    def is_copy(self, move: Instruction) -> bool:
        dest, source = move.dests[0], move.sources[0]
        if dest in self._replacements or source is dest:
            return True
        others = self._moved_in.pop(dest, None)
        if others is None or dest.is_variable or source.is_variable:
            return False
        if source.file == wave.VECTOR and dest.file == wave.SCALAR:
            return False
        for other in others:
            if other is not dest and not _is_same(self._replacements.get(other, other), source):
                return False
        self._replacements[dest] = source
        return True

    def is_repeated_copy(self, move: Instruction, block: int) -> bool:
        return move.dests[0] not in self._merged and self.is_repeat(move, block)

    def is_idle(self, instruction: Instruction) -> bool:
        """Also puts it in one form: a constant last, and a shift for a power of two."""
        sources, operation = instruction.sources, instruction.number
        if len(sources) != 2 or len(instruction.dests) != 1 or instruction.widths[0] == 64:
            return False
        if operation in _COMMUTATIVE and _order(sources[0]) > _order(sources[1]):
            sources = instruction.sources = [sources[1], sources[0]]
        if sources[1].file != CONSTANT:
            return False
        bits = sources[1].number
        if _IDENTITIES.get(operation, -1) == bits:
            self._replacements[instruction.dests[0]] = sources[0]
            return True
        if bits and bits & (bits - 1) == 0 and operation in _AS_SHIFTS:
            instruction.number = _AS_SHIFTS[operation]
            instruction.sources = [sources[0], *constant(bits.bit_length() - 1).regs]
        elif bits and bits & (bits - 1) == 0 and operation == op.UMod:
            instruction.number, instruction.sources = op.BitwiseAnd, [sources[0], *constant(bits - 1).regs]
        return False

    def is_repeat(self, instruction: Instruction, block: int) -> bool:
        """Equal hashes count as equal values. A collision would cost the figures one instruction."""
        key = mix(mix(instruction.op, instruction.number), len(instruction.dests) * 8 + instruction.unit)
        for width in instruction.widths:
            key = mix(key, width)
        for reg in instruction.sources:
            key = mix(key, _order(reg))
        if (access := instruction.access) is not None:
            key = mix(mix(key, access.offset), access.space * 16 + access.size)
        earlier, home = self._known.setdefault(key, (instruction, block))
        if earlier is instruction:
            return False
        if not self._flow.dominators.dominates(home, block) or len(earlier.dests) != len(instruction.dests):
            self._known[key] = (instruction, block)
            return False
        for position in range(len(earlier.dests)):
            self._replacements[instruction.dests[position]] = earlier.dests[position]
        return True


def _order(reg: Reg) -> int:
    return reg.file << 32 | reg.number


def _is_same(first: Reg, second: Reg) -> bool:
    return first.file == second.file and first.number == second.number
