"""The passes by name, and the running of one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, final

from wavec.ir.core import Function
from wavec.ir.summary import count_instructions
from wavec.passes.adce import eliminate_dead_code
from wavec.passes.context import PassContext
from wavec.passes.control.dead_branches import remove_dead_branches
from wavec.passes.control.if_convert import convert_ifs
from wavec.passes.control.merge_blocks import merge_blocks
from wavec.passes.dead_functions import remove_dead_functions
from wavec.passes.divergent.branch_fusion import fuse_branches
from wavec.passes.divergent.code_motion import move_code
from wavec.passes.divergent.flatten import flatten_branches
from wavec.passes.fold.simplifier import fold
from wavec.passes.inline.inliner import inline_calls
from wavec.passes.loops.fission import split_loops
from wavec.passes.loops.fusion import fuse_loops
from wavec.passes.loops.licm import hoist_invariants
from wavec.passes.loops.peel import peel_loops
from wavec.passes.loops.unroll import unroll_loops
from wavec.passes.memory.copy_prop_arrays import propagate_array_copies
from wavec.passes.memory.private_to_local import privates_to_locals
from wavec.passes.memory.single_block import forward_within_blocks
from wavec.passes.memory.single_store import forward_single_stores
from wavec.passes.memory.sroa import split_variables
from wavec.passes.memory.ssa import rewrite_as_ssa
from wavec.passes.strip import strip_debug, strip_unused
from wavec.passes.subgroups.fold_uniform import fold_subgroups
from wavec.passes.subgroups.lower import lower_subgroups
from wavec.passes.value_numbering import number_values
from wavec.passes.vector_dce import eliminate_dead_components

if TYPE_CHECKING:
    from wavec.passes.remark_log import RemarkLog

Pass = Callable[[PassContext], bool]
"""A pass gives True if it changed anything."""


def _per_function(function_pass: Callable[[PassContext, Function], bool]) -> Pass:
    def run(context: PassContext) -> bool:
        changed = False
        for function in context.module.functions:
            if function.blocks and function_pass(context, function):
                changed = True
        return changed

    return run


_PASSES: Final[dict[str, Pass]] = {
    "dead-functions": remove_dead_functions,
    "inline": inline_calls,
    "private-to-local": privates_to_locals,
    "local-single-block": _per_function(forward_within_blocks),
    "local-single-store": _per_function(forward_single_stores),
    "copy-prop-arrays": propagate_array_copies,
    "sroa": _per_function(split_variables),
    "ssa": _per_function(rewrite_as_ssa),
    "fold": fold,
    "value-numbering": _per_function(number_values),
    "dead-branches": _per_function(remove_dead_branches),
    "merge-blocks": _per_function(merge_blocks),
    "if-convert": _per_function(convert_ifs),
    "vector-dce": _per_function(eliminate_dead_components),
    "adce": eliminate_dead_code,
    "loop-unroll": unroll_loops,
    "loop-peel": peel_loops,
    "loop-fusion": fuse_loops,
    "loop-fission": split_loops,
    "licm": hoist_invariants,
    "fold-subgroups": fold_subgroups,
    "lower-subgroups": lower_subgroups,
    "branch-fusion": fuse_branches,
    "flatten": flatten_branches,
    "code-motion": move_code,
    "strip-debug": strip_debug,
    "strip-unused": strip_unused,
}
PASS_NAMES: Final = tuple(_PASSES)
TAKES_OPTION: Final = ("loop-fusion", "loop-fission", "loop-peel", "loop-unroll")


@final
class Step:
    """One run of a pass. With `after`, it is due only if one of those has changed the module since it last ran."""

    def __init__(
        self, name: str, after: tuple[str, ...] = (), option: int | None = None, by_name: bool = False
    ) -> None:
        self.name = name
        self._option = option
        self._by_name = by_name
        self._after = after
        self._pass = _PASSES[name]

    def is_due(self, context: PassContext) -> bool:
        if not self._after:
            return True
        last_run = context.last_run.get(self.name, 0)
        return any(context.last_change.get(name, 0) > last_run for name in self._after)

    def run(self, context: PassContext) -> bool:
        context.clock += 1
        context.last_run[self.name] = context.clock
        context.pass_name, context.option, context.by_name = self.name, self._option, self._by_name
        changed = self._pass(context) if context.remarks is None else self._run_with_remarks(context, context.remarks)
        if changed:
            context.last_change[self.name] = context.clock
            context.module.changed = True
            context.code_changed()
        return changed

    def _run_with_remarks(self, context: PassContext, log: RemarkLog) -> bool:
        """Speaks for a pass that says nothing itself."""
        offered, before = log.offered, count_instructions(context.module)
        changed = self._pass(context)
        if log.offered == offered and changed:
            context.did(None, f"took the module from {before} to {count_instructions(context.module)} instructions")
        elif log.offered == offered and self._by_name:
            context.declined(None, "found nothing to do")
        return changed
