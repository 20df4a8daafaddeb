"""Logical pointers have no value of their own. Only variable pointers may be chosen, kept or compared."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import base_of, callee_of, element_type, pointer_of, stored_value
from wavec.ir.pointers import data_type
from wavec.ir.types import is_array, is_op, is_pointer, pointee
from wavec.spirv import op
from wavec.spirv.opcode_traits import opcode_set, opcodes_listed
from wavec.validator.instructions.addresses import HAS_ELEMENT_OPERAND
from wavec.validator.instructions.composite import HAS_ELEMENTS
from wavec.validator.instructions.memory_survey import (
    BUFFER_POINTER,
    IS_UNTYPED_CHAIN,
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
_NO_MATRIX: Final = "a variable pointer cannot point to a matrix, or into one"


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
    varying = _spread([inst for inst in pointers if _MAKES_VARIABLE[inst.op]], flows, True)
    in_matrix = _spread([inst for inst in pointers if _enters_matrix(inst)], flows, True)
    at_blocks = _spread([inst for inst in pointers if _holds_blocks(inst)], flows, False)
    for inst in pointers:
        if inst not in varying:
            continue
        if inst in in_matrix or _holds_matrix(survey, pointee(inst.type)):
            refuse(context, inst, "pointer.variable", _NO_MATRIX)
        elif inst in at_blocks:
            refuse(context, inst, "pointer.variable", "a variable pointer cannot point to an array of blocks")
        for user in reversed(inst.users()):
            if user.op == op.ArrayLength or user.op == op.UntypedArrayLengthKHR:
                refuse(context, user, "pointer.variable", "an array's length cannot be read through a variable pointer")
            elif pointee(inst.type) is None and (user.op == op.Load or user.op == op.Store):
                if _holds_matrix(survey, user.type or stored_value(user).type):
                    refuse(context, user, "pointer.variable", _NO_MATRIX)
    if survey.fixed_pointers & WORKGROUP_POINTER:
        _check_single_buffer(survey, pointers, flows)


def _is_logical(survey: MemorySurvey, inst: Inst) -> bool:
    return is_pointer(inst.type) and survey.contents(inst.result_type()) & LOGICAL_POINTER != 0


def _holds_matrix(survey: MemorySurvey, data: Inst | None) -> bool:
    return data is not None and survey.contents(data) & MATRIX != 0


def _holds_blocks(pointer: Inst) -> bool:
    data = data_type(pointer)
    return data is not None and is_array(data) and is_block(element_type(data))


def _flows(survey: MemorySurvey, pointers: list[Inst]) -> dict[Inst, list[Inst]]:
    """Where each pointer goes next. A function stands for what it returns, and a cell for what a variable holds."""
    flows: dict[Inst, list[Inst]] = {}
    cells: dict[Inst, Inst] = {}
    functions = survey.context.module.function_of
    for pointer in pointers:
        if pointer.op == op.FunctionCall:
            flows.setdefault(base_of(pointer), []).append(pointer)
        elif pointer.op == op.Load:
            flows.setdefault(_cell(cells, survey.root(pointer_of(pointer))), []).append(pointer)
        following = flows.setdefault(pointer, [])
        use = pointer.first_use
        while use is not None:
            user = use.user
            if user.op == op.Phi or user.op == op.Select or derives_pointer(user):
                following.append(user)
            elif user.op == op.Variable or (user.op == op.Store and stored_value(user) is pointer):
                following.append(_cell(cells, user if user.op == op.Variable else survey.root(pointer_of(user))))
            elif user.op == op.ReturnValue:
                following.append(user.parent().function.definition)
            elif user.op == op.FunctionCall and callee_of(user) in functions:
                following.extend(functions[callee_of(user)].parameters[use.slot - 1 : use.slot])
            use = use.next
    return flows


def _cell(cells: dict[Inst, Inst], variable: Inst) -> Inst:
    if variable not in cells:
        cells[variable] = Inst(op.Nop, variable.index)
    return cells[variable]


def _spread(pending: list[Inst], flows: dict[Inst, list[Inst]], through_chains: bool) -> set[Inst]:
    reached = set(pending)
    while pending:
        for following in flows.get(pending.pop(), []):
            is_chain = derives_pointer(following) and following.op != op.CopyObject
            if following not in reached and (through_chains or not is_chain):
                reached.add(following)
                pending.append(following)
    return reached


def _enters_matrix(inst: Inst) -> bool:
    if not derives_pointer(inst):
        return False
    untyped = IS_UNTYPED_CHAIN[inst.op]
    current = inst.args[0] if untyped else pointee(base_of(inst).type)
    for index in inst.args[1 + untyped + HAS_ELEMENT_OPERAND[inst.op] :]:
        if current is None or current.op == op.TypeMatrix:
            break
        if current.op == op.TypeStruct:
            member = index.literals[0] if index.op == op.Constant else 0
            current = current.args[member] if member < len(current.args) else None
        else:
            current = element_type(current) if HAS_ELEMENTS[current.op] else None
    return is_op(current, op.TypeMatrix)


def _check_single_buffer(survey: MemorySurvey, pointers: list[Inst], flows: dict[Inst, list[Inst]]) -> None:
    """Without the full capability, a choice must be among pointers into one variable."""
    source = {inst: inst for inst in pointers if inst.op == op.Variable or inst.op == op.UntypedVariableKHR}
    pending = list(source)
    joins: list[Inst] = []
    while pending:
        pointer = pending.pop()
        for following in flows.get(pointer, []):
            if following not in source:
                source[following] = source[pointer]
                pending.append(following)
            elif source[following] is not source[pointer]:
                joins.append(following)
    mixed = _spread(joins, flows, True)
    for inst in pointers:
        if (inst.op == op.Phi or inst.op == op.Select) and inst in mixed:
            message = "choosing between pointers into different buffers needs the capability VariablePointers"
            refuse(survey.context, inst, "pointer.variable", message)
