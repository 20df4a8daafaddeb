"""Takes an index apart, so that its constant and uniform terms need no vector arithmetic.

`data[3 * x + n + 1]` is at `12 * x` in a vector register, plus `4 * n` in a scalar one, plus 4 in the instruction.
Offsets wrap at 32 bits as the index does, so the sum is always the same.
"""

from __future__ import annotations

from typing import Final

from wavec.analysis.constructs import constructs_of
from wavec.backend import program as wave
from wavec.backend.program import Reg
from wavec.backend.select.affine import affine_of
from wavec.backend.select.builder import WORD_MASK, Builder, word
from wavec.backend.select.context import Selection
from wavec.backend.select.pointers import Pointer, add_words, scaled
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.operands import operand_of
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import bit_width, is_op
from wavec.spirv import op

_MAX_TERMS: Final = 8
_TERMS: Final = frozenset([op.IAdd, op.ISub, op.IMul, op.ShiftLeftLogical, op.Bitcast, op.CopyObject])


def can_split(pointer: Pointer, index: Inst) -> bool:
    return pointer.space in (wave.BUFFER, wave.SHARED, wave.SCRATCH) and _is_word(index)


def add_index(selection: Selection, pointer: Pointer, index: Inst, scale: int) -> None:
    for _ in range(_MAX_TERMS):
        if not _is_of_this_trip(selection, index):
            break
        inner, scale = _peel(selection, pointer, index, scale)
        if inner is index:
            break
        index = inner
    builder, reg = selection.builder, selection.words(index)[0]
    distance = _scaled(builder, reg, scale)
    if pointer.space == wave.BUFFER and distance.file == wave.SCALAR:
        pointer.uniform = add_words(builder, pointer.uniform, distance)
        return
    offset = add_words(builder, pointer.base[-1], distance)
    affine = affine_of(selection, reg)
    pointer.is_affine = False
    if affine is not None and offset is distance and pointer.space != wave.SCRATCH and _is_affine(selection, index):
        sources = [offset, _scaled(builder, affine.base, scale)]
        stride = affine.stride * scale & WORD_MASK
        offset = builder.emit(wave.AFFINE, wave.VALU, [builder.reg(wave.VECTOR)], sources, stride).dests[0]
        pointer.is_affine = True
    pointer.base = [*pointer.base[:-1], offset]


def _peel(selection: Selection, pointer: Pointer, index: Inst, scale: int) -> tuple[Inst, int]:
    """Move one term or factor out of `index`. Gives what is left, and its scale."""
    opcode = index.op
    if opcode == op.Bitcast or opcode == op.CopyObject:
        return operand_of(index) if _is_word(operand_of(index)) else index, scale
    if opcode not in _TERMS:
        return index, scale
    for slot in range(1, -1 if opcode == op.IAdd or opcode == op.IMul else 0, -1):
        term, rest = index.args[slot], index.args[1 - slot]
        reg = selection.words(term)[0]
        if opcode == op.IMul or opcode == op.ShiftLeftLogical:
            is_factor = reg.file == wave.CONSTANT and _is_word(term) and (opcode == op.IMul or reg.number < 32)
            if is_factor and _only_indexes(selection, index):
                return rest, scale * (reg.number if opcode == op.IMul else 1 << reg.number) & WORD_MASK
            continue
        factor = scale if opcode == op.IAdd else -scale & WORD_MASK
        if reg.file == wave.CONSTANT:
            pointer.bias = (pointer.bias + reg.number * factor) & WORD_MASK
            return rest, scale
        is_mixed = reg.file == wave.SCALAR and selection.words(rest)[0].file == wave.VECTOR
        if is_mixed and pointer.space == wave.BUFFER and _only_indexes(selection, index):
            pointer.uniform = add_words(selection.builder, pointer.uniform, _scaled(selection.builder, reg, factor))
            return rest, scale
    return index, scale


def _only_indexes(selection: Selection, value: Inst) -> bool:
    """A value that other code needs stays in a register, and taking it apart would keep its operand there as well."""
    known = selection.shared.only_indexes
    if value not in known:
        known[value] = all(
            is_access_chain(user) or user.op in _TERMS or is_debug(selection.module, user) for user in value.users()
        )
    return known[value]


def _scaled(builder: Builder, reg: Reg, scale: int) -> Reg:
    return scaled(builder, word(reg), scale).regs[0]


def _is_word(value: Inst) -> bool:
    return is_op(value.type, op.TypeInt) and bit_width(value.type) == 32


def _is_affine(selection: Selection, index: Inst) -> bool:
    divergence = selection.shared.divergence
    return divergence is not None and divergence.is_affine(index)


def _is_of_this_trip(selection: Selection, value: Inst) -> bool:
    """The operands of a value from another loop may have changed since, or would be worked on in every trip."""
    home, block = value.block, selection.block
    if home is None or block is None:
        return False
    if home is block:
        return True
    constructs = constructs_of(block.function)
    return constructs.loop_of(home) is constructs.loop_of(block)
