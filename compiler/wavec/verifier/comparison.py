"""Compares what two runs left behind. Only what the reference defines counts."""

from array import array
from dataclasses import dataclass
from typing import Final

from wavec.ir.arithmetic import to_float
from wavec.simulator.engine import isa
from wavec.simulator.interface import Interface
from wavec.simulator.machine import engine
from wavec.simulator.outcome import Outcome
from wavec.verifier.trials import Trial

TOLERANCE_ULPS: Final = 4
MAX_DIFFERENCES: Final = 1 << 15


@dataclass(frozen=True)
class Difference:
    """In one number. A state is that of the first byte that differs."""

    address: int
    size: int
    expected: int
    expected_state: int
    actual: int
    actual_state: int

    @property
    def is_float(self) -> bool:
        state = self.expected_state if self.expected_state & isa.WRITTEN else self.actual_state
        return state >> isa.FLOAT_SIZE_SHIFT & 15 != 0

    @property
    def is_between_values(self) -> bool:
        return self.expected_state & self.actual_state & isa.DEFINED != 0

    def value(self, bits: int) -> float:
        return to_float(bits, 8 * self.size)

    def shown(self, bits: int, state: int) -> str:
        if not state & isa.DEFINED:
            return "undefined" if state & isa.WRITTEN else "not written"
        return f"{self.value(bits):.{2 * self.size + 1}g}" if self.is_float else f"{bits:#x}"

    def text(self, interface: Interface) -> str:
        actual = self.shown(self.actual, self.actual_state)
        expected = self.shown(self.expected, self.expected_state) if self.expected_state & isa.WRITTEN else "left alone"
        return f"{place_name(interface, self.address)}, is {actual} and should be {expected}"


def place_name(interface: Interface, address: int) -> str:
    if not address & isa.BOUND:
        return f"the memory at the device address {address:#x}"
    region = interface.region_at(address)
    element, offset = address >> isa.ELEMENT_SHIFT & isa.ELEMENTS - 1, address & isa.OFFSET
    owner = f", {'group' if region.sharing == isa.GROUP else 'invocation'} {element}"
    name = region.name + (owner if region.sharing != isa.EVERYONE else f"[{element}]" if element else "")
    if region.traits & isa.IS_EMITTED:
        name, offset = f"{name}, vertex {offset >> isa.VERTEX_SHIFT}", offset % (1 << isa.VERTEX_SHIFT)
    return f"{name}, texel {offset // isa.TEXEL_BYTES}" if region.is_handle else f"{name}, byte {offset}"


def differences(trial: Trial, outcome: Outcome, ulps: int, limit: int = MAX_DIFFERENCES) -> list[Difference]:
    found = engine().differences(outcome.regions, trial.fates, trial.expected, outcome.readings.pages, ulps, limit)
    words = array("Q", found)
    return [Difference(*words[at : at + isa.DIFFERENCE_WORDS]) for at in range(0, len(words), isa.DIFFERENCE_WORDS)]


def changed_fates(trial: Trial, outcome: Outcome) -> list[int]:
    """The invocations that are discarded in one run alone, or emit another number of vertices."""
    if trial.fates == outcome.readings.fates:
        return []
    pairs = zip(array("q", trial.fates), outcome.fates, strict=False)
    return [invocation for invocation, (before, after) in enumerate(pairs) if (before ^ after) & ~isa.FAULTED]


def upset(outcome: Outcome) -> str:
    """An optimiser may compute a value early that turns out not to be needed, so poison alone is no fault."""
    if not outcome.has_ended:
        return "it does not finish"
    for fault in outcome.faults:
        if fault.is_harmful:
            return f"invocation {fault.first_invocation} meets undefined behaviour: {fault.text}{_race_in(outcome)}"
    return ""


def fate_text(trial: Trial, outcome: Outcome, invocation: int) -> str:
    before, after = array("q", trial.fates)[invocation], outcome.fates[invocation]
    if (before ^ after) & isa.KEPT:
        return f"fragment {invocation} is {'wrongly' if before & isa.KEPT else 'no longer'} discarded"
    return f"invocation {invocation} emits {after >> isa.FATE_BITS} times and should {before >> isa.FATE_BITS} times"


def first_difference(trial: Trial, outcome: Outcome, ulps: int) -> str:
    """A description of it, or nothing if the runs agree."""
    if trouble := upset(outcome):
        return trouble
    if invocations := changed_fates(trial, outcome):
        return fate_text(trial, outcome, invocations[0])
    return next((difference_text(each, outcome) for each in differences(trial, outcome, ulps, 1)), "")


def difference_text(difference: Difference, outcome: Outcome) -> str:
    return difference.text(outcome.code.interface) + ("" if difference.is_between_values else _race_in(outcome))


def _race_in(outcome: Outcome) -> str:
    return "" if outcome.race is None else f", since {outcome.race.text}"
