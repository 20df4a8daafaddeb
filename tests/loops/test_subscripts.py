"""The dependence tests against enumeration of every pair of trips."""

import random
from itertools import product

import numpy as np
import pytest

from wavec.analysis.loops.subscripts import EARLIER, LATER, SAME, Equation, Level, can_be_equal, misses_for_any_count

PAIRS_OF_EACH_KIND = 2500


def solutions(equations, lasts):
    """A row of i0, j0, i1, j1, ... for each pair of trips at which all subscripts are equal."""
    trips = np.indices([last + 1 for pair in lasts for last in pair]).reshape(2 * len(lasts), -1).T
    for each in equations:
        factors = [factor for a, b in zip(each.source, each.sink, strict=True) for factor in (a, -b)]
        trips = trips[(trips @ factors - each.constant) % (1 << each.width) == 0]
    return trips


def subscript(rng, kind, depth):
    source, sink, k = [0] * depth, [0] * depth, rng.randrange(depth)
    a, b = (rng.choice((-3, -2, -1, 1, 1, 1, 2, 3, 4)) for _ in range(2))
    if kind == "siv":  # Strong, weak-zero, weak-crossing, or none of those.
        source[k], sink[k] = rng.choice([(a, a), (a, 0), (0, a), (a, -a), (a, b)])
    elif kind != "ziv":
        factors = (0, 1, 2, 64, 100, -128) if kind == "wrapping" else (-2, -1, 0, 1, 1, 2, 6)
        source, sink = rng.choices(factors, k=depth), rng.choices(factors, k=depth)
    reach = {"ziv": 1, "wrapping": 127}.get(kind, 8)
    return Equation(source, sink, rng.randint(-reach, reach), 8 if kind == "wrapping" else 32)


@pytest.mark.parametrize(
    ("kinds", "is_exact"),
    [(("ziv", "siv", "siv"), True), (("miv",), False), (("siv", "miv"), False), (("wrapping",), False)],
    ids=["ziv-and-siv", "miv", "coupled", "wrapping"],
)
def test_against_enumeration(kinds, is_exact):
    rng, independent = random.Random(str(kinds)), 0
    for _ in range(PAIRS_OF_EACH_KIND):
        depth = rng.randint(1, 2)
        lasts = [(last, max(last + rng.choice((0, 0, 0, 1, -1)), -1)) for last in rng.choices(range(7), k=depth)]
        equations = [subscript(rng, rng.choice(kinds), depth) for _ in range(rng.randint(1, 3))]
        case = [(each.source, each.sink, each.constant) for each in equations], lasts
        levels, found = [Level(*pair) for pair in lasts], solutions(equations, lasts)
        if not can_be_equal(equations, levels):
            assert not len(found), case
            independent += 1
            continue
        assert len(found) or not is_exact, case
        for k, level in enumerate(levels):
            distances = set((found[:, 2 * k + 1] - found[:, 2 * k]).tolist())
            directions = sum({EARLIER if d > 0 else LATER if d < 0 else SAME for d in distances})
            assert level.directions == directions if is_exact else not directions & ~level.directions, case
            assert level.distance() is None or distances <= {level.distance()}, case
            assert level.distance() is not None or len(distances) > 1 or not is_exact, case
            assert level.is_relevant == any(each.source[k] or each.sink[k] for each in equations), case
    assert 0.1 < independent / PAIRS_OF_EACH_KIND < 0.9


def test_the_delta_test_carries_a_distance_into_another_subscript():
    # a[i + 1][i + j] against a[i][i + j]
    levels = [Level(9, 9), Level(9, 9)]
    assert can_be_equal([Equation([1, 0], [1, 0], -1, 32), Equation([1, 1], [1, 1], 0, 32)], levels)
    assert [level.distance() for level in levels] == [1, -1]


def test_symbolic_bounds_against_enumeration():
    proved = 0
    for a, b, per_trip, constant in product(range(-2, 3), range(-2, 3), range(-3, 4), range(-3, 4)):
        for most in (6, 15):  # The second can wrap.
            if misses_for_any_count(a, b, per_trip, constant, most, 5):
                proved += 1
                for n in range(1, most + 1):
                    assert not len(solutions([Equation([a], [b], per_trip * n + constant, 5)], [(n - 1, n - 1)]))
    assert proved > 300
