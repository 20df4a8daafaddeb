"""The passes by name, and the `-O` pipeline."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final, final

from wavec.errors import UsageError
from wavec.ir.core import Function
from wavec.passes.adce import eliminate_dead_code
from wavec.passes.context import PassContext
from wavec.passes.control.dead_branches import remove_dead_branches
from wavec.passes.control.if_convert import convert_ifs
from wavec.passes.control.merge_blocks import merge_blocks
from wavec.passes.dead_functions import remove_dead_functions
from wavec.passes.fold.simplifier import fold
from wavec.passes.inline.inliner import inline_calls
from wavec.passes.memory.private_to_local import privates_to_locals
from wavec.passes.memory.single_block import forward_within_blocks
from wavec.passes.memory.single_store import forward_single_stores
from wavec.passes.memory.sroa import split_variables
from wavec.passes.memory.ssa import rewrite_as_ssa
from wavec.passes.strip import strip_debug, strip_unused
from wavec.passes.value_numbering import number_values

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
    "sroa": _per_function(split_variables),
    "ssa": _per_function(rewrite_as_ssa),
    "fold": fold,
    "value-numbering": _per_function(number_values),
    "dead-branches": _per_function(remove_dead_branches),
    "merge-blocks": _per_function(merge_blocks),
    "if-convert": _per_function(convert_ifs),
    "adce": eliminate_dead_code,
    "strip-debug": strip_debug,
    "strip-unused": strip_unused,
}
PASS_NAMES: Final = tuple(_PASSES)
PIPELINE_NAME: Final = "O"


@final
class Step:
    """One run of a pass. With `after`, it is due only if one of those has changed the module since it last ran."""

    def __init__(self, name: str, after: tuple[str, ...] = ()) -> None:
        self.name = name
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
        changed = self._pass(context)
        if changed:
            context.last_change[self.name] = context.clock
            context.module.changed = True
        return changed


_PIPELINE: Final = [
    Step("dead-functions"),
    Step("inline"),
    Step("private-to-local"),  # After inlining, which leaves most private variables to one function.
    Step("local-single-block"),  # These two spare `sroa` from splitting copies that are only passed along.
    Step("local-single-store"),
    Step("sroa"),
    Step("ssa"),
    Step("fold"),
    Step("dead-branches"),
    # Indexes that are constant now let more variables go.
    Step("sroa", after=("ssa", "fold", "dead-branches")),
    Step("ssa", after=("sroa", "fold", "dead-branches")),
    Step("fold", after=("ssa", "dead-branches")),
    Step("dead-branches", after=("fold",)),
    Step("value-numbering"),
    Step("adce"),
    Step("merge-blocks"),  # Before `if-convert`, which takes arms of one block.
    Step("if-convert"),
    Step("fold", after=("value-numbering", "merge-blocks", "if-convert")),
    Step("dead-branches", after=("fold",)),
    Step("value-numbering", after=("fold", "merge-blocks", "if-convert")),
    Step("dead-functions", after=("dead-branches",)),
    Step("adce", after=("fold", "dead-branches", "value-numbering", "if-convert", "dead-functions")),
    Step("merge-blocks", after=("dead-branches", "adce", "if-convert")),
]


def plan(passes: Sequence[str] | None) -> list[Step]:
    """The steps for a list of pass names. None stands for the `-O` pipeline, and so does `O` in the list."""
    if passes is None:
        return _PIPELINE
    if isinstance(passes, str):
        raise UsageError(f"passes must be a list of names, not the string {passes!r}")
    steps: list[Step] = []
    for spelling in passes:
        name = spelling.strip().lower()
        if name == PIPELINE_NAME.lower():
            steps += _PIPELINE
        elif name in _PASSES:
            steps.append(Step(name))
        elif name.partition("=")[0] in _PASSES:
            raise UsageError(f"the pass {name.partition('=')[0]} takes no option")
        else:
            raise UsageError(f"unknown pass {spelling!r}; choose from {', '.join(PASS_NAMES)}")
    return steps


def check_passes(passes: Sequence[str] | None) -> None:
    plan(passes)
