"""Merge what the two arms of a divergent branch have in common, since a wave runs both (Coutinho et al., 2011).

if (c) { a = x / p; S } else { b = x / q; T }    becomes    d = x / select(c, p, q); if (c) { S } else { T }

Each lane selects the operands of its own arm, so it computes what it did before, and its loads and stores keep their
order wherever that could matter. Arms that hold a subgroup operation, a barrier or a call are left alone.
"""

from typing import Final

from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.edit import drop_empty_blocks
from wavec.ir.operands import control_mask, merge_block
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import Diamonds, arm_code, chosen_values
from wavec.passes.debug_variables import ReorderedStores
from wavec.passes.divergent.fusion.matching import can_carry
from wavec.passes.divergent.fusion.plan import Plan
from wavec.passes.divergent.fusion.rewrite import Rewrite
from wavec.passes.divergent.machine import TWO_ARM_CYCLES, Machine
from wavec.spirv import op
from wavec.spirv.enums import Decoration, SelectionControl
from wavec.spirv.grammar import opcode_name

_MAX_ARM: Final = 128  # Instructions. Alignment takes the product of the two lengths.
_LEAST_WORK: Final = 3  # Cycles. Anything less is for `flatten`.


def fuse_branches(context: PassContext) -> bool:
    machine = Machine(context)
    changed = False
    for function in context.module.functions:
        if len(function.blocks) > 3 and _fuse_in(context, machine, function):
            changed = True
    return changed


def _fuse_in(context: PassContext, machine: Machine, function: Function) -> bool:
    diamonds, reordered = Diamonds(function), ReorderedStores(context)
    added: dict[Block, list[Block]] = {}  # By the merge block whose place they take.
    for merge in diamonds.merges:
        join = merge_block(merge)
        if join in merge.parent().targets():
            continue
        if not diamonds.has_plain_arms(merge):
            context.declined(merge, "kept the arms apart: one has control flow of its own")
        elif (plan := _plan(context, machine, merge)) is not None:
            context.did(
                merge, f"merged {plan.merged} pairs of instructions, for about {plan.saved - plan.added} cycles"
            )
            rewrite = Rewrite(context, plan, merge, reordered)
            rewrite.run()
            added[join] = rewrite.blocks
    if added:
        function.blocks = [block for old in function.blocks for block in added.get(old, [old])]
        drop_empty_blocks(function)
    return len(added) > 0


def _plan(context: PassContext, machine: Machine, merge: Inst) -> Plan | None:
    arms = [arm_code(context.module, merge, side) for side in range(2)]
    obstacle = _obstacle(context, machine, merge, arms)
    if not obstacle:
        results = [chosen_values(merge, phi) for phi in merge_block(merge).phis()]
        plan = Plan(context, machine, arms, [(values[0], values[1]) for values in results])
        # Lanes often agree at run time, and then nothing is saved, so the gain has to be clear.
        if plan.saved - TWO_ARM_CYCLES >= _LEAST_WORK and 2 * plan.saved >= 3 * plan.added:
            return plan
        obstacle = "choosing the operands would cost about what it saves" if plan.merged else "too little is common"
    context.declined(merge, f"kept the arms apart: {obstacle}")
    return None


def _obstacle(context: PassContext, machine: Machine, merge: Inst, arms: list[list[Inst]]) -> str:
    if control_mask(merge) & SelectionControl.DontFlatten:
        return "the branch is marked DontFlatten"
    if max(len(arms[0]), len(arms[1])) > _MAX_ARM:
        return f"one has more than {_MAX_ARM} instructions"
    for inst in arms[0] + arms[1]:
        is_movable = effects.effect_of(context.module, inst) <= effects.READS and inst.op != op.Phi
        if not (is_movable or inst.op == op.Store or inst.op == op.ImageWrite):
            return f"{opcode_name(inst.op)} has to stay where it is"
        if inst.has_decoration(Decoration.FPRoundingMode):
            return "only a store may use a conversion that has a rounding mode"
    if not all(can_carry(context, phi) for phi in merge_block(merge).phis()):
        return "they give a value that is no scalar or vector"
    return "" if machine.diverges(merge.parent().terminator()) else "the branch is uniform, so a wave runs only one"
