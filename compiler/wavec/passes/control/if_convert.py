"""Turn a short `if` without effects into selects.

if (c) { %a = x + 1 }; %r = phi(%a, %b)    becomes    %a = x + 1; %r = select(c, %a, %b)

Both arms then always run, so they may hold only what cannot fault, write or depend on which lanes are active.
"""

from typing import Final

from wavec.ir.core import Block, Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import drop_empty_blocks
from wavec.ir.module import Module
from wavec.ir.operands import control_mask, merge_block
from wavec.ir.types import lane_count
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import MAX_COST_WHEN_ASKED, Diamonds, can_select, can_speculate, convert
from wavec.spirv import op
from wavec.spirv.enums import SelectionControl
from wavec.spirv.opcode_traits import opcode_set

_MAX_COST: Final = 8  # Scalar operations that one arm may add to the other's path.
_COSTLY: Final = 4
_IS_FREE: Final = opcode_set([op.CompositeExtract, op.CompositeConstruct, op.VectorShuffle, op.CopyObject, op.Bitcast])
_IS_COSTLY: Final = opcode_set(
    [op.ExtInst, op.FDiv, op.FMod, op.FRem, op.Dot, op.MatrixTimesVector, op.VectorTimesMatrix]
)


def convert_ifs(context: PassContext, function: Function) -> bool:
    if len(function.blocks) < 3:
        return False
    diamonds = Diamonds(function)
    changed = False
    for merge in diamonds.merges:
        if diamonds.has_plain_arms(merge) and _pays(context.module, merge):
            convert(context, merge)
            changed = True
    if changed:
        drop_empty_blocks(function)
    return changed


def _pays(module: Module, merge: Inst) -> bool:
    control, join = control_mask(merge), merge_block(merge)
    if control & SelectionControl.DontFlatten:
        return False
    limit = MAX_COST_WHEN_ASKED if control & SelectionControl.Flatten else _MAX_COST
    for arm in merge.parent().targets():
        if arm is not join and not _is_cheap(module, arm, limit):
            return False
    return all(can_select(phi.type) for phi in join.phis())


def _is_cheap(module: Module, arm: Block, limit: int) -> bool:
    inst = arm.terminator().prev
    while inst is not None and limit >= 0:
        if can_speculate(module, inst) and can_select(inst.type):
            limit -= 0 if _IS_FREE[inst.op] else lane_count(inst.type) * (_COSTLY if _IS_COSTLY[inst.op] else 1)
        elif not is_debug(module, inst):
            return False
        inst = inst.prev
    return limit >= 0
