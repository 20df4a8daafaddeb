"""Brings a front end's output into the form in which branches can be judged. That of `-O` is nearly there."""

from collections.abc import Callable
from typing import Final

from wavec.analysis.constructs import constructs_of
from wavec.ir.core import Function
from wavec.passes.adce import eliminate_dead_code
from wavec.passes.context import PassContext
from wavec.passes.control.dead_branches import remove_dead_branches
from wavec.passes.control.merge_blocks import merge_blocks
from wavec.passes.control.unreachable import prune_unreachable
from wavec.passes.fold.simplifier import fold
from wavec.passes.inline.guards import nest_continues, nest_guards
from wavec.passes.inline.inliner import inline_calls
from wavec.passes.inline.returns import returning_blocks
from wavec.passes.memory.private_to_local import privates_to_locals
from wavec.passes.memory.sroa import split_variables
from wavec.passes.memory.ssa import rewrite_as_ssa
from wavec.passes.options import Options
from wavec.passes.value_numbering import number_values
from wavec.spirv import op
from wavec.spirv.enums import Capability

Chore = Callable[[PassContext], bool]

_DEEPEST: Final = 100  # Guards can add eight levels to each, and SPIR-V allows 1,023.


def has_branches(context: PassContext) -> bool:
    """If not, it says so in a remark."""
    module = context.module
    merges = [block.body_end() for function in module.functions for block in function.blocks]
    if Capability.Shader in module.capabilities and any(merge.op == op.SelectionMerge for merge in merges):
        return True
    context.declined(None, "the module has no structured branch")
    return False


def prepare(context: PassContext, first: Chore | None = None) -> bool:
    """Inline calls, make variables values, and put the code after an early return or continue in an `else`."""
    remarks, context.remarks = context.remarks, None  # They would go by the name of the running pass.
    changed = first is not None and _run(context, [first])
    changed |= _run(context, _INTO_VALUES)
    if changed:
        _run(context, _TIDY)
    changed |= _run(context, [_in_each_function(_nest_guards)])
    context.remarks = remarks
    return changed


def _run(context: PassContext, chores: list[Chore]) -> bool:
    changed = False
    for chore in chores:
        changed |= chore(context)
        context.code_changed()
    return changed


def _in_each_function(chore: Callable[[PassContext, Function], bool]) -> Chore:
    return lambda context: True in [chore(context, function) for function in context.module.defined_functions()]


def _inline(context: PassContext) -> bool:
    return inline_calls(context, Options(callees="simplify"))


def _drop_dead_code(context: PassContext) -> bool:
    return eliminate_dead_code(context, Options())


def _nest_guards(context: PassContext, function: Function) -> bool:
    changed = prune_unreachable(context, function)
    if any(construct.depth > _DEEPEST for construct in constructs_of(function).all):
        return changed
    changed |= nest_guards(context, function, returning_blocks(function))
    return nest_continues(context, function) or changed


_PROMOTE: Final[list[Chore]] = [_in_each_function(split_variables), _in_each_function(rewrite_as_ssa)]
_FOLD: Final[list[Chore]] = [fold, _in_each_function(remove_dead_branches)]
_INTO_VALUES: Final[list[Chore]] = [_inline, privates_to_locals, *_PROMOTE]
_TIDY: Final[list[Chore]] = [
    *_FOLD,
    *_PROMOTE,  # Indexes that are constant now let more variables go.
    *_FOLD,
    _in_each_function(number_values),
    _drop_dead_code,
    _in_each_function(merge_blocks),
]
