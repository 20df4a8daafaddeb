"""Addresses in parts, lane offsets, and combined accesses."""

import struct
from contextvars import copy_context

import numpy as np
import pytest

import wavec
from support.cycles import simulated_cycles
from support.simulation import DATA, executable_of, program, shader, words
from wavec.analysis.divergence.analysis import KNOWS_NOTHING
from wavec.backend import program as wave
from wavec.backend.allocate import prepare
from wavec.backend.estimate.statistics import measure
from wavec.backend.listing import listing
from wavec.backend.lower import lower
from wavec.backend.tuning import COMBINES_ACCESSES, SPLITS_ADDRESSES
from wavec.simulator.inputs import Inputs
from wavec.targets.built_in import TARGETS

DECLARATIONS = """
    layout(push_constant) uniform Push { uint n; };
    layout(binding = 1) buffer Other { uint other[]; };
    layout(binding = 2) coherent buffer Polled { uint polled[]; };
    shared uint tile[64];"""
PUSH = struct.pack("<I", 3)
LOOP_BETWEEN = """uint x = data[id], y = 1u;
    for (uint i = 0u; i < n; i++) { y = y * x + i; x ^= y; }
    data[id * 2u + n + 8u] = x;"""


def build(body):
    return wavec.optimize(shader(body, DECLARATIONS), passes=["ssa", "value-numbering"])


def switched(switch, value, function, *arguments):
    context = copy_context()
    context.run(switch.set, value)
    return context.run(function, *arguments)


def stats(spirv):
    """Of the program that the simulator runs."""
    (lowered,) = lower(spirv, TARGETS["gfx10-wave32"])
    prepare(lowered)
    return measure(lowered)


def cycles(spirv, target="gfx9"):
    buffers = {DATA: bytes(1024), (0, 1): bytes(1024)}
    return simulated_cycles(spirv, target=target, passes=[], buffers=buffers, push_constants=PUSH)


def results(lowered, data):
    buffers = {DATA: [np.array(data, "<u4").tobytes()], (0, 1): [bytes(256)], wave.PUSH_CONSTANTS: [PUSH]}
    return executable_of(lowered).run(Inputs(buffers=buffers))


def widths(body, kind):
    accesses = [each for each in program(build(body)).code if each.op == kind and each.unit != wave.SMEM]
    accesses = [each for each in accesses if each.access.space != wave.INPUT]
    return [len(each.dests) or len(each.sources) - each.access.address_sources() for each in accesses]


def test_an_affine_address_takes_no_vector_register_until_it_is_used():
    spirv = build(LOOP_BETWEEN)
    lowered, whole = program(spirv), switched(SPLITS_ADDRESSES, False, program, spirv)
    assert lowered.register_counts[wave.VECTOR] < whole.register_counts[wave.VECTOR]
    (store,) = [each for each in lowered.code if each.op == wave.STORE]
    assert [reg.file for reg in store.sources[1:3]] == [wave.VECTOR, wave.SCALAR] and store.access.offset == 32
    assert "lane_offset #8" in listing(lowered)


def test_a_wrong_stride_gives_wrong_values():
    spirv = build(LOOP_BETWEEN)
    lowered = program(spirv)
    expected = words(results(switched(SPLITS_ADDRESSES, False, program, spirv), range(40)))
    assert words(results(lowered, range(40))) == expected
    [each for each in lowered.code if each.op == wave.LANE_OFFSET][-1].number = 4
    assert words(results(lowered, range(40))) != expected


def test_an_address_is_kept_where_recomputing_it_saves_nothing():
    assert "lane_offset" not in listing(program(build("data[id] = id;")))


def test_uniform_terms_of_an_index_go_to_the_scalar_unit():
    spirv = build("uint x = data[id]; other[x + n] = 1u; other[x + 2u * n] = 2u; other[x + n * n] = 3u;")
    assert cycles(spirv) < switched(SPLITS_ADDRESSES, False, cycles, spirv)


def test_each_lane_keeps_its_own_address_after_a_loop_that_lanes_leave_apart():
    body = "uint at = id + n, i = 0u; do { at += 8u; data[at] = i; } while (++i <= (id & 3u)); data[at] += 100u;"
    expected = [0] * 48
    for lane in range(8):
        for trip in range(lane % 4 + 1):
            expected[lane + 11 + 8 * trip] = trip + 100 * (trip == lane % 4)
    assert words(results(program(build(body)), [0] * 48)) == expected


def test_without_divergence_information_nothing_is_scalar():
    spirv = build(LOOP_BETWEEN)
    blind, informed = switched(KNOWS_NOTHING, True, stats, spirv), stats(spirv)
    assert blind.smem < informed.smem and blind.uniform_branches == 0 < informed.uniform_branches
    assert informed.vgprs < blind.vgprs and informed.cycles < blind.cycles


def test_combined_loads_wait_once():
    spirv = build("uint x = data[id * 4u] * 3u; x = x * data[id * 4u + 1u]; other[id] = x + data[id * 4u + 2u];")
    assert cycles(spirv) < switched(COMBINES_ACCESSES, False, cycles, spirv) - 600


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("other[id] = data[id] + data[id + 2u] + data[id + 1u];", [3]),
        ("other[id] = data[id + n] + data[id + n - 1u];", [2]),
        ("other[id] = data[id] + data[id + 1u] + data[id + 2u] + data[id + 3u] + data[id + 4u];", [4, 1]),
        ("other[id] = tile[id] + tile[id + 1u];", [2]),
        ("other[id] = data[id] + data[id + 2u];", [1, 1]),
        ("other[id] = data[id] + other[id + 1u];", [1, 1]),
        ("other[id] = polled[id] + polled[id + 1u];", [1, 1]),
        ("other[id] = data[id]; other[id + 8u] = data[id + 1u];", [1, 1]),
        ("uint x = tile[id]; barrier(); other[id] = x + tile[id + 1u];", [1, 1]),
        ("uint x = data[id]; if (x > 1u) x += data[id + 1u]; other[id] = x;", [1, 1]),
    ],
)
def test_which_loads_combine(body, expected):
    assert widths(body, wave.LOAD) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("data[id * 4u + 1u] = id; data[id * 4u] = n; data[id * 4u + 2u] = 7u;", [3]),
        ("data[id * 2u] = id; data[id * 2u + 1u] = other[id];", [1, 1]),
        ("data[id * 2u] = id; other[id] = 1u; data[id * 2u + 1u] = n;", [1, 1, 1]),
        ("data[id * 2u] = id; atomicAdd(other[0], 1u); data[id * 2u + 1u] = n;", [1, 1]),
        ("polled[id * 2u] = id; polled[id * 2u + 1u] = n;", [1, 1]),
    ],
)
def test_which_stores_combine(body, expected):
    assert widths(body, wave.STORE) == expected


def test_a_combined_load_that_is_partly_out_of_range_keeps_its_good_words():
    body = "uint a = data[id - 1u], b = data[id], c = data[id + 1u]; other[id] = id == 0u ? c : id == 7u ? a : b;"
    assert widths(body, wave.LOAD) == [3]
    assert words(results(program(build(body)), range(10, 18)), (0, 1))[:8] == [11, 11, 12, 13, 14, 15, 16, 16]
