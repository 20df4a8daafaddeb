"""The output as the wave machine runs it, and how one trial is put to any version of the code."""

from dataclasses import replace
from typing import Final

from wavec.backend.allocate import allocate
from wavec.backend.lower import lower
from wavec.backend.program import Program
from wavec.errors import Error
from wavec.ir.summary import stage_name
from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Options
from wavec.simulator.interface import Interface, Region
from wavec.simulator.machine import Executable
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.outcome import Outcome
from wavec.simulator.wave.translate import wave_code
from wavec.targets.target import Target
from wavec.verifier.cases import Buffers
from wavec.verifier.runs import Observation
from wavec.verifier.studies import MAX_STATE_BYTES, Subject
from wavec.verifier.trials import Trial, trial_of

_MOST_WORK: Final = 600_000_000


class Output:
    """A module that is selected and allocated once for each set of specialization values."""

    def __init__(self, spirv: bytes, target: Target) -> None:
        self.spirv = spirv
        self.target = target
        self._programs: dict[frozenset[tuple[int, int]], list[Program]] = {}
        self._executables: dict[Program, Executable] = {}

    def executable(self, subject: Subject, spec_values: dict[int, int], regions: list[Region]) -> Executable:
        key = frozenset(spec_values.items())
        if key not in self._programs:
            self._programs[key] = lower(self.spirv, self.target, spec_values=spec_values)
        program = next((each for each in self._programs[key] if (each.name, stage_name(each.model)) == subject), None)
        if program is None:
            raise CannotRunError("the output lacks this entry point")
        if program not in self._executables:
            if not program.unsupported:
                try:
                    allocate(program)
                except Error as error:
                    program.unsupported = str(error)
            self._executables[program] = Executable(wave_code(program, Interface(regions).copy()), MAX_STATE_BYTES)
        return self._executables[program]


def put_to(executable: Executable, trial: Trial, buffers: Buffers) -> Outcome:
    """It fails to end only if it took more work than any sound compile could need."""
    ample = (
        24 * trial.work * max(16 // executable.code.wave_size, 1)
        + 100 * executable.code.place() * executable.grid.wave_count
        + 4_000_000
    )
    inputs = trial.inputs_with(buffers)
    options = Options(
        step_budget=1 << 62, work_budget=min(ample, _MOST_WORK), detect_races=True, is_strict=trial.is_strict
    )
    outcome = executable.run(inputs, options)
    if isa.LATE_WRITE in outcome.events and not trial.doubt:
        outcome = executable.run(inputs, replace(options, suspect=outcome.readings.late_write))
    if outcome.readings.ending == isa.OUT_OF_MEMORY or (not outcome.has_ended and ample > _MOST_WORK):
        raise CannotRunError("the optimised program did not finish within the budget")
    return outcome


def rerun(reference: Executable, trial: Trial, buffers: Buffers) -> Trial | None:
    """The trial that other SPIR-V, or the same in other waves, makes of those inputs, if it can be used."""
    options = Options(step_budget=1 << 62, work_budget=8 * trial.work + 4_000_000, detect_races=True, poison_nans=True)
    seen = Observation(reference.run(trial.inputs_with(buffers), options))
    return (
        replace(trial_of(seen, trial.spec_values, {}), is_specialized=trial.is_specialized) if seen.is_usable else None
    )
