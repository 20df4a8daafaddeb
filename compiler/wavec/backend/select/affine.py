"""Follows each affine integer on the scalar unit too: its base is what lane 0 would hold.

Only addresses read these bases, so nearly all of this code is dead and goes in the clean-up.
"""

from __future__ import annotations

from typing import Final

from wavec.analysis.divergence.affine import is_integer
from wavec.backend import program as wave
from wavec.backend.program import Reg
from wavec.backend.select.builder import WORD_MASK, Builder, word
from wavec.backend.select.context import Affine, Selection
from wavec.ir.core import Inst
from wavec.ir.types import bit_width
from wavec.spirv import op

_LINEAR: Final = frozenset([op.IAdd, op.ISub, op.IMul, op.ShiftLeftLogical, op.SNegate, op.Not])


def follow_affine(selection: Selection, inst: Inst) -> None:
    """Call once `inst` is defined."""
    divergence = selection.shared.divergence
    if divergence is None or not selection.builder.uses_scalar_unit or not divergence.is_affine(inst):
        return
    if not selection.shared.splits_addresses or bit_width(inst.type) != 32 or inst not in selection.values:
        return
    for component, reg in enumerate(selection.values[inst]):
        stride = divergence.stride(inst, component)
        if stride and reg.file == wave.VECTOR and (inst.op == op.Phi or affine_of(selection, reg) is None):
            base = _from_operands(selection, inst, component) or _from_lanes(selection.builder, reg, stride & WORD_MASK)
            selection.affine[reg] = Affine(base, stride & WORD_MASK, inst.parent())


def affine_of(selection: Selection, reg: Reg) -> Affine | None:
    affine, divergence, block = selection.affine.get(reg), selection.shared.divergence, selection.block
    if affine is None or divergence is None or block is None:
        return None
    return affine if divergence.lane_dominates(affine.home, block) else None


def _from_operands(selection: Selection, inst: Inst, component: int) -> Reg | None:
    """A linear operation on the bases gives the base of its result."""
    divergence = selection.shared.divergence
    if inst.op not in _LINEAR or divergence is None:
        return None
    bases: list[Reg] = []
    for arg in inst.args:
        if not is_integer(arg) or bit_width(arg.type) != 32:
            return None
        reg = selection.words(arg)[component]
        if divergence.stride(arg, component) == 0:
            bases.append(selection.builder.in_scalar(reg))
        elif (affine := affine_of(selection, reg)) is not None:
            bases.append(affine.base)
        else:
            return None
    return selection.builder.alu(inst.op, [word(base) for base in bases]).regs[0]


def _from_lanes(builder: Builder, reg: Reg, stride: int) -> Reg:
    offset = builder.emit(wave.LANE_OFFSET, wave.VALU, [builder.reg(wave.VECTOR)], [], stride).dests[0]
    return builder.in_scalar(builder.alu(op.ISub, [word(reg), word(offset)]).regs[0])
