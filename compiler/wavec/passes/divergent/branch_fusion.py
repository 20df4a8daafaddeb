"""Merge what the two arms of a divergent branch have in common, since a wave runs both (Coutinho et al., 2011).

if (c) { a = x / p; S } else { b = x / q; T }    becomes    d = x / select(c, p, q); if (c) { S } else { T }

Each lane selects the operands of its own arm, so it computes what it did before, and its loads and stores keep their
order wherever that could matter. Arms that hold a subgroup operation, a barrier or a call are left alone.
"""

from wavec.ir.core import Block, Function, Inst
from wavec.ir.edit import drop_empty_blocks
from wavec.ir.operands import merge_block
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import Diamonds, arm_code
from wavec.passes.debug_variables import ReorderedStores
from wavec.passes.divergent.fusion.alignment import WINDOW
from wavec.passes.divergent.fusion.matching import merging_obstacle
from wavec.passes.divergent.fusion.plan import Plan
from wavec.passes.divergent.fusion.rewrite import Rewrite
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.regions import joined_values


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
            rewrite = Rewrite(context, plan, merge, _arms(merge), reordered)
            rewrite.run()
            added[join] = rewrite.blocks
    if added:
        function.blocks = [block for old in function.blocks for block in added.get(old, [old])]
        drop_empty_blocks(function)
    return len(added) > 0


def _arms(merge: Inst) -> list[list[Block]]:
    return [[arm] for arm in merge.parent().targets()]


def _plan(context: PassContext, machine: Machine, merge: Inst) -> Plan | None:
    code = [arm_code(context.module, merge, side) for side in range(2)]
    obstacle = merging_obstacle(context, machine, merge, code, WINDOW)
    if not obstacle:
        plan = Plan(context, machine, code, joined_values(merge, _arms(merge)), [], {})
        if not (obstacle := plan.objection()):
            return plan
    context.declined(merge, f"kept the arms apart: {obstacle}")
    return None
