"""Tells a real difference from one of rounding, where the optimiser cannot be run again with exact floats.

The reference runs several more times, each with its float operations a unit in the last place off in another way. What
changes then is beyond judging, by about as much as it changes.
"""

import math
from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Options
from wavec.simulator.machine import Executable
from wavec.simulator.outcome import Outcome
from wavec.verifier.cases import Buffers
from wavec.verifier.comparison import (
    TOLERANCE_ULPS,
    Difference,
    changed_fates,
    difference_text,
    differences,
    fate_text,
    upset,
)
from wavec.verifier.trials import Trial

_NOISY_RUNS: Final = 16
_MARGIN: Final = 8
_FEW_ULPS: Final = 1 << 12


def difference_beyond_rounding(reference: Executable, trial: Trial, buffers: Buffers, outcome: Outcome) -> str:
    """Nothing if rounding explains all that differs."""
    trouble, fates, left = upset(outcome), changed_fates(trial, outcome), differences(trial, outcome, TOLERANCE_ULPS)
    inputs = trial.inputs_with(buffers)
    for noise in range(1, _NOISY_RUNS + 1):
        options = Options(step_budget=1 << 62, work_budget=8 * trial.work + 1_000_000, poison_nans=True, noise=noise)
        noisy = reference.run(inputs, options)
        if upset(noisy):
            return ""
        unsteady = set(changed_fates(trial, noisy))
        fates = [invocation for invocation in fates if invocation not in unsteady]
        moves = {move.address: move for move in differences(trial, noisy, 0)} if left else {}
        left = [each for each in left if not _is_explained(each, moves.get(each.address), unsteady, outcome)]
        if not (trouble or fates or left):
            return ""
    return trouble or (fate_text(trial, outcome, fates[0]) if fates else difference_text(left[0], outcome))


def _is_explained(difference: Difference, move: Difference | None, unsteady: set[int], outcome: Outcome) -> bool:
    if unsteady and outcome.code.interface.region_at(difference.address).sharing == isa.INVOCATION:
        if difference.address >> isa.ELEMENT_SHIFT & isa.ELEMENTS - 1 in unsteady:
            return True
    if move is None:
        return False
    if _is_float_in_disguise(move) and difference.is_between_values and difference.size == move.size:
        ulps = max(abs(move.actual - move.expected), TOLERANCE_ULPS)
        return abs(difference.actual - difference.expected) <= _MARGIN * ulps
    if not (move.is_between_values and move.is_float and difference.is_float and move.size == difference.size):
        return difference.is_between_values or not move.is_between_values
    expected = difference.value(difference.expected)
    reach = abs(move.value(move.actual) - expected)
    is_near = difference.is_between_values and abs(difference.value(difference.actual) - expected) <= _MARGIN * reach
    return is_near or not math.isfinite(reach)


def _is_float_in_disguise(move: Difference) -> bool:
    """Whether an integer moves as the bits of a float would, as where a shader keeps everything in one array."""
    if move.is_float or move.size != 4 or not move.is_between_values:
        return False
    return abs(move.actual - move.expected) < _FEW_ULPS and 1e-20 < abs(move.value(move.expected)) < 1e20
