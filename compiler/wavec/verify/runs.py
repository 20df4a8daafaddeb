"""Runs programs within a budget. It counts work, not time, so that a verdict is the same on every machine."""

import math
from dataclasses import dataclass, replace

import numpy as np

from wavec.backend import program as wave
from wavec.backend.program import Program
from wavec.simulator.machine import Executable
from wavec.simulator.state import Array, Inputs, Options, Outcome
from wavec.spirv.enums import ExecutionModel
from wavec.verify.inputs import lanes_of

MODULE_BUDGET = 3_000_000
"""In units of about one arithmetic step on a few waves."""
_LOOP_STEPS = 12_000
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
    """The reference did something that leaves nothing to compare with. The message says what."""


def size_obstacle(program: Program) -> str:
    """Why a run of this program would take too much memory, if it would."""
    workgroup = math.prod(program.workgroup_size)
    if workgroup > _MAX_WORKGROUP:
        return f"its workgroup has {workgroup} invocations, and at most {_MAX_WORKGROUP} are simulated"
    smallest = Inputs(invocations=132)
    if _state_bytes(program, smallest) > _MAX_STATE_BYTES:
        return f"simulating it would take over {_MAX_STATE_BYTES >> 20} MiB"
    return ""


def _state_bytes(program: Program, inputs: Inputs) -> int:
    registers = sum(program.register_counts) + sum(program.spill_slots)
    memory = program.scratch_bytes + program.input_bytes + program.output_bytes
    race_records = 16
    shared = program.shared_bytes * race_records * math.prod(inputs.groups)
    return (5 * registers + 2 * memory) * lanes_of(program, inputs) + shared


class Runner:
    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._whole_budget = budget
        self._overruns = 0
        self._work_per_step = 1.0  # In the latest run.
        self._executables: dict[Program, Executable] = {}

    @property
    def has_spent_much(self) -> bool:
        return self._whole_budget - self.budget > MODULE_BUDGET // 16

    def trial(self, program: Program, inputs: Inputs, specialization: int, detect_races: bool) -> Trial:
        """Vertices and quads that meet undefined behaviour are taken out of the draw, which then runs again."""
        if _state_bytes(program, inputs) > _MAX_STATE_BYTES:
            inputs = replace(inputs, groups=(1, 1, 1))
        options = Options(
            step_budget=len(program.code) + self._loop_steps(),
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
        usual = trial.reference.steps + len(program.code)
        ample = 16 * usual + _LOOP_STEPS
        steps = min(ample, max(2 * usual, int(MODULE_BUDGET / 2 / self._work_per_step)))
        outcome = self._run(program, trial.inputs, Options(step_budget=steps, count_transactions=False))
        if outcome.out_of_steps and steps < ample:
            raise UnusableRunError("the optimised program did not finish within the step budget")
        return outcome

    def _loop_steps(self) -> int:
        """Other inputs usually end a long loop sooner. When several have not, the loop may just be long."""
        if self._overruns != _OVERRUNS_BEFORE_LONG_RUN:
            return _LOOP_STEPS
        return max(int(self.budget / 2 / self._work_per_step), _LOOP_STEPS)

    def _run(self, program: Program, inputs: Inputs, options: Options) -> Outcome:
        if program not in self._executables:
            self._executables[program] = Executable(program)
            self.budget -= len(program.code)
        outcome = self._executables[program].run(inputs, options)
        self._work_per_step = _work_per_step(outcome, lanes_of(program, inputs))
        self.budget -= _set_up_work(outcome) + int(outcome.steps * self._work_per_step)
        return outcome


def _set_up_work(outcome: Outcome) -> int:
    memories = [*outcome.buffers.values(), *outcome.images.values(), outcome.outputs.values()]
    return 200 + sum(contents.data.size for elements in memories for contents in elements) // 512


def _work_per_step(outcome: Outcome, lanes: int) -> float:
    executed = outcome.instructions
    memory_share = (executed[wave.VMEM] + executed[wave.LDS]) / max(sum(executed), 1)
    return (1 + 32 * memory_share) * (1 + lanes / 1024)


def _without_faulted(program: Program, inputs: Inputs, outcome: Outcome) -> Array:
    """A dispatch cannot leave invocations out. A fragment takes its quad along, or it would run on as a helper."""
    faulted = outcome.faulted
    if program.model == ExecutionModel.GLCompute:
        return np.zeros_like(faulted)
    if program.model == ExecutionModel.Fragment:
        faulted = np.repeat(faulted.reshape(-1, 4).any(axis=1), 4)
    return ~faulted if inputs.covered is None else inputs.covered & ~faulted
