"""Turn a short `if` without effects into selects.

if (c) { %a = x + 1 }; %r = phi(%a, %b)    becomes    %a = x + 1; %r = select(c, %a, %b)
"""

from __future__ import annotations

from typing import Final

from wavec.analysis.constructs import constructs_of
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.edit import absorb, branch_straight_to, drop_empty_blocks, erase_block
from wavec.ir.module import Module
from wavec.ir.types import is_scalar, lane_count
from wavec.passes.context import PassContext
from wavec.passes.fold.algebra import promises_no_wrap
from wavec.spirv import op
from wavec.spirv.enums import SelectionControl
from wavec.spirv.opcode_traits import opcode_set
from wavec.spirv.words import SPIRV_1_4

_MAX_COST: Final = 8  # Scalar operations that one arm may add to the other's path.
_MAX_COST_WHEN_ASKED: Final = 256
_COSTLY: Final = 4
_IS_FREE: Final = opcode_set([op.CompositeExtract, op.CompositeConstruct, op.VectorShuffle, op.CopyObject, op.Bitcast])
_IS_COSTLY: Final = opcode_set(
    [op.ExtInst, op.FDiv, op.FMod, op.FRem, op.Dot, op.MatrixTimesVector, op.VectorTimesMatrix]
)


def convert_ifs(context: PassContext, function: Function) -> bool:
    if len(function.blocks) < 3:
        return False
    constructs = constructs_of(function)
    selections: dict[Block, Inst] = {}
    ends: set[Block] = set()
    for construct in constructs.all:
        ends.add(construct.merge)
        if construct.continue_target is not None:
            ends.add(construct.continue_target)
            selections.pop(construct.continue_target, None)
        elif not construct.is_switch and len(construct.merge.predecessors) == 2:
            selections[construct.merge] = construct.header.body_end()
    changed = False
    for join in constructs.order:  # By merge block, so that inner selections are gone before the outer is judged.
        merge = selections.get(join)
        if merge is not None and _can_convert(context.module, merge, join, ends):
            _convert(context, merge.parent(), join)
            changed = True
    if changed:
        drop_empty_blocks(function)
    return changed


def _can_convert(module: Module, merge: Inst, join: Block, ends: set[Block]) -> bool:
    control = merge.literals[0]
    arms = merge.parent().targets()
    if control & SelectionControl.DontFlatten or arms[0] is arms[1]:
        return False
    limit = _MAX_COST_WHEN_ASKED if control & SelectionControl.Flatten else _MAX_COST
    for arm in arms:
        if arm is not join and (arm in ends or not _is_cheap_arm(module, arm, join, limit)):
            return False
    return all(is_scalar(phi.type) or phi.result_type().op == op.TypeVector for phi in join.phis())


def _is_cheap_arm(module: Module, arm: Block, join: Block, limit: int) -> bool:
    terminator = arm.terminator()
    if terminator.op != op.Branch or terminator.args[0] is not join.label or len(arm.predecessors) != 1:
        return False
    inst = terminator.prev
    while inst is not None and limit >= 0:
        if promises_no_wrap(inst):  # The condition may be what keeps the promise.
            return False
        effect = effects.effect_of(module, inst)
        if effect == effects.SPECULATABLE and (
            is_scalar(inst.type) or (inst.type is not None and inst.type.op == op.TypeVector)
        ):
            limit -= 0 if _IS_FREE[inst.op] else lane_count(inst.type) * (_COSTLY if _IS_COSTLY[inst.op] else 1)
        elif effect != effects.DESCRIBES:
            return False
        inst = inst.prev
    return limit >= 0


def _convert(context: PassContext, header: Block, join: Block) -> None:
    module = context.module
    condition, arms = header.terminator().args[0], header.targets()
    branch_straight_to(header, join)
    end = header.terminator()
    for arm in arms:
        if arm is not join:
            for inst in arm.instructions()[:-1]:
                if effects.effect_of(module, inst) != effects.DESCRIBES:
                    inst.unlink()
                    inst.insert_before(end)
            erase_block(arm)
    taken = header.label if arms[0] is join else arms[0].label
    for phi in join.phis():
        first_is_taken = phi.args[1] is taken
        chooser, lanes = condition, lane_count(phi.type)
        if lanes > 1 and module.version < SPIRV_1_4:
            mask_type = context.pool().vector_type(condition.result_type(), lanes)
            chooser = module.new_before(end, op.CompositeConstruct, mask_type, [condition] * lanes)
        phi.rewrite(op.Select, [chooser, phi.args[0 if first_is_taken else 2], phi.args[2 if first_is_taken else 0]])
        phi.location = end.location
        phi.unlink()
        phi.insert_before(end)
    absorb(header, join)
