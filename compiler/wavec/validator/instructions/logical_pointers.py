"""Logical pointers have no value of their own. Only variable pointers may be chosen, kept or compared."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import base_of, callee_of, element_type
from wavec.ir.pointers import without_array
from wavec.ir.types import is_pointer, pointee
from wavec.spirv import op
from wavec.spirv.opcode_traits import opcode_set, opcodes_listed
from wavec.validator.instructions.composite import HAS_ELEMENTS
from wavec.validator.instructions.memory_survey import (
    BUFFER_POINTER,
    LOGICAL_POINTER,
    MATRIX,
    WORKGROUP_POINTER,
    MemorySurvey,
    derives_pointer,
    is_block,
)
from wavec.validator.instructions.shapes import refuse

_VARYING: Final = "Select Phi PtrAccessChain UntypedPtrAccessChainKHR"
_NEVER: Final = (
    "CompositeConstruct CompositeExtract CompositeInsert CompositeConstructReplicateEXT CopyLogical Bitcast "
    "ConvertPtrToU ConvertUToPtr InBoundsPtrAccessChain UntypedInBoundsPtrAccessChainKHR "
    "ConstantComposite SpecConstantComposite SpecConstantOp"
)
_MAKES_VARIABLE: Final = opcode_set(opcodes_listed(_VARYING + " FunctionCall Load ConstantNull Function"))
_TAKES_VARIABLE: Final = opcode_set(opcodes_listed(_VARYING + " ReturnValue PtrEqual PtrNotEqual PtrDiff Variable"))
_NO_POINTERS: Final = opcode_set(opcodes_listed(_NEVER))


def check_pointer(survey: MemorySurvey, pointer: Inst, contents: int) -> None:
    """Check where a logical pointer comes from and where it goes."""
    fixed = contents & survey.fixed_pointers != 0
    if _NO_POINTERS[pointer.op] or (fixed and _MAKES_VARIABLE[pointer.op]):
        _report(survey, pointer, "give", contents)
        return
    use = pointer.first_use
    while use is not None:
        user = use.user
        if _NO_POINTERS[user.op] or (fixed and _TAKES_VARIABLE[user.op]):
            if user.type is not pointer.type:  # Otherwise its own result is reported.
                _report(survey, user, "take", contents)
        use = use.next


def _report(survey: MemorySurvey, inst: Inst, verb: str, contents: int) -> None:
    if _NO_POINTERS[inst.op]:
        message = f"this instruction cannot {verb} a logical pointer"
    elif contents & (BUFFER_POINTER | WORKGROUP_POINTER):
        capability = "VariablePointers" if contents & WORKGROUP_POINTER else "VariablePointersStorageBuffer"
        message = f"this instruction needs the capability {capability} to {verb} a logical pointer"
    else:
        message = f"this instruction can {verb} a logical pointer only in the StorageBuffer or Workgroup storage class"
    refuse(survey.context, inst, "pointer.logical", message)


def check_variable_pointers(survey: MemorySurvey) -> None:
    """What a variable pointer may point to. Each property is spread forward from where it arises."""
    context = survey.context
    pointers = [inst for inst in context.module.input if _is_logical(survey, inst) and inst.op != op.Function]
    flows = _flows(survey, pointers)
    varying = _spread([inst for inst in pointers if _MAKES_VARIABLE[inst.op]], flows)
    in_matrix = _spread([inst for inst in pointers if _enters_matrix(inst)], flows)
    for inst in pointers:
        if inst not in varying:
            continue
        target = pointee(inst.type)
        if inst in in_matrix or (target is not None and survey.contents(target) & MATRIX):
            refuse(context, inst, "pointer.variable", "a variable pointer cannot point to a matrix, or into one")
        elif target is not None and without_array(target) is not target and is_block(element_type(target)):
            refuse(context, inst, "pointer.variable", "a variable pointer cannot point to an array of blocks")
        for user in reversed(inst.users()):
            if user.op == op.ArrayLength or user.op == op.UntypedArrayLengthKHR:
                refuse(context, user, "pointer.variable", "an array's length cannot be read through a variable pointer")
    if survey.fixed_pointers & WORKGROUP_POINTER:
        _check_single_buffer(survey, pointers, flows)


def _is_logical(survey: MemorySurvey, inst: Inst) -> bool:
    return is_pointer(inst.type) and survey.contents(inst.result_type()) & LOGICAL_POINTER != 0


def _flows(survey: MemorySurvey, pointers: list[Inst]) -> dict[Inst, list[Inst]]:
    """Where each pointer goes next. A function stands for what it returns."""
    flows: dict[Inst, list[Inst]] = {}
    functions = survey.context.module.function_of
    for pointer in pointers:
        if pointer.op == op.FunctionCall:
            flows.setdefault(base_of(pointer), []).append(pointer)
        following = flows.setdefault(pointer, [])
        use = pointer.first_use
        while use is not None:
            user = use.user
            if user.op == op.Phi or user.op == op.Select or derives_pointer(user):
                following.append(user)
            elif user.op == op.ReturnValue:
                following.append(user.parent().function.definition)
            elif user.op == op.FunctionCall and callee_of(user) in functions:
                following.extend(functions[callee_of(user)].parameters[use.slot - 1 : use.slot])
            use = use.next
    return flows


def _spread(pending: list[Inst], flows: dict[Inst, list[Inst]]) -> set[Inst]:
    reached = set(pending)
    while pending:
        for following in flows.get(pending.pop(), []):
            if following not in reached:
                reached.add(following)
                pending.append(following)
    return reached


def _enters_matrix(inst: Inst) -> bool:
    current = pointee(base_of(inst).type) if derives_pointer(inst) else None
    for index in inst.args[2 if inst.op == op.PtrAccessChain else 1 :]:
        if current is None or current.op == op.TypeMatrix:
            return current is not None
        if current.op == op.TypeStruct:
            member = index.literals[0] if index.op == op.Constant else 0
            current = current.args[member] if member < len(current.args) else None
        else:
            current = element_type(current) if HAS_ELEMENTS[current.op] else None
    return False


def _check_single_buffer(survey: MemorySurvey, pointers: list[Inst], flows: dict[Inst, list[Inst]]) -> None:
    """Without the full capability, a choice must be among pointers into one variable."""
    source = {inst: inst for inst in pointers if inst.op == op.Variable}
    pending = list(source)
    mixed: set[Inst] = set()
    while pending:
        pointer = pending.pop()
        for following in flows.get(pointer, []):
            if following.block is None:
                continue  # A function may be given a different buffer at each call.
            if following not in source:
                source[following] = source[pointer]
                pending.append(following)
            elif source[following] is not source[pointer] and following not in mixed:
                mixed.add(following)
                message = "choosing between pointers into different buffers needs the capability VariablePointers"
                refuse(survey.context, following, "pointer.variable", message)
