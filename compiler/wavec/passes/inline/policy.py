"""Decides which functions are inlined: all of them, unless that is forbidden, impossible or past the budget."""

from typing import Final

from wavec.analysis.calls import references
from wavec.analysis.graph import reverse_postorder
from wavec.ir.core import Function
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import control_mask
from wavec.ir.pointers import root_of
from wavec.passes.context import PassContext
from wavec.passes.inline.returns import can_unify_returns, has_single_exit
from wavec.spirv import op
from wavec.spirv.enums import Decoration, FunctionControl

# Inlining may add this many instructions. Calls can multiply exponentially, so there must be a bound.
_GROWTH_ALLOWANCE: Final = 200_000
_GROWTH_PER_INSTRUCTION: Final = 4


def choose_callees(context: PassContext) -> tuple[list[Function], set[Function]]:
    """The reachable functions, callers first, and those among them that may be inlined."""
    module = context.module
    roots, inside = references(module)
    functions = module.functions
    number = {function.definition: position for position, function in enumerate(functions)}
    edges = [[number[arg] for inst in inside[function] for arg in inst.args if arg in number] for function in functions]
    edges.append([number[function.definition] for function in roots])
    order = reverse_postorder(edges, len(functions))[1:]
    rank = {node: position for position, node in enumerate(order)}
    # Every cycle of calls has an edge that goes backwards. Keeping its target ends the recursion.
    recursive = {target for node in order for target in edges[node] if rank[target] <= rank[node]}
    budget = _GROWTH_ALLOWANCE + _GROWTH_PER_INSTRUCTION * module.input_size
    sizes: dict[Function, int] = {}  # With their own calls inlined.
    for node in reversed(order):
        function = functions[node]
        calls = len([user for user in function.definition.users() if user.op == op.FunctionCall])
        if not calls or node in recursive or not _can_inline(context, function):
            continue
        size = _own_size(module, function) + sum([sizes.get(functions[target], 0) for target in edges[node]])
        if size * (calls - 1) <= budget:
            budget -= size * (calls - 1)
            sizes[function] = size
    return [functions[node] for node in order], set(sizes)


def _can_inline(context: PassContext, function: Function) -> bool:
    if not function.blocks or control_mask(function.definition) & FunctionControl.DontInline:
        return False
    return not _adds_memory_marks(function) and (has_single_exit(function) or can_unify_returns(context, function))


def _adds_memory_marks(function: Function) -> bool:
    """Whether a parameter is volatile or coherent where an argument is not. The mark would go with the parameter."""
    for slot, parameter in enumerate(function.parameters):
        for mark in (Decoration.Volatile, Decoration.Coherent):
            if parameter.has_decoration(mark):
                for user in function.definition.users():
                    if user.op == op.FunctionCall and not root_of(user.args[slot + 1]).has_decoration(mark):
                        return True
    return False


def _own_size(module: Module, function: Function) -> int:
    size = len(function.blocks)
    for block in function.blocks:
        inst = block.first
        while inst is not None:
            if not is_debug(module, inst):
                size += 1
            inst = inst.next
    return size
