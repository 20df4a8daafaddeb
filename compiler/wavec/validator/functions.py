"""Functions, calls and returns, and what an entry point may reach through its calls."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Function, Inst
from wavec.ir.operands import callee_of, function_named, function_type, return_type, returned_value
from wavec.ir.types import UNKNOWN, member_count, pointee, storage_class
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel, Capability, StorageClass
from wavec.spirv.grammar import enumerant_name
from wavec.validator.context import Context, Rule

_PASSED_FREELY: Final = frozenset(
    [
        StorageClass.UniformConstant,
        StorageClass.Function,
        StorageClass.Private,
        StorageClass.Workgroup,
        StorageClass.AtomicCounter,
        StorageClass.TileImageEXT,
        StorageClass.TileAttachmentQCOM,
    ]
)


def check_signature(context: Context, function: Function) -> None:
    definition, parameters = function.definition, function.parameters
    signature = function_type(definition)
    if signature.op != op.TypeFunction:
        context.error(definition, "function.type", f"%{signature.id} is not a function type")
        return
    if definition.type is not return_type(signature):
        message = f"the result type must be %{return_type(signature).id}, which the function type returns"
        context.error(definition, "function.type", message)
    if len(parameters) >= len(signature.args):  # Like spirv-val, we let a function leave out its last parameters.
        message = f"the function has {len(parameters)} parameters, but its type has {len(signature.args) - 1}"
        context.error(definition, "function.parameters", message)
        return
    for index in range(len(parameters)):
        if parameters[index].type is not signature.args[index + 1]:
            message = f"the function type gives this parameter the type %{signature.args[index + 1].id}"
            context.error(parameters[index], "function.parameters", message)


def _check_call(context: Context, call: Inst) -> None:
    args, callee = call.args, callee_of(call)
    if callee.op != op.Function:
        context.error(call, "call.callee", f"%{callee.id} is not a function")
        return
    context.call_graph.add(call)
    if call.type is not callee.type:
        context.error(call, "call.result-type", f"%{callee.id} returns the type %{callee.result_type().id}")
    signature = function_type(callee).args
    if len(args) != len(signature):
        message = f"%{callee.id} takes {len(signature) - 1} arguments, not {len(args) - 1}"
        context.error(call, "call.arguments", message)
        return
    for slot in range(1, len(args)):
        argument, needed = args[slot], signature[slot]
        if argument.type is not needed and not (context.before_legalizing and _point_alike(argument.type, needed)):
            context.error(call, "call.arguments", f"the argument %{argument.id} must have the type %{needed.id}")
        elif (storage := _logical_storage(context, needed)) != UNKNOWN and not _can_vary(context, storage):
            _check_pointer_argument(context, call, argument, storage)


def _point_alike(given: Inst | None, needed: Inst) -> bool:
    """Whether two pointers differ at most in their storage class and in the layout of what they point to."""
    given_content, needed_content = pointee(given), pointee(needed)
    if given_content is None or needed_content is None:
        return False
    pending = [(given_content, needed_content)]
    seen: set[tuple[int, int]] = set()
    while pending:
        first, second = pending.pop()
        if first is second or (first.index, second.index) in seen:
            continue
        seen.add((first.index, second.index))
        is_aggregate = first.op == op.TypeStruct or (first.op == op.TypeArray and member_count(first) > 0)
        if not is_aggregate or first.op != second.op or member_count(first) != member_count(second):
            return False
        count = len(first.args) if first.op == op.TypeStruct else 1
        pending += [(first.args[index], second.args[index]) for index in range(count)]
    return True


def _check_pointer_argument(context: Context, call: Inst, argument: Inst, storage: int) -> None:
    if storage not in _PASSED_FREELY:
        context.error(call, "call.pointer", f"{_pointer_to(storage)} cannot be an argument{_remedy(storage)}")
    elif storage != StorageClass.UniformConstant:
        if argument.op != op.Variable and argument.op != op.FunctionParameter and argument.op != op.UntypedVariableKHR:
            context.error(call, "call.pointer", f"the pointer %{argument.id} must be a whole variable or a parameter")


def _check_return(context: Context, inst: Inst) -> None:
    returned = inst.parent().function.definition.result_type()
    if inst.op == op.Return:
        if returned.op != op.TypeVoid:
            context.error(inst, "function.return", f"the function must return a value of the type %{returned.id}")
    elif returned.op == op.TypeVoid:
        context.error(inst, "function.return", "a void function cannot return a value")
    elif returned_value(inst).type is not returned:
        context.error(inst, "function.return", f"%{returned_value(inst).id} must have the return type, %{returned.id}")
    elif (storage := _logical_storage(context, returned)) != UNKNOWN and not _can_vary(context, storage):
        context.error(inst, "function.return-pointer", f"{_pointer_to(storage)} cannot be returned{_remedy(storage)}")


def _logical_storage(context: Context, value_type: Inst) -> int:
    """The storage class of a pointer that has no address. `UNKNOWN` for any other type."""
    storage = storage_class(value_type)
    if storage == UNKNOWN or storage == StorageClass.PhysicalStorageBuffer:
        return UNKNOWN
    model = context.addressing_model
    return storage if model == AddressingModel.Logical or model == AddressingModel.PhysicalStorageBuffer64 else UNKNOWN


def _can_vary(context: Context, storage: int) -> bool:
    if storage == StorageClass.StorageBuffer:
        return context.has(Capability.VariablePointersStorageBuffer)
    return storage == StorageClass.Workgroup and context.has(Capability.VariablePointers)


def _pointer_to(storage: int) -> str:
    return f"a pointer to {enumerant_name('StorageClass', storage)} storage"


def _remedy(storage: int) -> str:
    return " without variable pointers" if storage in (StorageClass.StorageBuffer, StorageClass.Workgroup) else ""


def check_calls(context: Context) -> None:
    """No entry point is called and, in Vulkan, none reaches a cycle of calls."""
    module, calls = context.module, context.call_graph.calls
    if not calls:
        return
    entries = dict.fromkeys([function_named(entry) for entry in module.entry_points if entry.op == op.EntryPoint])
    for made in calls.values():
        for call in made:
            if callee_of(call) in entries:
                context.error(call, "call.entry-point", f"%{callee_of(call).id} is an entry point and cannot be called")
    if context.vulkan:
        followed: dict[Function, int] = {}
        for definition in entries:
            root = module.function_of.get(definition)
            if root is not None and root in calls and root not in followed:
                _find_recursion(context, root, followed)


def _find_recursion(context: Context, root: Function, followed: dict[Function, int]) -> None:
    """`followed` counts the calls followed out of each function, and passes their number when it is left."""
    calls = context.call_graph.calls
    followed[root] = 0
    stack = [root]
    while stack:
        caller = stack[-1]
        position = followed[caller]
        followed[caller] = position + 1
        if position == len(calls[caller]):
            stack.pop()
            continue
        call = calls[caller][position]
        callee = context.module.function_of[callee_of(call)]
        if callee not in calls:
            continue
        if callee not in followed:
            followed[callee] = 0
            stack.append(callee)
        elif followed[callee] <= len(calls[callee]):
            message = f"this call of %{callee_of(call).id} is recursive"
            context.error(call, "call.recursion", message, "None-04634")


RULES: Final[dict[int, Rule]] = {op.FunctionCall: _check_call, op.Return: _check_return, op.ReturnValue: _check_return}
