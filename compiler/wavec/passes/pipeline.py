"""The steps of `-O`, spelt as a user would spell them, and the steps for a user's list."""

from collections.abc import Sequence
from typing import Final

from wavec.errors import UsageError
from wavec.passes.registry import LEGALIZE, SET_DEFAULTS
from wavec.passes.steps import Step

PIPELINE_NAME: Final = "O"
_SIZE_PIPELINE_NAME: Final = "OS"
_COPY_LOOPS: Final = ("loop-unroll", "loop-peel", "loop-fission")
_LEAVE_CODE_ALONE: Final = ("strip-debug", "strip-nonsemantic", "compact-ids", SET_DEFAULTS, "freeze-spec-const")
_BRIEFLY: Final = "rounds=4;cleanup=light"
_LOOP_PASSES: Final = "loop-unroll+loop-fusion+loop-peel"

_AFTER_INLINING: Final = [
    Step("private-to-local"),  # After inlining, which leaves most private variables to one function.
    Step("local-single-block"),  # These two spare `sroa` from splitting copies that are only passed along.
    Step("local-single-store<debug=keep>"),
    Step("sroa"),
    Step("ssa"),
    Step("fold"),
    Step("dead-branches"),
    # Indexes that are constant now let more variables go.
    Step("sroa<after=ssa+fold+dead-branches>"),
    Step("ssa<after=sroa+fold+dead-branches>"),
    Step("fold<after=ssa+dead-branches>"),
    Step("dead-branches<after=fold>"),
]
# The linter runs these too, so none may move code, remove what is merely unused, or turn a branch into a select.
INTO_SSA: Final = [Step("dead-functions"), Step("inline<callees=simplify>"), *_AFTER_INLINING]
_SIMPLIFY: Final = [
    Step("copy-prop-arrays<copies=dynamic>"),
    Step("fold-subgroups"),
    Step("value-numbering"),
    Step("vector-dce<search=quick>"),
    Step("adce<functions=keep>"),
    Step("merge-blocks"),  # Before `if-convert`, which takes arms of one block.
]
_PORTABLE_LOOPS: Final = [
    Step(f"loop-unroll<policy=hinted;{_BRIEFLY}>"),
    Step(f"loop-fusion<policy=portable;{_BRIEFLY}>"),
    Step(f"loop-peel<policy=hinted;{_BRIEFLY}>"),
]
_TUNED_LOOPS: Final = [
    Step(f"loop-unroll<policy=tuned;{_BRIEFLY}>"),
    Step(f"loop-fusion<policy=tuned;{_BRIEFLY}>"),
    Step(f"loop-peel<policy=tuned;{_BRIEFLY}>"),
]
_AFTER_LOOPS: Final = [
    Step("sroa<after=loop-unroll+loop-peel>"),  # Counters that index arrays are constants now.
    Step("ssa<after=sroa+loop-unroll+loop-peel>"),
    Step(f"fold<after=ssa+{_LOOP_PASSES}>"),
    Step("dead-branches<after=fold>"),
    Step(f"merge-blocks<after={_LOOP_PASSES}>"),
    Step(f"value-numbering<after={_LOOP_PASSES}>"),
    Step(f"adce<functions=keep;after={_LOOP_PASSES}>"),
]
_FOR_TARGET: Final = [
    Step("lower-subgroups"),
    Step(f"licm<policy=tuned;{_BRIEFLY}>"),
    Step(f"loop-fission<policy=tuned;{_BRIEFLY}>"),
    Step("branch-fusion"),
    Step("flatten"),
]


def _with_clean_up(steps: list[Step]) -> list[Step]:
    names = "+".join([step.name for step in steps])
    return [
        *steps,
        Step(f"fold<after=value-numbering+vector-dce+merge-blocks+fold-subgroups+{names}>"),
        Step("dead-branches<after=fold>"),
        Step(f"value-numbering<after=fold+merge-blocks+{names}>"),
        Step("dead-functions<after=dead-branches>"),
        Step(f"adce<functions=keep;after=fold+dead-branches+value-numbering+dead-functions+{names}>"),
        Step(f"merge-blocks<after=dead-branches+adce+{names}>"),
    ]


_PORTABLE: Final = [
    Step("dead-functions"),
    Step("inline<callees=select>"),
    *_AFTER_INLINING,
    *_SIMPLIFY,
    *_PORTABLE_LOOPS,
    *_AFTER_LOOPS,
    *_with_clean_up([Step("if-convert")]),
]
_TARGETED: Final = [
    *INTO_SSA,
    *_SIMPLIFY,
    *_TUNED_LOOPS,
    *_AFTER_LOOPS,
    *_with_clean_up(_FOR_TARGET),
    Step("code-motion"),
]


def plan(passes: Sequence[str] | None, has_target: bool = False) -> list[Step]:
    """The steps for a list of spellings. None stands for the `-O` pipeline, and so does `O` in the list.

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
            steps.append(Step(spelling, reports_idle=True))
    return _legalizing_in_time(steps)


def _legalizing_in_time(steps: list[Step]) -> list[Step]:
    """With `legalize-hlsl` the input may be illegal, and no other pass that changes code may see it so."""
    names = [step.name for step in steps]
    if LEGALIZE not in names:
        return steps
    first = next(place for place, name in enumerate(names) if name not in _LEAVE_CODE_ALONE)
    is_in_time = names[first] == LEGALIZE and "after=" not in steps[first].spelling
    return steps if is_in_time else [*steps[:first], Step(LEGALIZE), *steps[first:]]
