"""`wavec.simulate`."""

import numpy as np
import pytest

import wavec
from support.simulation import DATA, shader
from wavec.targets.built_in import TARGETS

DOUBLE = "data[id] *= 2u;"


def simulate(spirv, data=range(8), **arguments):
    arguments = {"target": "wave4", "groups": (1, 1, 1), "buffers": {DATA: np.array(data, "<u4").tobytes()}} | arguments
    return np.frombuffer(wavec.simulate(spirv, **arguments)[DATA], "<u4").tolist()


@pytest.mark.parametrize("target", TARGETS)
def test_every_target_runs_at_its_wave_size(target):
    size = TARGETS[target].wave_size
    found = simulate(shader("data[id] = subgroupInclusiveAdd(1u);", size=64), [0] * 128, target=target, groups=2)
    assert found == [lane % size + 1 for lane in range(128)]


def test_what_the_shader_does_not_write_comes_back_unchanged():
    given = {DATA: bytearray(range(1, 40)), (3, 1): b"unused", (3, 2): [b"a", b""]}
    found = wavec.simulate(shader("data[id] = 0u;"), target="gfx9", groups=[1], buffers=given)
    assert found == given | {DATA: bytes(32) + bytes(range(33, 40))}
    assert given[DATA][0] == 1


def test_no_groups_run_nothing():
    assert simulate(shader(DOUBLE), groups=(4, 0)) == list(range(8))


def test_specialization_sets_the_workgroup_size_and_follows_each_type():
    declarations = "layout(local_size_x_id = 0) in; layout(constant_id = 1) const double SCALE = 1.0;"
    spirv = shader("data[id] = uint(SCALE * id);", declarations, size=1)
    assert simulate(spirv, [9] * 4, spec_constants={0: 3, 1: 2, 77: 0}) == [0, 2, 4, 9]
    for value in (1.5, -1, 1 << 32, float("nan"), "3", None):
        with pytest.raises(wavec.UsageError, match=r"does not fit: .* an integer from 0 to 4294967295"):
            simulate(spirv, spec_constants={0: value})


def test_an_undefined_value_is_marked_and_an_unused_one_is_harmless():
    assert simulate(shader("data[id] = subgroupShuffleUp(id, 1u);", size=2), [0, 9]) == [0xCDCDCDCD, 0]
    assert simulate(shader("data[id] = mix(6u / id, 7u, id == 0u);", size=3), [0] * 3) == [7, 6, 3]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("data[id] = 6u / (id ^ 2u);", "division by zero, .* .in 1 of 8 invocations, the first being number 2"),
        ("data[id + 1u] = 0u;", "a store to buffer 0.0 that is out of range"),
        ("while (data[id] != 9u) data[id] ^= 16u;", "step budget"),
    ],
)
def test_a_run_that_cannot_be_trusted_raises(body, message):
    with pytest.raises(wavec.SimulationError, match=message):
        simulate(shader(body), max_steps=1000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "gfx1"}, "unknown target"),
        ({"groups": (1, -1)}, "groups must be"),
        ({"groups": "8"}, "groups must be"),
        ({"groups": (1, 1, 1, 1)}, "groups must be"),
        ({"groups": (65535, 65535, 65535)}, "at most"),
        ({"buffers": {}}, "set 0, binding 0, for which no bytes"),
        ({"buffers": [b""]}, "must map"),
        ({"buffers": {0: b""}}, "key must be"),
        ({"buffers": {DATA: [1, 2]}}, "needs bytes, not int"),
        ({"addresses": {(1, 1): 16}}, "does not name one buffer"),
        ({"addresses": {DATA: 4}}, "multiple of 16"),
        ({"buffers": {DATA: bytes(32), (0, 1): b"x"}, "addresses": {DATA: 16, (0, 1): 32}}, "overlap"),
        ({"entry_point": "other"}, "entry points: 'main'"),
        ({"max_steps": 0}, "positive"),
    ],
)
def test_a_bad_request_names_its_fault(arguments, message):
    with pytest.raises(wavec.UsageError, match=message):
        simulate(shader(DOUBLE), **arguments)


def test_the_module_is_validated():
    with pytest.raises(wavec.InvalidModuleError):
        simulate(shader(DOUBLE)[:-4])
