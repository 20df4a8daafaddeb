"""Finds the `if`s whose arms are single blocks, and turns them into selects. Passes decide where that pays."""

from typing import Final, final

from wavec.analysis.constructs import constructs_of
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import absorb, branch_straight_to, erase_block
from wavec.ir.module import Module
from wavec.ir.operands import condition_of, merge_block, merge_label, true_label
from wavec.ir.types import is_op, is_scalar, lane_count
from wavec.passes.context import PassContext
from wavec.passes.debug_values import assignments_in, mark_unknown
from wavec.passes.fold.algebra import promises_no_wrap
from wavec.spirv import op
from wavec.spirv.words import SPIRV_1_4

MAX_COST_WHEN_ASKED: Final = 256
"""The operations in one arm of an `if` that is marked `Flatten`."""


@final
class Diamonds:
    """`merges` is in the order of the merge blocks, so that inner selections are gone before the outer is judged."""

    def __init__(self, function: Function) -> None:
        constructs = constructs_of(function)
        selections: dict[Block, Inst] = {}
        self._ends: set[Block] = set()
        for construct in constructs.all:
            self._ends.add(construct.merge)
            if construct.continue_target is not None:
                self._ends.add(construct.continue_target)
                selections.pop(construct.continue_target, None)
            elif not construct.is_switch and len(construct.merge.predecessors) == 2:
                selections[construct.merge] = construct.header.body_end()
        self.merges = [selections[join] for join in constructs.order if join in selections]

    def has_plain_arms(self, merge: Inst) -> bool:
        """Whether each side, as it stands now, is empty or one block that goes on to the merge block."""
        arms, join = merge.parent().targets(), merge_label(merge)
        for arm in arms:
            if arm.label is not join:
                terminator = arm.terminator()
                if arm in self._ends or len(arm.predecessors) != 1 or arm.merge() is not None:
                    return False
                if terminator.op != op.Branch or terminator.args[0] is not join:
                    return False
        return arms[0] is not arms[1]


def arm_code(module: Module, merge: Inst, side: int) -> list[Inst]:
    """What runs when the condition is true, for side 0, or false. Debug instructions are left out."""
    arm = merge.parent().targets()[side]
    if arm.label is merge_label(merge):
        return []
    return [inst for inst in arm.instructions()[:-1] if not is_debug(module, inst)]


def chosen_values(merge: Inst, phi: Inst) -> list[Inst]:
    """What a phi of the merge block takes when the condition is true, and when it is false."""
    header = merge.parent()
    taken = true_label(header.terminator())
    first_is_taken = phi.args[1] is (header.label if taken is merge_label(merge) else taken)
    return [phi.args[0], phi.args[2]] if first_is_taken else [phi.args[2], phi.args[0]]


def can_speculate(module: Module, inst: Inst) -> bool:
    """The condition may be what keeps a promise not to wrap."""
    return effects.effect_of(module, inst) == effects.SPECULATABLE and not promises_no_wrap(inst)


def can_select(value_type: Inst | None) -> bool:
    return is_scalar(value_type) or is_op(value_type, op.TypeVector)


def condition_for(context: PassContext, position: Inst, condition: Inst, value_type: Inst | None) -> Inst:
    """The first operand of a select. Older modules need a component for each of the result's."""
    module, lanes = context.module, lane_count(value_type)
    if lanes == 1 or module.version >= SPIRV_1_4:
        return condition
    mask_type = context.pool().vector_type(condition.result_type(), lanes)
    return module.new_before(position, op.CompositeConstruct, mask_type, [condition] * lanes)


def convert(context: PassContext, merge: Inst) -> None:
    """Run both arms, and select. The caller then drops the empty blocks."""
    module, header, join = context.module, merge.parent(), merge_block(merge)
    end, arms, phis = header.terminator(), header.targets(), join.phis()
    condition = condition_of(end)
    choices = [chosen_values(merge, phi) for phi in phis]
    code = arm_code(module, merge, 0) + arm_code(module, merge, 1)
    branch_straight_to(header, join)
    mark_unknown(context, assignments_in(module, [arm for arm in arms if arm is not join]), end)
    for inst in code:
        inst.move_before(end)
    for arm in arms:
        if arm is not join:
            erase_block(arm)
    for index, phi in enumerate(phis):
        phi.rewrite(op.Select, [condition_for(context, end, condition, phi.type), *choices[index]])
        phi.location = end.location
        phi.move_before(end)
    absorb(header, join)
