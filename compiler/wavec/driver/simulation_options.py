"""A run for a user, who wants the buffers back or the reason why they cannot be trusted."""

from typing import Any, Final

import numpy as np

from wavec.driver.simulate import Buffers
from wavec.errors import SimulationError, UsageError
from wavec.simulator.state import Binding, Contents, Options, Outcome

UNDEFINED_BYTE: Final = 0xCD
"""Stands for an undefined value that the shader stored, so that none passes for a right one."""


def user_options(max_steps: int | None, detect_races: bool, count_transactions: bool) -> Options:
    if max_steps is not None and (not isinstance(max_steps, int) or max_steps < 1):
        raise UsageError(f"the step budget must be a positive whole number, not {max_steps!r}")
    budget = max_steps or Options.step_budget
    return Options(step_budget=budget, detect_races=detect_races, count_transactions=count_transactions)


def undefined_bytes(outcome: Outcome) -> int:
    """How many the shader stored in buffers, images and outputs."""
    bound = [contents for table in (outcome.buffers, outcome.images) for each in table.values() for contents in each]
    return sum(int(np.count_nonzero(each.written > each.defined)) for each in [*bound, *outcome.outputs.values()])


def failure_of(outcome: Outcome) -> str:
    """A fault that only made a value undefined matters if an undefined value was stored."""
    if outcome.faults and (not all(fault.only_poisons for fault in outcome.faults) or undefined_bytes(outcome)):
        causes = [
            f"{fault.cause} (in {np.count_nonzero(fault.invocations)} of {fault.invocations.size} invocations, "
            f"the first being number {fault.invocations.argmax()})"
            for fault in outcome.faults[:3]
        ]
        return f"undefined behaviour: {'; '.join(causes)}"
    if outcome.out_of_steps:
        return f"the shader had not ended when its step budget ran out, after {outcome.steps} steps"
    return outcome.race and f"data race: {outcome.race}"


def final_buffers(outcome: Outcome, given: Buffers) -> dict[Binding, Any]:
    """In the form in which they were given."""
    if failure := failure_of(outcome):
        raise SimulationError(failure)
    final = {key: [_bytes_of(contents) for contents in outcome.buffers[key]] for key in given}
    return {key: entries if isinstance(given[key], list | tuple) else entries[0] for key, entries in final.items()}


def _bytes_of(contents: Contents) -> bytes:
    return np.where(contents.defined, contents.data, UNDEFINED_BYTE).tobytes()
