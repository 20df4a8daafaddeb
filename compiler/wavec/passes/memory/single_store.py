"""Replace the loads of a Function variable that is written only once, where that store dominates them.

store %v %a; if (c) { use(load %v) }    becomes    store %v %a; if (c) { use(%a) }

The variable's address goes nowhere else, so such a load can see no other value.
"""

from wavec.analysis.dominators import dominators_of
from wavec.ir.core import Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import replace
from wavec.ir.handles import is_data, keep_handles_local
from wavec.ir.operands import pointer_of, stored_value
from wavec.ir.pointers import is_access_chain
from wavec.passes.context import PassContext
from wavec.passes.debug_variables import Residents, declarations_of, resolve
from wavec.passes.options import Options
from wavec.spirv import op


def forward_single_stores(context: PassContext, options: Options) -> bool:
    changed = False
    for function in context.module.defined_functions():
        changed |= _forward(context, function)
        if options.debug == "values" and context.module.has_debug_info:
            for variable in function.variables():
                changed |= _describe_by_value(context, variable)
    return changed


def _describe_by_value(context: PassContext, variable: Inst) -> bool:
    """A variable that is stored once and no longer read will go. Tell the debugger its value, which may stay."""
    declarations = declarations_of(context, variable)
    uses = [user for user in variable.users() if not is_debug(context.module, user)]
    is_stored_only = len(uses) == 1 and uses[0].op == op.Store and pointer_of(uses[0]) is variable
    if not declarations or variable.args or not is_stored_only:
        return False
    store, dominators = uses[0], dominators_of(variable.parent().function)
    Residents(context, declarations).assign(stored_value(store), store)
    for declaration in declarations:  # That of an inlined parameter comes after the store of the argument.
        home, block = store.parent(), declaration.parent()
        follows = _follows(declaration, store) if home is block else dominators.dominates(home, block)
        resolve(context, declaration, stored_value(store) if follows else None)
    return True


def _follows(inst: Inst, other: Inst) -> bool:
    """Both are in one block. The search goes both ways, so it is as short as their distance."""
    before, after = inst.prev, inst.next
    while before is not other and after is not other:
        before, after = None if before is None else before.prev, None if after is None else after.next
    return before is other


def _forward(context: PassContext, function: Function) -> bool:
    candidates = {variable for variable in function.variables() if _is_written_once(context, variable)}
    if not candidates:
        return False
    dominators = dominators_of(function)
    written: dict[Inst, Inst] = {}  # Each candidate's store, once the walk has passed it.
    changed = moved_handle = False
    for block in dominators.preorder():
        for inst in block.instructions():
            if inst.op == op.Store and pointer_of(inst) in candidates:
                written[pointer_of(inst)] = inst
            elif inst.op == op.Variable and inst.args and inst in candidates:
                written[inst] = inst
            elif inst.op == op.Load:
                store = written.get(pointer_of(inst))
                if store is not None and dominators.dominates(store.parent(), block):
                    moved_handle = moved_handle or not is_data(inst.result_type())
                    replace(inst, store.args[1 if store.op == op.Store else 0])
                    changed = True
    if moved_handle:
        keep_handles_local(context.module, function.blocks)
    return changed


def _is_written_once(context: PassContext, variable: Inst) -> bool:
    if variable.op != op.Variable:
        return False
    memory = context.memory()
    writes = len(variable.args)  # An initializer is the first store.
    is_loaded = False
    pending = [variable]
    while pending:
        pointer = pending.pop()
        for user in pointer.users():
            if user.op == op.Load and memory.is_plain(user):
                is_loaded = is_loaded or pointer is variable
            elif user.op == op.Store and pointer_of(user) is variable and writes == 0 and memory.is_plain(user):
                writes = 1
            elif is_access_chain(user):
                pending.append(user)
            elif not is_debug(context.module, user):
                return False
    return is_loaded and writes == 1
