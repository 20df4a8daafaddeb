"""Which two instructions, one from each arm of a branch, can become one."""

from typing import Final

from wavec.ir import effects
from wavec.ir.core import Inst
from wavec.ir.handles import IS_HANDLE_TYPE, can_recompute
from wavec.ir.operands import base_of, content_type, control_mask, element_type, first_index, merge_block
from wavec.ir.pointers import DESCRIPTOR_CLASSES, is_access_chain
from wavec.ir.structure import have_same_decorations
from wavec.ir.types import is_array, is_op, is_pointer, pointee, storage_class
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import can_select
from wavec.passes.divergent.machine import BUFFER_CLASSES, Machine, is_constant
from wavec.spirv import op
from wavec.spirv.enums import Decoration, SelectionControl, StorageClass
from wavec.spirv.grammar import opcode_name
from wavec.spirv.opcode_traits import IS_IMAGE, opcode_set

Choice = tuple[Inst, Inst]
"""An operand that is the first value where the condition holds, and the second elsewhere."""

IS_CONTROL: Final = opcode_set([op.Label, op.SelectionMerge, op.LoopMerge, op.Branch, op.BranchConditional, op.Switch])

_DIVISIONS: Final = frozenset([op.UDiv, op.SDiv, op.UMod, op.SRem, op.SMod, op.FDiv])
_MAX_ADDRESS_STEPS: Final = 16


def merging_obstacle(context: PassContext, machine: Machine, merge: Inst, arms: list[list[Inst]], longest: int) -> str:
    """Why nothing of these arms may be merged, or is worth it."""
    if control_mask(merge) & SelectionControl.DontFlatten:
        return "the branch is marked DontFlatten"
    if max(len(arms[0]), len(arms[1])) > longest:
        return f"one has more than {longest} instructions"
    for inst in arms[0] + arms[1]:
        is_movable = effects.effect_of(context.module, inst) <= effects.READS and inst.op != op.Phi
        if not (is_movable or inst.op == op.Store or inst.op == op.ImageWrite or IS_CONTROL[inst.op]):
            return f"{opcode_name(inst.op)} has to stay where it is"
        if inst.has_decoration(Decoration.FPRoundingMode):
            return "only a store may use a conversion that has a rounding mode"
    if not all(can_carry(context, phi) for phi in merge_block(merge).phis()):
        return "they give a value that is no scalar or vector"
    return "" if machine.diverges(merge.parent().terminator()) else "the branch is uniform, so a wave runs only one"


def is_address(inst: Inst) -> bool:
    """A pointer or handle that cannot pass through a phi, and is computed again for each instruction that uses it."""
    return _is_reference(inst) and can_recompute(inst)


def can_carry(context: PassContext, value: Inst) -> bool:
    """Whether a phi or a select may give such a value."""
    return can_select(value.type) and context.pool().can_hold(value.result_type())


def can_merge(context: PassContext, inst: Inst) -> bool:
    """Derivatives and subgroup operations would see other lanes."""
    if inst.op == op.Load or inst.op == op.Store:
        is_plain = context.memory().is_plain(inst)
    elif inst.op == op.ImageRead or inst.op == op.ImageWrite:
        is_plain = not inst.literals and context.memory().is_plain_texel(inst)
    else:
        is_plain = effects.effect_of(context.module, inst) <= effects.PURE
    if not is_plain or context.float_rules().feeds_invariant(inst):
        return False
    return has_fixed_descriptors(inst)


def has_fixed_descriptors(inst: Inst) -> bool:
    return all(_has_fixed_descriptor(arg) for arg in inst.args if _is_reference(arg))


def find_choices(context: PassContext, first: Inst, second: Inst, choices: list[Choice]) -> bool:
    """Add the operands in which the two differ, those of their addresses included. False if they cannot be one."""
    pending = [(first, second)]
    while pending:
        first, second = pending.pop()
        if not _are_alike(first, second):
            return False
        for slot in range(len(first.args)):
            one, other = first.args[slot], second.args[slot]
            if one is other:
                continue
            if is_address(one) and is_address(other):
                pending.append((one, other))
            elif one.type is other.type and can_carry(context, one) and _may_vary(first, slot, one, other):
                choices.append((one, other))
            else:
                return False
    return True


def _is_reference(value: Inst) -> bool:
    return is_pointer(value.type) or (value.type is not None and IS_HANDLE_TYPE[value.type.op] != 0)


def _are_alike(first: Inst, second: Inst) -> bool:
    if first.op != second.op or first.type is not second.type or len(first.args) != len(second.args):
        return False
    return first.literals == second.literals and have_same_decorations(first, second)


def _may_vary(inst: Inst, slot: int, one: Inst, other: Inst) -> bool:
    if is_access_chain(inst):
        storage = storage_class(inst.type)
        if storage == StorageClass.PushConstant:  # Vulkan wants a dynamically uniform index there.
            return False
        # Two constants may name members. Any other storage would leave its registers for a dynamic index.
        is_memory = storage in BUFFER_CLASSES or storage == StorageClass.Workgroup
        return is_memory and not (is_constant(one) and is_constant(other))
    if IS_IMAGE[inst.op]:  # Offsets and components have to be constants.
        is_data = slot == 1 or (slot == 2 and inst.op == op.ImageWrite)
        return is_data or not (is_constant(one) or is_constant(other))
    return not (inst.op in _DIVISIONS and slot == 1 and (is_constant(one) or is_constant(other)))


def _has_fixed_descriptor(reference: Inst) -> bool:
    """An index into an array of descriptors may be uniform in each arm, but not across both."""
    pending = [reference]
    for _ in range(_MAX_ADDRESS_STEPS):
        if not pending:
            return True
        step = pending.pop()
        if is_pointer(step.type) and storage_class(step.type) not in DESCRIPTOR_CLASSES:
            continue
        if is_access_chain(step) and _is_descriptor_array(base_of(step)):
            element = element_type(content_type(base_of(step)))
            if len(step.args) < 2 or not is_constant(first_index(step)) or is_op(element, op.TypeArray):
                return False
        elif is_address(step):
            pending += [arg for arg in step.args if _is_reference(arg)]
        elif step.op != op.Variable or _is_descriptor_array(step):
            return False
    return False


def _is_descriptor_array(pointer: Inst) -> bool:
    return pointer.op == op.Variable and is_array(pointee(pointer.type))
