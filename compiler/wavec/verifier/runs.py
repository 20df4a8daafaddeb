"""One run of the reference, with what it says about its inputs."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_

from wavec.ir.arithmetic import from_float, to_float, to_signed
from wavec.ir.types import storage_class
from wavec.simulator.engine import isa
from wavec.simulator.number_types import bytes_in, is_float, width_in
from wavec.simulator.outcome import RACES, Event, Outcome
from wavec.spirv.enums import StorageClass
from wavec.verifier.cases import Case, Settings
from wavec.verifier.styles import FLOAT_BITS

_BLEMISHES = (*range(isa.HARMFUL), *RACES)


@dataclass(frozen=True)
class Parameter:
    """An input that all the lanes of a wave read."""

    address: int
    type: int
    bits: int

    @property
    def taint(self) -> int:
        place = (self.address >> 2 & isa.OFFSET) + 17 * (self.address >> 32)
        return 1 << isa.PARAMETER_SHIFT + place % isa.PARAMETER_BITS

    @property
    def is_float(self) -> bool:
        return is_float(self.type) and self.type & isa.FORMAT in (16, 32, 64)

    @property
    def is_integer(self) -> bool:
        return not self.is_float and self.type != isa.BOOL

    @property
    def value(self) -> float:
        width = width_in(self.type)
        if self.is_float:
            return to_float(self.bits, width)
        return to_signed(self.bits, width) if self.type & isa.IS_SIGNED else self.bits

    def setting(self, value: float) -> Settings:
        """Nothing if it cannot hold the value."""
        width = width_in(self.type)
        if not math.isfinite(value) or (self.is_float and abs(value) > (65504 if width == 16 else 3e38)):
            return {}
        bits = from_float(value, width) if self.is_float else round(value) % (1 << width)
        return {self.address: (bytes_in(self.type), bits)}


@dataclass
class Observation:
    outcome: Outcome

    @cached_property
    def harm(self) -> Event | None:
        return next((event for event in self.outcome.events.values() if event.is_harmful), None)

    @property
    def is_usable(self) -> bool:
        return self.outcome.has_ended and self.harm is None

    @cached_property
    def blemish(self) -> Event | None:
        """Undefined behaviour or a race that only made some values undefined."""
        return next((self.outcome.events[cause] for cause in _BLEMISHES if cause in self.outcome.events), None)

    @cached_property
    def has_result(self) -> bool:
        """Whether it wrote something defined, or discarded a fragment."""
        readings, covered = self.outcome.readings, self.outcome.inputs.covered
        if readings.defined_bytes:
            return self.blemish is None or readings.defined_bytes >= readings.undefined_bytes
        return any(not fate and covered[at : at + 1] != b"\0" for at, fate in enumerate(self.outcome.fates))

    @property
    def has_holes_in_a_tile(self) -> bool:
        """Whether it stored a value that came from shared memory that was never written."""
        event = self.outcome.events.get(isa.UNDEFINED_RESULT)
        origin = None if event is None or event.poison_place <= 0 else self.outcome.code.origins[event.poison_place]
        return origin is not None and any(storage_class(arg.type) == StorageClass.Workgroup for arg in origin.args[:1])

    @property
    def counts(self) -> bool:
        """Whether agreeing with it says something about the blocks that it ran."""
        return self.is_usable and (self.has_result or not (self.outcome.readings.undefined_bytes or self.blemish))

    @property
    def grade(self) -> tuple[bool, ...]:
        return (self.is_usable, self.is_usable and self.has_result, self.is_usable and self.blemish is None)

    @property
    def is_overrun(self) -> bool:
        return self.outcome.readings.ending in (isa.OUT_OF_STEPS, isa.OUT_OF_MEMORY)

    @cached_property
    def blocks(self) -> int:
        return self.outcome.blocks & self.outcome.code.source_blocks

    @cached_property
    def parameters(self) -> list[Parameter]:
        words = self.outcome.readings.parameters
        return [Parameter(*words[start : start + 3]) for start in range(0, len(words), 3)]

    @property
    def compared(self) -> int:
        """The taint of the inputs that had a part in any comparison. Without any, all inputs take the same path."""
        words = memoryview(self.outcome.readings.watches).cast("Q")
        taints = (*words[isa.LEFT_TAINT :: isa.WATCH_WORDS], *words[isa.RIGHT_TAINT :: isa.WATCH_WORDS])
        return reduce(or_, taints, 0) & ~isa.SITUATION

    def busiest_comparisons(self) -> list[tuple[int, int]]:
        """The taint and the outcomes of each. An endless loop's test runs most often, or nearly."""
        words = memoryview(self.outcome.readings.watches).cast("Q")
        most = max(words[isa.TIMES :: isa.WATCH_WORDS], default=0)
        return [
            ((words[at + isa.LEFT_TAINT] | words[at + isa.RIGHT_TAINT]) & ~isa.SITUATION, words[at + isa.OUTCOMES])
            for at in range(0, len(words), isa.WATCH_WORDS)
            if words[at + isa.TIMES] > most // 64
        ]


@dataclass
class Run(Observation):
    case: Case

    def with_settings(self, settings: Settings) -> Case:
        return replace(self.case, settings=self.case.settings | settings)

    def with_rich_data(self, case: Case) -> Case:
        """That case, with many bits set in the integers that this run only computed with."""
        plain = set(range(isa.SOURCES)) - set(sources_in(self.compared))
        draws = [replace(draw, integers=FLOAT_BITS) if at in plain else draw for at, draw in enumerate(case.draws)]
        return replace(case, draws=tuple(draws))


def sources_in(taint: int) -> list[int]:
    return [source for source in range(isa.SOURCES) if taint >> isa.SOURCE_SHIFT + source & 1]
