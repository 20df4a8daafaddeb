"""A front end copies a constant table to a variable wherever it is indexed. One initialised variable serves for all."""

from wavec.analysis.constructs import constructs_of
from wavec.ir.constants import IS_KNOWN
from wavec.ir.core import Function, Inst
from wavec.ir.operands import pointer_of, stored_value
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget
from wavec.passes.memory.copies.accesses import Accesses
from wavec.spirv import op


def copies_a_constant(accesses: Accesses) -> bool:
    if len(accesses.writes) != 1 or accesses.escapes or accesses.calls:
        return False
    store, variable = accesses.writes[0], accesses.pointers[0]
    is_whole_store = store.op == op.Store and pointer_of(store) is variable
    return is_whole_store and not variable.args and IS_KNOWN[stored_value(store).op] != 0


def initialise_tables(context: PassContext, function: Function, stores: list[Inst]) -> bool:
    """`stores` are the writes of variables for which `copies_a_constant` holds."""
    constructs = constructs_of(function)
    tables: dict[Inst, Inst] = {}
    conditional: list[Inst] = []
    for store in stores:
        block = store.parent()
        if not context.memory().is_plain(store):
            context.declined(pointer_of(store), "the copy of a constant is volatile")
        elif constructs.around(block) is None or constructs.loop_of(block) is not None:
            _initialise(context, store, tables)
        else:
            conditional.append(store)
    for store in conditional:
        if stored_value(store) in tables:
            _initialise(context, store, tables)
        else:
            context.declined(pointer_of(store), "the constant is copied only on one side of a branch")
    return len(tables) > 0


def _initialise(context: PassContext, store: Inst, tables: dict[Inst, Inst]) -> None:
    variable, constant = pointer_of(store), stored_value(store)
    store.remove()
    table = tables.setdefault(constant, variable)
    if table is not variable and table.type is variable.type and table.decorations is variable.decorations:
        context.did(variable, "removed this copy of a constant: its reads now go to another")
        forget(context, variable)
        variable.replace_uses(table)
        variable.remove()
    else:
        context.did(variable, "made the constant that is copied to it its initializer")
        variable.set_args([constant])
