"""Remove the functions that no entry point or export can reach."""

from __future__ import annotations

from wavec.analysis.calls import functions_named_by, references
from wavec.ir.core import Function, Inst
from wavec.ir.edit import erase_block
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget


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
            forget(context, function.definition)
    module.functions = kept
    module.epilogue = leading + module.epilogue
    return True
