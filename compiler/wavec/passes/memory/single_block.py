"""Forward stores and loads of Function variables within a block, and drop stores that are overwritten or redundant.

store %v %a; %x = load %v; store %v %b    becomes    store %v %b    with %a in place of %x

Only this invocation can reach such a variable. All is forgotten at a call, or at any write that cannot be traced.
"""

from wavec.analysis.memory import MemoryFacts, accessed_storage
from wavec.ir import effects
from wavec.ir.core import Function, Inst
from wavec.ir.edit import replace
from wavec.ir.operands import operand_of, pointer_of, stored_value
from wavec.ir.pointers import root_of
from wavec.passes.context import PassContext
from wavec.passes.debug_variables import DroppedStores
from wavec.spirv import op
from wavec.spirv.enums import StorageClass


def forward_within_blocks(context: PassContext, function: Function) -> bool:
    if not function.variables():
        return False
    module, memory = context.module, context.memory()
    held: dict[Inst, Inst] = {}  # The value that each variable is known to hold.
    unread: dict[Inst, Inst] = {}  # The last store to each whole variable, while nothing may have read it.
    dropped = DroppedStores(context) if module.has_debug_info else None
    changed = False
    for block in function.blocks:
        for inst in block.instructions():
            if inst.op == op.Load or inst.op == op.Store:
                if accessed_storage(inst) == StorageClass.Function:
                    changed |= _visit_access(inst, memory, held, unread, dropped)
            elif inst.op != op.Variable and effects.effect_of(module, inst) == effects.WRITES:  # Terminators too.
                held.clear()
                unread.clear()
            elif dropped is not None:
                dropped.pass_over(inst, unread)
    return changed


def _visit_access(
    access: Inst, memory: MemoryFacts, held: dict[Inst, Inst], unread: dict[Inst, Inst], dropped: DroppedStores | None
) -> bool:
    pointer = pointer_of(access)
    while pointer.op == op.CopyObject:
        pointer = operand_of(pointer)
    variable = root_of(pointer)
    if variable.op == op.FunctionParameter and memory.is_plain(access):  # It cannot point into this call's variables.
        return False
    if variable.op != op.Variable or not memory.is_plain(access):
        held.clear()
        unread.clear()
        return False
    if access.op == op.Store:
        if pointer is not variable:
            held.pop(variable, None)
            return False
        if held.get(variable) is stored_value(access):
            access.remove()
            return True
        overwritten = unread.get(variable)
        held[variable] = stored_value(access)
        unread[variable] = access
        if overwritten is not None and dropped is not None:
            dropped.drop(variable, overwritten, access)
        elif overwritten is not None:
            overwritten.remove()
        return overwritten is not None
    if pointer is variable:
        value = held.get(variable)
        if value is not None:
            replace(access, value)
            return True
        held[variable] = access
    unread.pop(variable, None)
    return False
