"""What the reference's runs leave for any output to be judged by. None of it refers to a module."""

from dataclasses import dataclass, replace

from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Pages
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import Binding, Region
from wavec.verifier.cases import Buffers
from wavec.verifier.places import described
from wavec.verifier.runs import Observation

# With any of these, a correct program may give another result.
_DOUBTS = (*range(isa.HARMFUL), isa.READ_RACE, isa.WRITE_RACE, isa.LATE_WRITE, isa.PARTIAL_BARRIER, isa.HELPER_FAULT)


@dataclass(frozen=True, kw_only=True)
class Trial:
    inputs: Inputs
    """Its `recorded` pages hold the reference's results too. It lacks the buffers that the user gave."""
    real_bindings: list[Binding]
    """The bindings of those."""
    fates: bytes
    spec_values: dict[int, int]
    """All that differ from the module's defaults."""
    is_specialized: bool
    """Whether any of those is the search's own choice."""
    blocks: int
    has_result: bool
    work: int
    doubt: str
    depends_on_order: bool
    is_fenced: bool
    """Whether each write that another invocation read was made visible to it."""

    @property
    def expected(self) -> Pages:
        return self.inputs.recorded

    def inputs_with(self, buffers: Buffers) -> Inputs:
        real = {binding: buffers[binding] for binding in self.real_bindings}
        return replace(self.inputs, buffers=real) if real else self.inputs

    @property
    def is_strict(self) -> bool:
        return self.is_fenced and not self.depends_on_order and not self.doubt


@dataclass(frozen=True, kw_only=True)
class Certainty:
    """Undefined behaviour in which no input has a part."""

    message: str
    offset: int
    cause_offset: int
    """Of the instruction that made the undefined value, or 0."""


@dataclass(frozen=True, kw_only=True)
class Study:
    """Of one entry point."""

    wave_size: int
    """0 if the size cannot matter."""
    regions: list[Region]
    all_blocks: int
    tested: list[tuple[int, int]]
    trials: list[Trial]
    endless: Trial | None
    """Inputs on which it seemed to wait for ever."""
    obstacle: str
    """Why most of the runs that were of no use were so."""
    certainties: list[Certainty]
    work: int

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        return sum(3 * len(trial.expected.data) + 12_000 for trial in self.trials)


def trial_of(run: Observation, fixed: dict[int, int], changed: dict[int, int]) -> Trial:
    outcome, readings = run.outcome, run.outcome.readings
    doubt = next((described(outcome.code, outcome.events[cause]) for cause in _DOUBTS if cause in outcome.events), "")
    if any(region.is_uniform and region.traits & isa.CAN_RACE for region in outcome.code.interface.regions):
        # An optimiser may then rightly assume that a buffer stays as it is, while the run changes it.
        doubt = doubt or "one binding is both a uniform buffer and a storage buffer"
    return Trial(
        inputs=replace(outcome.inputs, recorded=readings.pages, buffers={}),
        real_bindings=list(outcome.inputs.buffers),
        fates=readings.fates,
        spec_values=fixed | changed,
        is_specialized=bool(changed),
        blocks=run.blocks,
        has_result=run.has_result,
        work=readings.work,
        doubt=doubt,
        depends_on_order=isa.UNORDERED in outcome.events,
        is_fenced=isa.UNFENCED not in outcome.events,
    )
