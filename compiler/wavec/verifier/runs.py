"""Runs programs within a budget of work."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wavec.backend.program import Program
from wavec.simulator.machine import Executable
from wavec.simulator.state import Array, Inputs, Options, Outcome
from wavec.spirv.enums import ExecutionModel
from wavec.verifier.costs import set_up_work, state_bytes, width_factor, work_of

MODULE_BUDGET = 3_000_000
_LOOP_ALLOWANCE = 60_000  # What one run may spend beyond a single pass over its code.
_OVERRUNS_BEFORE_LONG_RUN = 5
_MAX_STATE_BYTES = 1 << 28
_MAX_WORKGROUP = 4096
_MAX_RETRIES = 2


@dataclass(frozen=True)
class Trial:
    """Inputs on which the reference ran to its end with no undefined behaviour and no race."""

    inputs: Inputs
    reference: Outcome
    specialization: int


class UnusableRunError(Exception):
    """A run proves nothing. The message says why."""


def size_obstacle(program: Program) -> str:
    """Why even the smallest run of this program would take too much memory, if it would."""
    workgroup = math.prod(program.workgroup_size)
    if workgroup > _MAX_WORKGROUP:
        return f"its workgroup has {workgroup} invocations, and at most {_MAX_WORKGROUP} are simulated"
    if state_bytes(program, Inputs(invocations=132)) > _MAX_STATE_BYTES:
        return f"simulating it would take over {_MAX_STATE_BYTES >> 20} MiB"
    return ""


class Runner:
    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._whole_budget = budget
        self._overruns = 0
        self._prepared: dict[Program, tuple[Executable, int]] = {}

    @property
    def has_spent_much(self) -> bool:
        return self._whole_budget - self.budget > MODULE_BUDGET // 16

    def trial(self, program: Program, inputs: Inputs, specialization: int, detect_races: bool) -> Trial:
        """Vertices and quads that meet undefined behaviour are taken out of the draw, which then runs again."""
        if state_bytes(program, inputs) > _MAX_STATE_BYTES:
            inputs = replace(inputs, groups=(1, 1, 1))
        options = Options(
            step_budget=self._allowance(program, inputs),
            detect_races=detect_races,
            poison_nans=True,
            count_transactions=False,
        )
        for retries in range(_MAX_RETRIES + 1):
            outcome = self._run(program, inputs, options)
            if outcome.out_of_steps:
                self._overruns += 1
                raise UnusableRunError("the input did not finish within the step budget")
            faults = [fault for fault in outcome.faults if fault.invocations.any()]
            if not faults:
                break
            covered = _without_faulted(program, inputs, outcome)
            if retries == _MAX_RETRIES or self.budget <= 0 or not covered.any():
                raise UnusableRunError(f"the input has undefined behaviour: {faults[0].cause}")
            inputs = replace(inputs, covered=covered)
        if outcome.race:
            raise UnusableRunError(f"the input has a data race: {outcome.race}")
        return Trial(inputs, outcome, specialization)

    def repeat(self, trial: Trial, program: Program) -> Outcome:
        """The outcome is out of steps only if it took more than any sound compile could need."""
        ample = 16 * (trial.reference.steps + self._prepare(program)[1]) + _LOOP_ALLOWANCE
        affordable = int(MODULE_BUDGET / 2 / width_factor(program, trial.inputs))
        steps = min(ample, max(2 * trial.reference.steps, affordable))
        outcome = self._run(program, trial.inputs, Options(step_budget=steps, count_transactions=False))
        if outcome.out_of_steps and steps < ample:
            raise UnusableRunError("the optimised program did not finish within the step budget")
        return outcome

    def _allowance(self, program: Program, inputs: Inputs) -> int:
        """Other inputs usually end a long loop sooner. When several have not, the loop may just be long."""
        factor = width_factor(program, inputs)
        usual = min(self._prepare(program)[1] + _LOOP_ALLOWANCE, int(MODULE_BUDGET / factor))
        return max(usual, int(self.budget / 2 / factor)) if self._overruns == _OVERRUNS_BEFORE_LONG_RUN else usual

    def _prepare(self, program: Program) -> tuple[Executable, int]:
        """With the work of one pass over its code."""
        if program not in self._prepared:
            weigh = partial(work_of, program)
            self._prepared[program] = Executable(program, weigh), sum(map(weigh, program.code))
            self.budget -= 4 * len(program.code)
        return self._prepared[program]

    def _run(self, program: Program, inputs: Inputs, options: Options) -> Outcome:
        outcome = self._prepare(program)[0].run(inputs, options)
        self.budget -= set_up_work(program, inputs, outcome) + int(outcome.steps * width_factor(program, inputs))
        return outcome


def _without_faulted(program: Program, inputs: Inputs, outcome: Outcome) -> Array:
    """A dispatch cannot leave invocations out. A fragment takes its quad along, or it would run on as a helper."""
    faulted = outcome.faulted
    if program.model == ExecutionModel.GLCompute:
        return np.zeros_like(faulted)
    if program.model == ExecutionModel.Fragment:
        faulted = np.repeat(faulted.reshape(-1, 4).any(axis=1), 4)
    return ~faulted if inputs.covered is None else inputs.covered & ~faulted
