"""Remove the functions that no entry point or export can reach.

main() { f() }; f() {}; g() { f() }    becomes    main() { f() }; f() {}

Any mention by live code keeps a function, not only a call.
"""

from wavec.analysis.calls import functions_named_by, references
from wavec.ir.core import Function, Inst
from wavec.ir.edit import erase_block
from wavec.ir.module import Module
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget, remove_with_users
from wavec.spirv import op


def remove_dead_functions(context: PassContext) -> bool:
    module = context.module
    if len(module.functions) == 1 and module.entry_points:
        return False
    pending, inside = references(module)
    live = set(pending)
    while pending:
        for inst in inside[pending.pop()]:
            for function in functions_named_by(module, inst):
                if function not in live:
                    live.add(function)
                    pending.append(function)
    if len(live) == len(module.functions):
        return False
    kept: list[Function] = []
    leading: list[Inst] = []
    for function in module.functions:
        leading += function.leading
        if function in live:
            function.leading = leading
            leading = []
            kept.append(function)
        else:
            for block in function.blocks:
                erase_block(block)
            for parameter in function.parameters:
                parameter.remove()
            forget(context, function.definition)
    module.functions = kept
    module.epilogue = leading + module.epilogue
    _remove_dangling_notes(module)
    return True


def _remove_dangling_notes(module: Module) -> None:
    """A non-semantic instruction between functions may name a value inside one."""
    notes = [inst for function in module.functions for inst in function.leading] + module.epilogue
    for note in notes:
        if any(arg.op == op.Nop for arg in note.args):
            remove_with_users(note)
    if notes:
        module.drop_removed()
