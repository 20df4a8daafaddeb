"""Turn a short divergent `if` into selects, and keep a uniform one.

if (lane < 4) { %a = x + 1 }; %r = phi(%a, %b)    becomes    %a = x + 1; %r = select(lane < 4, %a, %b)

A wave whose lanes disagree runs both arms anyway, and pays for masking them. One whose lanes agree skips an arm.
All lanes then run the arms, so these may hold only arithmetic and loads that cannot fault.
"""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.edit import drop_empty_blocks
from wavec.ir.operands import control_mask, merge_block, merge_label
from wavec.ir.types import is_op, lane_count, scalar_of
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import (
    MAX_COST_WHEN_ASKED,
    Diamonds,
    arm_code,
    can_select,
    can_speculate,
    chosen_values,
    convert,
)
from wavec.passes.divergent.machine import ONE_ARM_CYCLES, TWO_ARM_CYCLES, Machine, cannot_fault, reads_constant_memory
from wavec.spirv import op
from wavec.spirv.enums import SelectionControl
from wavec.spirv.grammar import opcode_name

_MAX_OPERATIONS: Final = 12  # In one arm. A wave that would have skipped the arm loses this much.


def flatten_branches(context: PassContext) -> bool:
    machine = Machine(context)
    changed = False
    for function in context.module.functions:
        if len(function.blocks) < 3:
            continue
        diamonds = Diamonds(function)
        is_flatter = False
        for merge in diamonds.merges:
            is_plain = diamonds.has_plain_arms(merge)
            obstacle = _obstacle(context, machine, merge) if is_plain else "an arm has control flow of its own"
            if obstacle:
                context.declined(merge, f"kept the branch: {obstacle}")
            else:
                context.did(merge, "turned the branch into selects")
                convert(context, merge)
                is_flatter = changed = True
        if is_flatter:
            drop_empty_blocks(function)
    return changed


def _obstacle(context: PassContext, machine: Machine, merge: Inst) -> str:
    control, phis = control_mask(merge), merge_block(merge).phis()
    if control & SelectionControl.DontFlatten:
        return "it is marked DontFlatten"
    if not all(can_select(phi.type) for phi in phis):
        return "it chooses a value that is no scalar or vector"
    limit = MAX_COST_WHEN_ASKED if control & SelectionControl.Flatten else _MAX_OPERATIONS
    longest = 0
    for side in range(2):
        operations = 0
        code = arm_code(context.module, merge, side)
        for inst in code:
            if not can_run_anyway(context, inst):
                return f"{opcode_name(inst.op)} must run only where the condition says"
            operations += machine.operations(inst)
        longest = max(longest, operations, len(code) // 8)  # Free instructions count too, or nests would be quadratic.
    if longest > limit:
        return f"an arm has {longest} operations, and the limit is {limit}"
    is_divergent = machine.diverges(merge.parent().terminator())
    if control & SelectionControl.Flatten:
        return ""
    if not is_divergent and (longest or sum([lane_count(phi.type) for phi in phis]) > 1):
        return "it is uniform, so the wave skips an arm"
    overhead = TWO_ARM_CYCLES if phis else ONE_ARM_CYCLES
    if sum([_added_selects(merge, phi) for phi in phis]) * machine.vector_cycles > overhead:
        return "the selects would cost more than the branch"
    return ""


def can_run_anyway(context: PassContext, inst: Inst) -> bool:
    if can_speculate(context.module, inst):
        return can_select(inst.type)
    if inst.op == op.Load:
        return cannot_fault(inst) and reads_constant_memory(context, inst)
    return inst.op == op.AccessChain and cannot_fault(inst)


def _added_selects(merge: Inst, phi: Inst) -> int:
    """An arm can compute a phi's value in place. A value from before the branch takes a move, as a boolean does."""
    if is_op(scalar_of(phi.type), op.TypeBool):
        return -lane_count(phi.type)
    arms = [arm for arm in merge.parent().targets() if arm.label is not merge_label(merge)]
    moves = len([value for value in chosen_values(merge, phi) if value.block not in arms])
    return lane_count(phi.type) * (1 - moves)
