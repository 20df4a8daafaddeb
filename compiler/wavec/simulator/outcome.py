"""What comes out of a run."""

import operator
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from wavec.simulator.code import Code
from wavec.simulator.engine import isa
from wavec.simulator.engine.entry import overlay
from wavec.simulator.engine.records import Readings
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import Binding, Region

UNDEFINED_BYTE: Final = 0xCD
"""Stands for an undefined value that the shader stored, so that none passes for a right one."""

_CAUSES: Final = {
    isa.DIVISION: "an integer division by zero, or of the lowest number by -1",
    isa.LOAD_AT_UNDEFINED: "a load from {} at an undefined address",
    isa.LOAD_OUT_OF_RANGE: "a load from {} that is out of range or misaligned",
    isa.READ_OF_UNBOUND: "a read of an image or sampler whose descriptor is undefined, out of range or not bound",
    isa.UNDEFINED_BRANCH: "a branch on an undefined value",
    isa.UNDEFINED_MASK: "a use of an undefined lane mask",
    isa.UNREACHABLE: "a path to OpUnreachable",
    isa.STORE_AT_UNDEFINED: "a store to {} at an undefined address",
    isa.STORE_OUT_OF_RANGE: "a store to {} that is out of range or misaligned",
    isa.WRITE_TO_UNBOUND: "a write to an image whose descriptor is undefined, out of range or not bound",
    isa.READ_RACE: "one invocation's read races with another's write in {}",
    isa.WRITE_RACE: "one invocation's write races with another's write in {}",
    isa.LATE_WRITE: "one invocation's write races with another's read in {}",
    isa.UNFENCED: "nothing makes one invocation's write to {} visible to another",
    isa.UNORDERED: "the result depends on the order of atomic or coherent accesses to {}",
    isa.PARTIAL_BARRIER: "only some of the invocations reach a barrier",
    isa.HELPER_FAULT: "a helper invocation has undefined behaviour",
    isa.UNDEFINED_RESULT: "an undefined value is stored to {}",
}
RACES: Final = (isa.READ_RACE, isa.WRITE_RACE, isa.LATE_WRITE)


@dataclass(frozen=True, kw_only=True)
class Event:
    """The first case of one cause, which is one of the faults and remarks of `isa`."""

    cause: int
    text: str
    count: int
    """For a fault, how many invocations met it. Helpers are never counted."""
    first_invocation: int
    place: int
    """Of the instruction in the code."""
    poison_place: int
    """Of the one that made the undefined value, or -1."""
    operand_taint: int
    control_taint: int

    @property
    def is_harmful(self) -> bool:
        """Whether it is a fault that does more than make a value undefined."""
        return isa.HARMFUL <= self.cause < isa.REMARKS


@dataclass(frozen=True)
class Contents:
    """Memory after a run, with a state for each byte."""

    data: bytes
    state: bytes


class Outcome:
    def __init__(self, code: Code, inputs: Inputs, regions: bytes, invocations: int, readings: Readings) -> None:
        self.code = code
        self.inputs = inputs
        self.regions = regions
        self.invocations = invocations
        self.readings = readings
        self.events = dict(self._events(0))

    def _events(self, first: int) -> Iterator[tuple[int, Event]]:
        records = self.readings.records
        for cause, place in enumerate(records[first * isa.FAULT_WORDS + isa.PLACE :: isa.FAULT_WORDS][: isa.CAUSES]):
            if place:
                record = records[(first + cause) * isa.FAULT_WORDS :]
                yield (
                    cause,
                    Event(
                        cause=cause,
                        text=_CAUSES[cause].format(self.code.interface.regions[record[isa.REGION]].name),
                        count=record[isa.COUNT],
                        first_invocation=record[isa.FIRST_INVOCATION],
                        place=place - 1,
                        poison_place=record[isa.POISON] - 1,
                        operand_taint=record[isa.OPERAND_TAINT],
                        control_taint=record[isa.CONTROL_TAINT],
                    ),
                )

    @property
    def certain_events(self) -> list[Event]:
        """Those in which no input had a part."""
        return [event for _, event in self._events(isa.CAUSES)]

    @property
    def faults(self) -> list[Event]:
        return [event for event in self.events.values() if event.cause < isa.REMARKS]

    @property
    def race(self) -> Event | None:
        return next((self.events[cause] for cause in RACES if cause in self.events), None)

    @property
    def has_ended(self) -> bool:
        return self.readings.ending == isa.RAN

    @cached_property
    def fates(self) -> "array[int]":
        """One for each invocation of a stage that has no workgroups."""
        return array("q", self.readings.fates)

    @property
    def blocks(self) -> int:
        """A bit for each that a lane has reached."""
        return int("".join(["1" if lanes else "0" for lanes in self.readings.visits[:0:-2]]) or "0", 2)

    @property
    def failed_claims(self) -> list[str]:
        return [claim for claim, failed in zip(self.code.claims, self.readings.failed_claims, strict=True) if failed]

    def instructions(self, unit: int) -> int:
        """Those of a wave program that ran there, counting each wave."""
        return sum(
            units[unit] * waves for units, waves in zip(self.code.block_units, self.readings.visits[::2], strict=True)
        )

    def lane_utilisation(self, units: list[int]) -> float:
        """The share of lanes that were active in the instructions of those units."""
        counts = [sum(block[unit] for unit in units) for block in self.code.block_units]
        waves, lanes = (sum(map(operator.mul, counts, self.readings.visits[part::2])) for part in (0, 1))
        return lanes / (waves * self.code.wave_size) if waves else 1.0

    def contents(self, region: Region, element: int, initial: bytes) -> Contents:
        """The element of an input or an output is its invocation or its group."""
        is_supplied = region.content != isa.UNDEFINED
        data, state = bytearray(initial), bytearray([isa.DEFINED * is_supplied]) * len(initial)
        overlay(self.readings.pages, region.address | element << isa.ELEMENT_SHIFT, data, state, UNDEFINED_BYTE)
        return Contents(bytes(data), bytes(state))

    def buffers(self, binding: Binding) -> list[Contents]:
        """Those that were given there."""
        region = self.code.interface.buffer(binding, 1, True)
        return [self.contents(region, element, data) for element, data in enumerate(self.inputs.buffers[binding])]
