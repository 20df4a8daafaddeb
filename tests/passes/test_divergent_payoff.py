"""Each optimisation that goes by divergence lowers simulated cycles or registers on a shader, and says what it did."""

import struct

import numpy as np
import pytest

import wavec
from support.cycles import simulated_cycles
from support.simulation import DATA, shader

TARGET = "gfx10-wave32"
VALUES = ["ssa", "fold", "value-numbering", "adce", "merge-blocks"]
DECLARATIONS = "layout(push_constant) uniform Push { uint mode; uint scale; };"
WORDS = np.random.default_rng(0).integers(1, 1 << 20, 1024, np.uint32)
MIXED, ODD = WORDS.tobytes(), (WORDS | 1).tobytes()


def compare(body, name, data=MIXED, against=(), mode=0):
    """Cycles and VGPRs, each without the pass and with it. The results must be the same."""
    spirv = shader(f"uint x = data[id]; {body}", DECLARATIONS, size=32)
    run = {"target": TARGET, "groups": 1, "buffers": {DATA: data}, "push_constants": struct.pack("<2I", mode, 3)}
    lists = [*VALUES, *against], [*VALUES, name]
    before, after = (wavec.simulate(spirv, passes=passes, **run) for passes in lists)
    assert before == after != run["buffers"]
    cycles = [simulated_cycles(spirv, passes=passes, **run) for passes in lists]
    return cycles, [wavec.compile(spirv, target=TARGET, passes=passes).entry_points[0].stats.vgprs for passes in lists]


def test_flattening_a_divergent_branch_saves_cycles():
    (before, after), _ = compare("if ((x & 1u) != 0u) x = x * 3u + 1u; else x >>= 1; data[id] = x;", "flatten")
    assert after < before


def test_keeping_a_uniform_branch_saves_cycles_over_converting_it():
    body = "if (mode != 0u) x = ((x * x + 1u) * x + 2u) * x + 3u; data[id] = x + 1u;"
    (converted, kept), _ = compare(body, "flatten", against=["if-convert"])
    assert kept < converted


@pytest.mark.parametrize(
    ("taken", "otherwise", "saving"),
    [
        ("x = 1000000u / x + 1u;", "x = scale * 99999999u / x;", 10),
        ("x = data[32u + (x & 63u)] * x;", "x = data[128u + (x & 127u)] + x;", 300),
    ],
)
def test_fusion_runs_common_work_once(taken, otherwise, saving):
    body = f"if ((x & 1u) != 0u) {{ {taken} }} else {{ {otherwise} }} data[id] = x;"
    (before, after), _ = compare(body, "branch-fusion")
    assert after < before - saving
    (before, after), _ = compare(body, "branch-fusion", ODD)
    assert after < before + 5, "a wave whose lanes agree pays too much"


def test_sinking_lets_a_wave_skip_work():
    body = "uint slow = 99999999u / x % x; data[id] = x + 1u; if ((x & 1u) == 0u) data[id + 32u] = slow;"
    (before, after), (held, holds) = compare(body, "code-motion", ODD)
    assert after < before - 30 and holds <= held


def test_sinking_past_a_loop_frees_registers():
    body = """uvec4 wide = uvec4(1, 2, 3, 4) * x, sums = uvec4(x);
        for (uint i = 0u; i < scale; i++) sums = sums * sums.yzwx + x;
        sums ^= wide; data[id] = sums.x + sums.y + sums.z + sums.w;"""
    (before, after), (held, holds) = compare(body, "code-motion")
    assert holds < held and after <= before


def test_ordering_frees_registers():
    terms = "".join(f"uint t{k} = x * {k + 3}u;" for k in range(12))
    (before, after), (held, holds) = compare(
        terms + "data[id] = t0" + "".join(f" ^ t{k}" for k in range(1, 12)) + ";", "code-motion"
    )
    assert holds <= held - 8 and after <= before


def test_loads_come_to_wait_together_within_the_same_registers():
    body = """x = x * x + data[id + 32u]; x = x * x + data[id + 64u];
        uvec4 wide = uvec4(1, 2, 3, 4) + x; wide *= wide.yzwx; data[id] = wide.x ^ wide.y ^ wide.z ^ wide.w;"""
    (before, after), (held, holds) = compare(body, "code-motion")
    assert after < before - 600 and holds <= held


def test_loads_that_wait_together_are_not_parted_to_save_registers():
    loads = "".join(f"uint t{k} = data[id + {32 * k + 32}u];" for k in range(8))
    (before, after), _ = compare(loads + "".join(f"x = x * t{k};" for k in range(8)) + "data[id] = x;", "code-motion")
    assert after <= before < 500


def test_a_hoisted_uniform_load_waits_in_a_scalar_register():
    (before, after), (held, holds) = compare("if ((x & 1u) != 0u) data[id] = x * scale;", "code-motion")
    assert after < before - 20 and holds <= held


@pytest.mark.parametrize(
    ("name", "body", "applied", "words"),
    [
        ("flatten", "if (x > 3u) x *= x;", True, "selects"),
        ("flatten", "if (mode > 3u) x *= x;", False, "uniform"),
        ("flatten", "if (x > 3u) x = 9u / x;", False, "OpUDiv"),
        ("branch-fusion", "if (x > 3u) x = 9u / x; else x = 7u / x;", True, "merged 1"),
        ("branch-fusion", "if (mode > 3u) x = 9u / x; else x = 7u / x;", False, "uniform"),
        ("code-motion", "uint y = x * x; if (x > 3u) data[1] = y;", True, "sank OpIMul"),
        ("code-motion", "uint y = x * x; if (x > 3u) data[1] = subgroupAdd(y);", False, "other lanes"),
    ],
)
def test_remarks(name, body, applied, words):
    spirv = shader(f"uint x = data[id]; {body} data[id] = x;", DECLARATIONS)
    remarks = wavec.compile(spirv, passes=[*VALUES, name], remarks=True).remarks
    assert any((each.pass_name, each.applied) == (name, applied) and words in each.message for each in remarks), remarks
