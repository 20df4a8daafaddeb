"""Undefined values and behaviour, races and atomics."""

import struct

import numpy as np
import pytest

from support.simulation import DATA, executable, shader, values, words
from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Options
from wavec.simulator.inputs import Inputs

U = None
POINTER = "layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };"
SHARED = "shared uint cells[8];\n#define me gl_LocalInvocationIndex"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("uint local[4]; local[id & 1u] = 5u; data[id] = local[id & 3u];", [5, 5, U, U] * 2),
        ("if (id < 2u) cells[id] = 5u; barrier(); data[id] = cells[7u - id];", [U] * 6 + [5, 5]),
        ("uint x; if (id > 5u) x = id; data[id] = x; data[id] += 1u;", [U] * 6 + [7, 8]),
        ("data[id] = 1u << (id + 28u);", [1 << 28, 1 << 29, 1 << 30, 1 << 31, U, U, U, U]),
    ],
)
def test_undefined_values_are_poison(run, body, expected):
    outcome = run(shader(body, SHARED))
    assert (words(outcome), outcome.faults) == (expected, [])


@pytest.mark.parametrize(
    ("body", "cause", "touched", "expected"),
    [
        ("data[id] = 12u / (id & 3u);", "division by zero", [0, 4], [U, 12, 6, 4] * 2),
        ("data[id] = data[id + 2u];", "a load from buffer 0.0 that is out", [6, 7], [0] * 6 + [U, U]),
        ("data[id + 7u] = 1u;", "a store to buffer 0.0 that is out", [1, 2, 3, 4, 5, 6, 7], [0] * 7 + [1]),
        ("data[id == 3u ? cells[0] : id] = 1u;", "undefined address", [3], [1, 1, 1, 0, 1, 1, 1, 1]),
        ("data[id] = cells[id + 6u] & 0u;", "a load from", [2, 3, 4, 5, 6, 7], [0] * 8),
        ("Word(uint64_t(4096u + 8u * id)).value = 1u;", "a store to buffer 0.0 that is out", [4, 5, 6, 7], [1, 0] * 4),
        (
            "cells[id & 3u] = id & 1u; while (cells[id] == 1u) cells[id] = 2u; data[id] = 1u;",
            "a branch on an undefined value",
            [4, 5, 6, 7],
            [1] * 4 + [0] * 4,
        ),
        ("uint n; for (uint i = 0u; i != n; i++) data[id]++;", "a branch on an undefined value", range(8), [0] * 8),
    ],
)
def test_undefined_behaviour_names_its_cause_and_invocations(run, body, cause, touched, expected):
    outcome = run(shader(body, f"{POINTER}\n{SHARED}"), addresses={DATA: 4096})
    (fault,) = outcome.faults
    assert cause in fault.text
    assert (fault.first_invocation, fault.count) == (touched[0], len(touched))
    assert (words(outcome), outcome.has_ended) == (expected, True)


@pytest.mark.parametrize(("poison_nans", "defined"), [(False, [True, True]), (True, [False, True])])
def test_nans_can_be_poison(run, poison_nans, defined):
    spirv = shader("data[id] = floatBitsToUint(float(id) / float(id));", size=2)
    assert [word is not None for word in words(run(spirv, [0, 0], options=Options(poison_nans=poison_nans)))] == defined


def test_memory_remembers_what_was_stored_as_a_float(run):
    block = "layout(binding = 1) buffer B { double d; float f; float16_t h; uint8_t kept; uint8_t b; float over; };"
    spirv = shader("d = 1.0; f = 1.0; h = 1.0hf; b = uint8_t(1); over = 1.0;", block, size=1)
    (contents,) = run(spirv, buffers={(0, 1): [bytes(20)]}).buffers((0, 1))
    assert [state >> isa.FLOAT_SIZE_SHIFT & 15 for state in contents.state] == [8] * 8 + [4] * 4 + [2, 2, 0, 0] + [
        4
    ] * 4
    assert [at for at, state in enumerate(contents.state) if not state & isa.WRITTEN] == [14]


def test_each_lane_picks_its_own_descriptor(run):
    blocks = "layout(binding = 1) buffer B { uint items[]; } blocks[];"
    spirv = shader(
        "data[id] = blocks[nonuniformEXT(id)].items[0] + blocks[nonuniformEXT(id)].items.length();", blocks, size=3
    )
    buffers = {(0, 1): [np.array(items, "<u4").tobytes() for items in ([10], [20, 0, 0])]}
    outcome = run(spirv, [0] * 3, buffers=buffers)
    assert words(outcome) == [11, 23, U]
    assert [(fault.first_invocation, fault.count) for fault in outcome.faults] == [(2, 1)]


def test_a_pointer_leads_through_other_buffers(run):
    declarations = """layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { Node next; uint items[]; };
        layout(binding = 1) uniform Root { Node head; };"""
    spirv = shader("data[id] = head.items[id] + head.next.items[id]; head.next.items[id] = 0u;", declarations, size=3)
    first, second = (1 << 32) - 16, 1 << 40  # The first crosses a boundary of 4 GiB.
    nodes = {(0, 1): struct.pack("<Q", first), (1, 0): struct.pack("<Q3I", second, 1, 2, 3)}
    nodes[1, 1] = struct.pack("<Q4I", 0, 10, 20, 30, 40)
    buffers = {binding: [data] for binding, data in nodes.items()}
    outcome = run(spirv, [0] * 3, buffers=buffers, addresses={(1, 0): first, (1, 1): second})
    assert (words(outcome), words(outcome, (1, 1))[2:], outcome.faults) == ([11, 22, 33], [0, 0, 0, 40], [])


@pytest.mark.parametrize(
    ("body", "races"),
    [
        ("cells[me] = id; data[id] = cells[7u - me];", True),
        ("cells[me] = id; barrier(); data[id] = cells[7u - me];", False),
        ("cells[me] = id; memoryBarrierShared(); data[id] = cells[7u - me];", True),
        ("cells[me] = id; barrier(); data[id] = cells[7u - me]; cells[me] = 99u;", True),
        ("cells[me] = id; barrier(); data[id] = cells[0]; barrier(); cells[me] += 1u;", False),
        ("cells[me] = id; subgroupBarrier(); data[id] = cells[me ^ 1u];", False),
        ("cells[me] = id; subgroupBarrier(); data[id] = cells[me ^ 4u];", True),
        ("data[id] = 1u; barrier(); cells[me] = data[id ^ 8u];", True),
        ("data[0] = id;", True),
        ("data[0] = 5u; if (id == 3u) data[0] = 5u;", False),
        ("atomicAdd(data[0], id); atomicMax(data[0], 3u);", False),
        ("if (me == 0u) cells[0] = 0u; atomicAdd(cells[0], 1u);", True),
        ("if (me == 0u) cells[0] = 0u; barrier(); atomicAdd(cells[0], 1u);", False),
        ("cells[me] = 0u; atomicAdd(cells[me], 1u); barrier(); data[id] = cells[0];", False),
        ("bytes[id] = uint8_t(id); bytes[id] += uint8_t(1);", False),
        ("bytes[id] = uint8_t(id + 1u); cells[me] = data[id / 4u];", True),
    ],
)
def test_races(run, body, races):
    spirv = shader(body, f"layout(binding = 0) buffer Bytes {{ uint8_t bytes[]; }};\n{SHARED}")
    outcome = run(spirv, [0] * 16, groups=(2, 1, 1), options=Options(detect_races=True))
    assert bool(outcome.race) == races


ATOMICS = {
    "atomicAdd(cell, v)": lambda old, v: (old + v) % (1 << 32),
    "atomicMin(cell, v)": min,
    "atomicXor(cell, v)": lambda old, v: old ^ v,
    "atomicExchange(cell, v)": lambda old, v: v,
    "atomicCompSwap(cell, v & 1u, v >> 31)": lambda old, v: v >> 31 if old == v & 1 else old,
}


@pytest.mark.parametrize("call", ATOMICS)
def test_atomics_take_turns_in_lane_order(run, call):
    body = f"uint v = data[3u + id]; if (v % 7u != 0u) data[3u + id] = {call};"
    data = [0, 1, 1 << 31, *np.random.default_rng(1).integers(1 << 32, size=60).tolist()]
    found = words(run(shader(body, "#define cell data[v % 3u]", size=30), data, wave_size=8, groups=(2, 1, 1)))
    for at, v in enumerate(data[3:], 3):
        if v % 7:
            data[at], data[v % 3] = data[v % 3], ATOMICS[call](data[v % 3], v)
    assert found == data


def test_wide_and_float_atomics(run):
    block = "layout(binding = 1) buffer B { int64_t low; float sum; };"
    spirv = shader("atomicMin(low, -(int64_t(id) << 32)); atomicAdd(sum, id == 0u ? 16777216.0 : 1.0);", block)
    (contents,) = run(spirv, buffers={(0, 1): [bytes(16)]}).buffers((0, 1))
    assert values(contents, "<i8")[0] == -7 << 32
    assert values(contents, "<f4")[2] == 2**24  # Each 1 is rounded away in its turn.


@pytest.mark.parametrize(
    ("body", "depends"),
    [
        ("atomicAdd(data[0], id); atomicAdd(data[0], 1u); atomicMax(data[1], id);", False),
        ("data[1u + id] = atomicAdd(data[0], 1u);", True),
        ("data[8u + id] = atomicAdd(data[id], 1u);", False),
        ("atomicExchange(data[0], id);", True),
        ("atomicAdd(data[0], id); atomicMax(data[0], 3u);", True),
        ("atomicAdd(data[0], id); barrier(); atomicMax(data[0], 3u);", False),
    ],
)
def test_dependence_on_the_order_of_atomics(body, depends):
    outcome = executable(shader(body), "reference").run(Inputs(buffers={DATA: [bytes(64)]}), Options(detect_races=True))
    assert (isa.UNORDERED in outcome.events) == depends


@pytest.mark.parametrize(
    ("backwards", "tickets"), [(False, [0, 1, 2, 3, 4, 5, 6, 7]), (True, [4, 5, 6, 7, 0, 1, 2, 3])]
)
def test_a_wave_runs_alone_until_it_has_to_wait(run, backwards, tickets):
    body = (
        "uint first = atomicAdd(data[8], 1u); atomicAdd(data[9], 1u); data[id] = first + 100u * atomicAdd(data[9], 0u);"
    )
    outcome = run(shader(body), [0] * 10, backwards=backwards)
    assert words(outcome)[:8] == [ticket + (400 if ticket < 4 else 800) for ticket in tickets]


@pytest.mark.parametrize("backwards", [False, True])
def test_a_wave_that_polls_lets_the_others_run(run, backwards):
    body = """if (id == 7u) atomicExchange(data[8], 5u);
        if (id < 4u) { while (atomicAdd(data[8], 0u) == 0u) {} data[id] = 1u; }"""
    outcome = run(shader(body), [0] * 9, backwards=backwards)
    assert (outcome.has_ended, words(outcome)) == (True, [1] * 4 + [0] * 4 + [5])
