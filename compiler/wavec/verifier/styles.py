"""The ways to make up inputs, in the order in which they are tried."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wavec.simulator.state import Array
from wavec.verifier.input_needs import InputNeeds

Draw = Callable[[Generator, int, InputNeeds], Array]
"""Gives that many numbers."""


def _between(low: int, high: int, times: int = 1) -> Draw:
    return lambda random, count, _: random.integers(low, high + 1, count) * times


def _one_of(*values: float) -> Draw:
    return lambda random, count, _: np.array(values)[random.integers(0, len(values), count)]


def _uniform(low: float, high: float) -> Draw:
    return lambda random, count, _: random.uniform(low, high, count)


def _either(first: Draw, second: Draw) -> Draw:
    return lambda random, count, needs: np.where(
        random.random(count) < 0.5, first(random, count, needs), second(random, count, needs)
    )


def _ascending(random: Generator, count: int, needs: InputNeeds) -> Array:
    return np.arange(count)


def _near_tested_integers(random: Generator, count: int, needs: InputNeeds) -> Array:
    return np.asarray(random.choice(needs.tested_integers, count) + random.choice((0, 0, 0, 0, 1, -1), count))


def _near_tested_floats(random: Generator, count: int, needs: InputNeeds) -> Array:
    return np.asarray(random.choice(needs.tested_floats, count) + random.choice((0, 0, 0.25, -0.25), count))


def _float_bits(random: Generator, count: int, needs: InputNeeds) -> Array:
    return random.uniform(0.05, 1, count).astype(np.float32).view(np.uint32)


_FEW = _between(2, 6)
_INDEX = _between(0, 3)
_FLAG = _between(0, 1)
_ONE = _between(1, 1)
_ZERO = _between(0, 0)
_NOISE = _between(0, 2**32 - 1)
_TESTED = _either(_near_tested_integers, _between(1, 4))
_UNIT = _uniform(0.05, 1)
_SIGNED = _uniform(-1, 1)
_WIDE = _uniform(-4, 8)
_ROUND = _one_of(0, 0.5, 1, 1, 2, 3)
_TESTED_FLOATS = _either(_near_tested_floats, _UNIT)


@dataclass(frozen=True)
class Style:
    parameters: Draw
    """For integers that stand alone in a buffer. They tend to be counts, sizes and switches."""
    data: Draw
    """For integers in long arrays, images and varyings. They tend to be indices."""
    floats: Draw
    groups: int = 2
    """Workgroups along each axis that the shader seems to use."""
    room: int = 1
    """Scales runtime arrays and images."""
    specialization: int = 0
    """Which set of specialization values to use; 0 is the defaults."""
    guesses_addresses: bool = False
    """Whether 64-bit integers and pairs of words hold device addresses."""


_STYLES = (
    Style(_FEW, _between(0, 7), _UNIT),
    Style(_TESTED, _INDEX, _SIGNED, specialization=1),
    Style(_between(1, 3), _INDEX, _WIDE, groups=1, room=4, guesses_addresses=True),
    Style(_between(16, 48), _ascending, _UNIT, room=16),
    Style(_FLAG, _FLAG, _TESTED_FLOATS, groups=1, specialization=2),
    Style(_ONE, _ascending, _UNIT, groups=1, room=16, guesses_addresses=True),
    Style(_TESTED, _TESTED, _TESTED_FLOATS, room=16, specialization=3),
    Style(_between(4, 4), _between(1, 2), _ROUND, groups=1, room=16),
    Style(_between(64, 64), _between(0, 15, 4), _uniform(0.05, 0.45), groups=1, room=64, guesses_addresses=True),
    Style(_ZERO, _ZERO, _UNIT, groups=1, room=4),
    Style(_INDEX, _NOISE, _SIGNED, room=4, specialization=1),
    Style(_between(1, 8, 4), _float_bits, _uniform(1, 4), groups=1, room=16),
    Style(_between(256, 1024), _TESTED, _UNIT, groups=1, room=64, specialization=2),
    Style(_between(2, 2), _ONE, _uniform(0.3, 0.6), groups=1, room=64, specialization=3),
    Style(_either(_ZERO, _between(1, 64)), _either(_ZERO, _TESTED), _either(_ROUND, _WIDE), groups=1, room=16),
    Style(_either(_TESTED, _float_bits), _either(_INDEX, _float_bits), _UNIT, groups=1, room=16),
)
_ROUNDS = 2


def seeded_styles() -> Iterator[tuple[int, Style]]:
    return enumerate(_STYLES * _ROUNDS)
