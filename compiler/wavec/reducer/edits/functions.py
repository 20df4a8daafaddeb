"""Edits to entry points, calls and signatures."""

from functools import partial

from wavec.ir.core import Function, Inst
from wavec.ir.edit import append_branch, split_before
from wavec.ir.operands import callee_of, function_named, function_type
from wavec.reducer.draft import Change, Draft
from wavec.spirv import op


def drop_entry_points(draft: Draft) -> list[Change]:
    module = draft.module

    def drop(entry_point: Inst) -> None:
        module.entry_points = [each for each in module.entry_points if each is not entry_point]
        left = {function_named(each) for each in module.entry_points}
        module.execution_modes = [mode for mode in module.execution_modes if function_named(mode) in left]

    return [partial(drop, entry_point) for entry_point in module.entry_points]


def drop_calls(draft: Draft) -> list[Change]:
    return [partial(draft.discard, inst) for inst in draft.code() if inst.op == op.FunctionCall]


def inline_calls(draft: Draft) -> list[Change]:
    """Only a function's one call, so that nothing is copied. A return from inside a construct leaves it invalid."""
    calls = [inst for inst in draft.code() if inst.op == op.FunctionCall]
    return [
        partial(_inline, draft, call, callee)
        for call in calls
        if (callee := draft.module.function_of[callee_of(call)]).blocks
        and callee.definition.use_count == 1
        and not call.parent().is_loop_header()
    ]


def _inline(draft: Draft, call: Inst, callee: Function) -> None:
    module, head = draft.module, call.parent()
    caller, tail, results = head.function, split_before(module, call), list[Inst]()
    append_branch(module, head, callee.blocks[0])
    for parameter, argument in zip(callee.parameters, call.args[1:], strict=True):
        parameter.replace_uses(argument)
    for variable in callee.variables():
        variable.unlink()
        caller.blocks[0].insert(variable, caller.blocks[0].first)
    for block in callee.blocks:
        block.function = caller
        if (last := block.terminator()).op in (op.Return, op.ReturnValue):
            results += [last.args[0], block.label] if last.args else []
            last.rewrite(op.Branch, [tail.label])
    caller.blocks, callee.blocks = [*caller.blocks, *callee.blocks, tail], []
    if results:
        call.rewrite(op.Phi, results)
    else:
        draft.discard(call)
    draft.reshaped(caller)


def drop_parameters(draft: Draft) -> list[Change]:
    """Those that the function does not use."""

    def drop(function: Function, place: int) -> None:
        del function.parameters[place]
        for call in set(function.definition.users()):
            if call.op == op.FunctionCall:
                call.set_args(call.args[: place + 1] + call.args[place + 2 :])
        old = function_type(function.definition).args
        function.definition.set_arg(0, draft.type_of(op.TypeFunction, old[: place + 1] + old[place + 2 :], []))

    return [
        partial(drop, function, place)
        for function in draft.module.defined_functions()
        for place, parameter in enumerate(function.parameters)
        if not parameter.use_count
    ]
