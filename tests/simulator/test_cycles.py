"""The simulator's clock."""

from array import array

import pytest

from support.cycles import simulated_cycles
from support.simulation import DATA, shader
from wavec.backend import program as isa
from wavec.backend.costs import LATENCY


def cycles(spirv, data, target="gfx10-wave32", groups=1):
    buffers = {DATA: array("I", data).tobytes()}
    return simulated_cycles(spirv, target=target, passes=["ssa"], groups=groups, buffers=buffers)


@pytest.mark.parametrize("target", ["gfx9", "gfx10-wave32", "simd16"])
def test_each_wave_of_straight_code_takes_the_same(target):
    spirv = shader("uint a = data[id], b = data[id + 24u]; data[id] = uint(sqrt(float(a)) * 2.0 + 1.0) + b / 7u;")
    one = cycles(spirv, range(48), target)
    assert LATENCY[isa.VMEM] < one < LATENCY[isa.VMEM] + 100
    assert cycles(spirv, range(48), target, groups=3) == 3 * one


def test_independent_loads_overlap_and_dependent_ones_do_not():
    together = cycles(shader("data[id] = data[id] + data[id * 2u];"), [0] * 16)
    chained = cycles(shader("data[id] = data[data[id] + id * 2u];"), [0] * 16)
    assert LATENCY[isa.VMEM] < together < 2 * LATENCY[isa.VMEM] < chained


def test_each_wave_pays_for_its_slowest_lane():
    spirv = shader("uint x = 1u; for (uint i = data[id]; i > 0u; i--) x = x * 3u + i; data[id] = x;")
    short, long = cycles(spirv, [1] * 8), cycles(spirv, [20] * 8)
    assert short + 19 * 4 <= long <= cycles(spirv, [1] * 7 + [20]) < long + 10
    assert cycles(spirv, [1] * 8 + [20] * 8, groups=2) == short + long
