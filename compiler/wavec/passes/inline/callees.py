"""Shrink a callee before it is copied, so that its variables become values once and not once for each call.

f(int* a) { int t = *a; return t * *a; }    becomes    f(int* a) { %x = *a; return %x * %x; }

Front ends pass even a plain value by a pointer. It is read once, on entry, only where the function writes through none
of its parameters and passes none on, since two of them may name one variable.
"""

from wavec.ir.core import Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import add_variable
from wavec.ir.operands import content_type
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import is_scalar, storage_class
from wavec.passes.context import PassContext
from wavec.passes.memory.ssa import can_promote, promote
from wavec.spirv import op
from wavec.spirv.enums import StorageClass


def simplify_callee(context: PassContext, function: Function) -> None:
    variables = [variable for variable in function.variables() if can_promote(context, variable)]
    pointers = [each for each in function.parameters if storage_class(each.type) == StorageClass.Function]
    if all(_is_only_read(context, pointer) for pointer in pointers):
        variables += [_local_copy(context, function, each) for each in pointers if _is_worth_copying(context, each)]
    if variables:
        promote(context, function, variables)


def _is_only_read(context: PassContext, parameter: Inst) -> bool:
    pending = [parameter]
    while pending:
        for user in pending.pop().users():
            if is_access_chain(user):
                pending.append(user)
            elif user.op != op.Load and not is_debug(context.module, user):
                return False
    return True


def _is_worth_copying(context: PassContext, parameter: Inst) -> bool:
    if parameter.result_type().op != op.TypePointer or not can_promote(context, parameter):
        return False
    content = content_type(parameter)
    is_small = is_scalar(content) or content.op == op.TypeVector
    return is_small and len([user for user in parameter.users() if not is_debug(context.module, user)]) > 1


def _local_copy(context: PassContext, function: Function, parameter: Inst) -> Inst:
    """A variable that starts as what `parameter` points to, and takes its place in the code."""
    module = context.module
    variable = add_variable(module, function, parameter.result_type(), None)
    for user in parameter.users():
        if not is_debug(module, user):
            user.set_arg(0, variable)
    body = function.variables()[-1].next
    assert body is not None
    value = module.new_before(body, op.Load, content_type(parameter), [parameter])
    module.new_before(body, op.Store, None, [variable, value])
    return variable
