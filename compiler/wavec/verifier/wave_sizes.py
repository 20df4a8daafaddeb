"""Runs a module's entry points in waves of 32 and of 64 lanes, on the same inputs, to see whether the size matters."""

from dataclasses import dataclass
from itertools import islice

from wavec.backend.lower import REFERENCE, lower
from wavec.backend.program import Program
from wavec.targets.built_in import TARGETS
from wavec.verifier.blame import doubt_about
from wavec.verifier.comparison import has_result, plain_difference
from wavec.verifier.entry_points import obstacle_to
from wavec.verifier.input_needs import InputNeeds
from wavec.verifier.inputs import make_inputs
from wavec.verifier.runs import MODULE_BUDGET, Runner, UnusableRunError
from wavec.verifier.styles import seeded_styles

_MAX_TRIES = 16
_ENOUGH_AGREEMENTS = 4


@dataclass(frozen=True)
class Comparison:
    """With neither a difference nor an obstacle, the sizes agreed."""

    difference: str = ""
    obstacle: str = ""


def compare_wave_sizes(spirv: bytes, entries: list[int]) -> list[Comparison]:
    """The unoptimised programs run, so that no fault of a pass can show as the shader's."""
    narrow, wide = (lower(spirv, TARGETS[name], REFERENCE) for name in ("gfx10-wave32", "gfx10-wave64"))
    return [_compare(narrow[entry], wide[entry], Runner(MODULE_BUDGET // len(entries))) for entry in entries]


def _compare(narrow: Program, wide: Program, runner: Runner) -> Comparison:
    if obstacle := obstacle_to(narrow) or obstacle_to(wide):
        return Comparison(obstacle=obstacle)
    needs = InputNeeds(wide)
    agreements = 0
    blocks: set[int] = set()
    for seed, style in islice(seeded_styles(), _MAX_TRIES):
        is_enough = agreements >= _ENOUGH_AGREEMENTS and (len(blocks) >= wide.source_blocks or runner.has_spent_much)
        if is_enough or runner.budget <= 0:
            break
        try:
            first = runner.trial(wide, make_inputs(wide, needs, style, seed), 0, needs.writes_shared_state)
            second = runner.trial(narrow, first.inputs, 0, needs.writes_shared_state)
            if second.inputs is not first.inputs:
                raise UnusableRunError("the input has undefined behaviour in waves of 32")
        except UnusableRunError as reason:
            obstacle = obstacle or str(reason)
            continue
        difference = plain_difference(second.reference, first.reference)
        if difference is None:
            agreements += has_result(first.reference, first.inputs.covered)
            blocks |= first.reference.covered_blocks
        elif doubt := doubt_about(wide, first) or doubt_about(narrow, second):
            obstacle = f"the results differ, but {doubt}"
        else:
            return Comparison(difference="{} is {} in waves of 32 and {} in waves of 64".format(*difference))
    return Comparison(obstacle="" if agreements else obstacle or "it wrote no defined output")
