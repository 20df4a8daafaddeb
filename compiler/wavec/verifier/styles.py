"""The ways to make up inputs, in the order in which they are tried."""

import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from wavec.simulator.engine import isa


@dataclass(frozen=True)
class Integers:
    low: int = 0
    choices: int = 1
    step: int = 1
    way: int = isa.IN_RANGE


@dataclass(frozen=True)
class Floats:
    low: float
    high: float
    step: float = 0.0


@dataclass(frozen=True)
class Draw:
    """For the numbers of one source. Some share is at or beside the hints, and some at the edges of its type."""

    integers: Integers
    floats: Floats
    hinted: float = 0.0
    edges: float = 0.0

    @cached_property
    def packed(self) -> bytes:
        integers, floats = self.integers, self.floats
        whole = (integers.way, integers.low, integers.choices, integers.step)
        return struct.pack("9d", *whole, floats.low, floats.high - floats.low, floats.step, self.hinted, self.edges)


def between(low: int, high: int, step: int = 1) -> Integers:
    return Integers(low, (high - low) // step + 1, step)


ASCENDING: Final = Integers(0, 1 << 16, way=isa.ASCENDING)
NOISE: Final = Integers(way=isa.NOISE)
FLOAT_BITS: Final = Integers(way=isa.FLOAT_BITS)
INDEXES: Final = between(0, 3)
UNIT: Final = Floats(0.05, 1)
SIGNED: Final = Floats(-1, 1)
WIDE: Final = Floats(-4, 8)
ROUND: Final = Floats(0, 3.5, 0.5)
SMALL: Final = Floats(0, 0.125)
LARGE: Final = Floats(-40, 200)

TAME_INTEGERS: Final = (
    INDEXES,
    between(0, 1),
    between(0, 0),
    between(1, 1),
    between(1, 3),
    ASCENDING,
    between(0, 60, 4),
)
ANY_INTEGERS: Final = (*TAME_INTEGERS, NOISE, FLOAT_BITS, between(-8, 8), between(0, 300), between(0, 40))
ANY_FLOATS: Final = (
    UNIT,
    SIGNED,
    WIDE,
    ROUND,
    SMALL,
    LARGE,
    Floats(-1, 0),
    Floats(0.9, 1.1),
    Floats(0, 0),
    Floats(1, 4),
)


@dataclass(frozen=True)
class Style:
    parameters: Draw
    """For the numbers at fixed places in buffers. They tend to be counts, sizes and switches."""
    data: Draw
    """For those in arrays, images and varyings."""
    spread: int = 1
    """Picks the workgroups that run, or the part of the screen."""
    array_length: int = 300
    image_size: int = 64
    image_levels: int = 1


STYLES: Final = (
    Style(Draw(between(8, 8), UNIT), Draw(INDEXES, UNIT), spread=0),
    Style(Draw(between(2, 6), SIGNED), Draw(between(0, 7), SIGNED), image_levels=4),
    Style(Draw(between(33, 96), UNIT), Draw(FLOAT_BITS, UNIT, hinted=0.25), spread=0, image_size=24, array_length=45),
    Style(Draw(between(1, 3), ROUND, hinted=0.5), Draw(INDEXES, ROUND, hinted=0.6), spread=2, image_size=16),
    Style(Draw(between(256, 640, 128), WIDE), Draw(NOISE, WIDE), spread=3, image_size=256, image_levels=6),
    Style(Draw(between(1, 1), SMALL), Draw(ASCENDING, UNIT, edges=0.08), spread=0, array_length=7, image_levels=2),
    Style(Draw(between(0, 1), UNIT), Draw(between(-4, 12), SMALL, hinted=0.3), spread=2, image_size=8),
    Style(Draw(between(8, 32, 4), Floats(1, 4), edges=0.1), Draw(between(0, 40), LARGE, edges=0.1), spread=3),
)
