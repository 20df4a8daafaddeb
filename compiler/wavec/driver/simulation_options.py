"""A run for a user, who wants the buffers back or the reason why they cannot be trusted."""

from typing import Any, Final

from wavec.driver.simulate import Buffers
from wavec.errors import SimulationError, UsageError
from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Options
from wavec.simulator.interface import Binding
from wavec.simulator.outcome import Outcome

_STEP_BUDGET: Final = Options().step_budget


def user_options(max_steps: int | None, detect_races: bool) -> Options:
    if max_steps is not None and (not isinstance(max_steps, int) or max_steps < 1):
        raise UsageError(f"the step budget must be a positive whole number, not {max_steps!r}")
    return Options(step_budget=min(max_steps or _STEP_BUDGET, 1 << 62), detect_races=detect_races)


def failure_of(outcome: Outcome) -> str:
    """A fault that only made a value undefined matters if an undefined value was stored."""
    faults, readings = outcome.faults, outcome.readings
    if faults and (any(fault.is_harmful for fault in faults) or readings.undefined_bytes):
        causes = [
            f"{fault.text} (in {fault.count} of {outcome.invocations} invocations, "
            f"the first being number {fault.first_invocation})"
            for fault in faults[:3]
        ]
        return f"undefined behaviour: {'; '.join(causes)}"
    if readings.ending == isa.OUT_OF_MEMORY:
        return "the shader touched more memory than a run on made-up inputs may"
    if not outcome.has_ended:
        return f"the shader had not ended when its step budget ran out, after {readings.steps} steps"
    return "" if outcome.race is None else f"data race: {outcome.race.text}"


def final_buffers(outcome: Outcome, given: Buffers) -> dict[Binding, Any]:
    """In the form in which they were given."""
    if failure := failure_of(outcome):
        raise SimulationError(failure)
    final = {key: [contents.data for contents in outcome.buffers(key)] for key in given}
    return {key: entries if isinstance(given[key], list | tuple) else entries[0] for key, entries in final.items()}
