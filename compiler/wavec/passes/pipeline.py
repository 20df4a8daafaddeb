"""The order of the passes in `-O`, and the steps for a list of names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from wavec.errors import UsageError
from wavec.passes.registry import PASS_NAMES, TAKES_OPTION, Step

PIPELINE_NAME: Final = "O"
_SIZE_PIPELINE_NAME: Final = "OS"
_COPY_LOOPS: Final = ("loop-unroll", "loop-peel", "loop-fission")
_MAX_OPTION: Final = 1_000_000

_INTO_VALUES: Final = [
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
    Step("copy-prop-arrays"),
    Step("fold-subgroups"),
    Step("value-numbering"),
    Step("vector-dce"),
    Step("adce"),
    Step("merge-blocks"),  # Before `if-convert`, which takes arms of one block.
]
_LOOP_PASSES: Final = ("loop-unroll", "loop-fusion", "loop-peel")
_LOOPS: Final = [
    Step("loop-unroll"),
    Step("loop-fusion"),
    Step("loop-peel"),
    Step("sroa", after=("loop-unroll", "loop-peel")),  # Counters that index arrays are constants now.
    Step("ssa", after=("sroa", "loop-unroll", "loop-peel")),
    Step("fold", after=("ssa", *_LOOP_PASSES)),
    Step("dead-branches", after=("fold",)),
    Step("merge-blocks", after=_LOOP_PASSES),
    Step("value-numbering", after=_LOOP_PASSES),
    Step("adce", after=_LOOP_PASSES),
]
_FOR_TARGET: Final = [
    Step("lower-subgroups"),
    Step("licm"),
    Step("loop-fission"),
    Step("branch-fusion"),
    Step("flatten"),
]
_TARGET_PASSES: Final = ("lower-subgroups", "licm", "loop-fission", "branch-fusion", "flatten")
_CLEAN_UP: Final = [
    Step(
        "fold", after=("value-numbering", "vector-dce", "merge-blocks", "if-convert", "fold-subgroups", *_TARGET_PASSES)
    ),
    Step("dead-branches", after=("fold",)),
    Step("value-numbering", after=("fold", "merge-blocks", "if-convert", *_TARGET_PASSES)),
    Step("dead-functions", after=("dead-branches",)),
    Step("adce", after=("fold", "dead-branches", "value-numbering", "if-convert", "dead-functions", *_TARGET_PASSES)),
    Step("merge-blocks", after=("dead-branches", "adce", "if-convert", *_TARGET_PASSES)),
]
_PORTABLE: Final = [*_INTO_VALUES, *_LOOPS, Step("if-convert"), *_CLEAN_UP]
_TARGETED: Final = [*_INTO_VALUES, *_LOOPS, *_FOR_TARGET, *_CLEAN_UP, Step("code-motion")]


def plan(passes: Sequence[str] | None, has_target: bool = False) -> list[Step]:
    """The steps for a list of pass names. None stands for the `-O` pipeline, and so does `O` in the list.

    `Os` is the pipeline without the passes that copy loops.
    """
    pipeline = _TARGETED if has_target else _PORTABLE
    if passes is None:
        return pipeline
    if isinstance(passes, str):
        raise UsageError(f"passes must be a list of names, not the string {passes!r}")
    steps: list[Step] = []
    for spelling in passes:
        if spelling.strip().upper() == PIPELINE_NAME:
            steps += pipeline
        elif spelling.strip().upper() == _SIZE_PIPELINE_NAME:
            steps += [step for step in pipeline if step.name not in _COPY_LOOPS]
        else:
            steps.append(_named_step(spelling))
    return steps


def _named_step(spelling: str) -> Step:
    name, equals, option = [part.strip() for part in spelling.lower().partition("=")]
    if name not in PASS_NAMES:
        raise UsageError(f"unknown pass {spelling!r}; choose from {', '.join(PASS_NAMES)}")
    if not equals:
        return Step(name, by_name=True)
    if name not in TAKES_OPTION:
        raise UsageError(f"the pass {name} takes no option")
    if not (option.isascii() and option.isdigit() and len(option) < 10 and int(option) <= _MAX_OPTION):
        raise UsageError(f"the option of {name} must be a whole number from 0 to {_MAX_OPTION:,}, not {option!r}")
    return Step(name, option=int(option), by_name=True)
