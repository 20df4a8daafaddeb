"""Turn a Private variable that only entry-point functions use into a Function variable of each.

private int v; main() { v = 1; }    becomes    main() { int v; v = 1; }

An entry point runs once per invocation and is never called, so the variable's lifetime does not change.
"""

from wavec.analysis.calls import has_linkage
from wavec.ir.core import Function, Inst
from wavec.ir.debug_info import debug_opcode, is_debug
from wavec.ir.module import Module
from wavec.ir.operands import content_type, function_named, storage_of, stored_value
from wavec.ir.pointers import is_access_chain
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget
from wavec.passes.debug_variables import LocalisedGlobals
from wavec.spirv import op
from wavec.spirv.enums import DebugInfo, StorageClass


def privates_to_locals(context: PassContext) -> bool:
    module = context.module
    entries = {function_named(entry_point) for entry_point in module.entry_points}
    moved = [inst for inst in module.globals if _is_private(inst) and _can_move(module, inst, entries)]
    if not moved:
        return False
    gone = set(moved)
    module.globals = [inst for inst in module.globals if inst not in gone]
    for entry_point in module.entry_points:
        entry_point.set_args([arg for arg in entry_point.args if arg not in gone])
    described = LocalisedGlobals(context)
    for variable in moved:
        _move(context, variable, described)
    if module.has_debug_info:
        module.drop_removed()
    return True


def _is_private(inst: Inst) -> bool:
    is_variable = inst.op == op.Variable and storage_of(inst) == StorageClass.Private
    return is_variable and inst.result_type().op == op.TypePointer and not has_linkage(inst)


def _can_move(module: Module, variable: Inst, entries: set[Inst]) -> bool:
    pending = [variable]
    while pending:
        pointer = pending.pop()
        for user in pointer.users():
            block = user.block
            if user.op == op.EntryPoint or is_debug(module, user):
                continue
            if block is None or block.function.definition not in entries:
                return False
            if is_access_chain(user) or user.op == op.CopyObject:
                pending.append(user)
            elif user.op == op.Store and stored_value(user) is pointer:
                return False
            elif user.op not in (op.Load, op.Store, op.CopyMemory):
                return False
    return True


def _move(context: PassContext, variable: Inst, described: LocalisedGlobals) -> None:
    module, pool = context.module, context.pool()
    descriptions = [user for user in variable.users() if debug_opcode(module, user) == DebugInfo.DebugGlobalVariable]
    forget(context, variable)
    variable.type = pool.pointer_type(StorageClass.Function, content_type(variable))
    variable.literals = [StorageClass.Function]
    variable.location = None
    local_in: dict[Function, Inst] = {}
    for user in variable.users():
        function = user.parent().function
        if function not in local_in:
            # The first function takes the variable itself, and with it the name.
            local = local_in[function] = module.clone(variable, list(variable.args)) if local_in else variable
            function.blocks[0].insert(local, function.blocks[0].first)
        user.set_args([local_in[function] if arg is variable else arg for arg in user.args])
    for description in descriptions if local_in else []:
        described.replace(description, list(local_in.values()))
    pending = list(local_in.values())
    while pending:
        for user in pending.pop().users():
            if is_access_chain(user) or user.op == op.CopyObject:
                user.type = pool.pointer_type(StorageClass.Function, content_type(user))
                pending.append(user)
