"""The passes by name, and the options that each takes."""

from collections.abc import Callable
from typing import Final

from wavec.ir.core import Function
from wavec.passes.adce import eliminate_dead_code
from wavec.passes.context import PassContext
from wavec.passes.control.dead_branches import remove_dead_branches
from wavec.passes.control.if_convert import convert_ifs
from wavec.passes.control.merge_blocks import merge_blocks
from wavec.passes.dead_functions import remove_dead_functions
from wavec.passes.divergent.branch_distribution import distribute_branches
from wavec.passes.divergent.branch_fusion import fuse_branches
from wavec.passes.divergent.branch_splitting import split_branches
from wavec.passes.divergent.code_motion import move_code
from wavec.passes.divergent.flatten import flatten_branches
from wavec.passes.divergent.thread_reallocation import reallocate_threads
from wavec.passes.fold.simplifier import fold
from wavec.passes.hlsl.legalize import legalize_hlsl
from wavec.passes.inline.inliner import inline_calls
from wavec.passes.interleave import interleave
from wavec.passes.loads.group import group_loads
from wavec.passes.loops.collapse import collapse_loops
from wavec.passes.loops.delay import delay_iterations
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
from wavec.passes.options import ALWAYS, HINTED, PORTABLE, TUNED, Options
from wavec.passes.spec_constants import freeze_spec_constants, set_spec_defaults
from wavec.passes.strip import compact_ids, strip_debug, strip_non_semantic, strip_unused
from wavec.passes.subgroups.fold_uniform import fold_subgroups
from wavec.passes.subgroups.lower import lower_subgroups
from wavec.passes.trim_capabilities import trim_capabilities
from wavec.passes.value_numbering import number_values
from wavec.passes.vector_dce.eliminator import eliminate_dead_components

Pass = Callable[[PassContext, Options], bool]
"""A pass gives True if it changed anything."""


def _per_module(module_pass: Callable[[PassContext], bool]) -> Pass:
    return lambda context, options: module_pass(context)


def _per_function(function_pass: Callable[[PassContext, Function], bool]) -> Pass:
    def run(context: PassContext, options: Options) -> bool:
        changed = False
        for function in context.module.functions:
            if function.blocks and function_pass(context, function):
                changed = True
        return changed

    return run


PASSES: Final[dict[str, Pass]] = {
    "dead-functions": _per_module(remove_dead_functions),
    "inline": inline_calls,
    "private-to-local": _per_module(privates_to_locals),
    "local-single-block": _per_function(forward_within_blocks),
    "local-single-store": forward_single_stores,
    "copy-prop-arrays": propagate_array_copies,
    "sroa": _per_function(split_variables),
    "ssa": _per_function(rewrite_as_ssa),
    "fold": _per_module(fold),
    "value-numbering": _per_function(number_values),
    "dead-branches": _per_function(remove_dead_branches),
    "merge-blocks": _per_function(merge_blocks),
    "if-convert": _per_function(convert_ifs),
    "vector-dce": eliminate_dead_components,
    "adce": eliminate_dead_code,
    "loop-unroll": unroll_loops,
    "loop-peel": peel_loops,
    "loop-fusion": fuse_loops,
    "loop-fission": split_loops,
    "licm": hoist_invariants,
    "loop-collapse": collapse_loops,
    "iteration-delay": delay_iterations,
    "fold-subgroups": _per_module(fold_subgroups),
    "lower-subgroups": _per_module(lower_subgroups),
    "branch-fusion": _per_module(fuse_branches),
    "branch-distribution": _per_module(distribute_branches),
    "branch-splitting": _per_module(split_branches),
    "thread-reallocation": _per_module(reallocate_threads),
    "flatten": _per_module(flatten_branches),
    "code-motion": _per_module(move_code),
    "group-loads": group_loads,
    "interleave": _per_module(interleave),
    "strip-debug": _per_module(strip_debug),
    "strip-unused": strip_unused,
    "strip-nonsemantic": _per_module(strip_non_semantic),
    "trim-capabilities": _per_module(trim_capabilities),
    "compact-ids": _per_module(compact_ids),
    "set-spec-defaults": set_spec_defaults,
    "freeze-spec-const": _per_module(freeze_spec_constants),
    "legalize-hlsl": _per_module(legalize_hlsl),
}
PASS_NAMES: Final = tuple(PASSES)
LEGALIZE: Final = "legalize-hlsl"
SET_DEFAULTS: Final = "set-spec-defaults"
MAY_LEAVE_FAULTS: Final = (LEGALIZE, SET_DEFAULTS, "freeze-spec-const")
"""Through no fault of theirs, as when an array's length is frozen at 0. The job validates what they leave."""
TAKES_NUMBER: Final = ("loop-fusion", "loop-fission", "loop-peel", "loop-unroll", "group-loads")

_ROUNDS: Final[dict[str, list[str]]] = {"rounds": [], "cleanup": ["full", "light"]}
CHOICES: Final[dict[str, dict[str, list[str]]]] = {
    "inline": {"callees": ["keep", "simplify", "select"]},
    "local-single-store": {"debug": ["values", "keep"]},
    "copy-prop-arrays": {"copies": ["all", "dynamic"]},
    "vector-dce": {"search": ["full", "quick"]},
    "adce": {"functions": ["remove", "keep"]},
    "loop-unroll": {"policy": [ALWAYS, HINTED, TUNED], **_ROUNDS},
    "loop-peel": {"policy": [ALWAYS, HINTED, TUNED], **_ROUNDS},
    "loop-fusion": {"policy": [ALWAYS, PORTABLE, TUNED], **_ROUNDS},
    "loop-fission": {"policy": [ALWAYS, TUNED], **_ROUNDS},
    "licm": {"policy": [ALWAYS, TUNED], **_ROUNDS},
    "strip-unused": {"outputs": ["remove", "keep"], "bindings": ["remove", "keep"]},
}
"""By pass, the fields of `Options` that it reads, with the words that each may be."""
