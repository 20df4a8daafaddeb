"""Runs an entry point in waves of 32 and of 64 lanes, on the same inputs, to see whether the size matters."""

import math
from dataclasses import dataclass
from typing import Final

from wavec.simulator.engine.records import Options
from wavec.simulator.interface import Interface
from wavec.simulator.machine import Executable
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.outcome import Outcome
from wavec.verifier.cases import Buffers
from wavec.verifier.comparison import Difference, changed_fates, differences, place_name
from wavec.verifier.runs import Observation
from wavec.verifier.studies import Source
from wavec.verifier.trials import Study, Trial, trial_of

SIZES: Final = (32, 64)
_ENOUGH_AGREEMENTS: Final = 2
_HALF_THE_DIGITS: Final[dict[int, float]] = {2: 2.0**-5, 4: 2.0**-11.5, 8: 2.0**-26}


@dataclass(frozen=True)
class Comparison:
    """With neither a difference nor an obstacle, the sizes agreed."""

    difference: str = ""
    obstacle: str = ""


def compare_wave_sizes(source: Source, entry: int, study: Study, buffers: Buffers) -> Comparison:
    """The study must be of one of the `SIZES`. The input itself runs, so no fault of a pass can show as its own."""
    if not study.wave_size:
        return Comparison()
    trials = [trial for trial in study.trials if trial.has_result and not trial.is_specialized]
    if not trials:
        return Comparison(obstacle=study.obstacle or "it wrote no defined output")
    other_size, obstacle, agreements, blocks = sum(SIZES) - study.wave_size, "", 0, 0
    try:
        executable = source.executable(entry, other_size, trials[0].spec_values, Interface(study.regions).copy())
    except CannotRunError as reason:
        return Comparison(obstacle=str(reason))
    for trial in trials:
        if agreements >= _ENOUGH_AGREEMENTS and not trial.blocks & ~blocks:
            continue
        seen = _run(executable, trial, buffers)
        if not seen.is_usable:
            obstacle = obstacle or f"the input has undefined behaviour, or does not end, in waves of {other_size}"
        elif (difference := _plain_difference(trial, seen.outcome)) is None:
            agreements, blocks = agreements + 1, blocks | trial.blocks
        elif doubt := _doubt(trial) or _doubt(trial_of(seen, {}, {})):
            obstacle = f"the results differ, but {doubt}"
        else:
            place, *values = difference
            narrow, wide = values if study.wave_size < other_size else values[::-1]
            return Comparison(difference=f"{place} is {narrow} in waves of 32 and {wide} in waves of 64")
    return Comparison(obstacle="" if agreements else obstacle)


def _run(executable: Executable, trial: Trial, buffers: Buffers) -> Observation:
    options = Options(step_budget=1 << 62, work_budget=4 * trial.work + 1_000_000, detect_races=True, poison_nans=True)
    return Observation(executable.run(trial.inputs_with(buffers), options))


def _doubt(trial: Trial) -> str:
    return trial.doubt or "they depend on the order of atomic operations" * trial.depends_on_order


def _plain_difference(trial: Trial, outcome: Outcome) -> tuple[str, str, str] | None:
    """A place that both runs define, and what each left there, if no order of summing explains that."""
    for fragment in changed_fates(trial, outcome):
        is_kept = outcome.fates[fragment] & 1
        return f"fragment {fragment}", "discarded" if is_kept else "kept", "kept" if is_kept else "discarded"
    found = [each for each in differences(trial, outcome, 0) if each.is_between_values]
    sizes = [abs(each.value(each.expected)) for each in found if each.is_float]
    largest = max((size for size in sizes if math.isfinite(size)), default=0.0)
    for each in found:
        if not _is_reordered_sum(each, largest):
            before, after = each.shown(each.expected, each.expected_state), each.shown(each.actual, each.actual_state)
            return f"{place_name(outcome.code.interface, each.address)},", before, after
    return None


def _is_reordered_sum(difference: Difference, largest: float) -> bool:
    """It may cancel to nearly nothing, so it need only agree in half the digits of the largest result."""
    if not difference.is_float:
        return False
    gap = abs(difference.value(difference.actual) - difference.value(difference.expected))
    return gap <= largest * _HALF_THE_DIGITS[difference.size]
