"""The steps that stand for ACO's, and the figures against RADV's own."""

import pytest

import wavec
from benchmarks import model_error
from support import tools
from wavemill.config.drivers import installed_drivers

SHADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
layout(binding = 2) buffer H { uint16_t h[]; };
layout(push_constant) uniform P { uint n; };
#define ID gl_LocalInvocationID.x
void main() { %s }
"""
HELD = "uint x[24]; for (uint i = 0; i < 24; i++) x[i] = a[ID + 3 * i]; barrier();"
USED = "for (uint i = 0; i < 24; i++) a[ID + 5 * i] = x[i];"


def stats(body):
    return wavec.compile(tools.glslang(SHADER % body)).entry_points[0].stats


@pytest.mark.parametrize(
    ("body", "accesses"),
    [
        ("b[ID] = a[4 * ID] + a[4 * ID + 1] + a[4 * ID + 2] + a[4 * ID + 3];", 2),
        ("b[ID] = a[4 * ID] + a[4 * ID + 2];", 3),
        ("uint x = a[2 * ID]; b[ID] = 1; b[ID + 64] = x + a[2 * ID + 1];", 3),
        ("uint x = a[2 * ID]; a[n] = 1; b[ID] = x + a[2 * ID + 1];", 4),
        ("b[ID] = uint(h[2 * ID]) + uint(h[2 * ID + 1]);", 2),
        ("b[ID] = uint(h[3 * ID]) + uint(h[3 * ID + 1]);", 3),
    ],
)
def test_which_accesses_are_joined(body, accesses):
    assert stats(body).vmem == accesses


def test_addresses_that_differ_by_a_constant_share_a_register():
    assert stats("a[ID + 64] = ID; a[ID + 128] = ID; a[ID + 256] = ID;").valu == stats("a[ID + 64] = ID;").valu


def test_divisions_by_one_divisor_share_its_reciprocal():
    assert stats("b[ID] = a[ID] / ID + n / ID;").valu < stats("b[ID] = a[ID] / ID + n / (ID ^ 1);").valu - 6


def test_a_value_that_only_one_arm_reads_is_not_live_in_the_other():
    other = "uint y[24]; for (uint i = 0; i < 24; i++) y[i] = b[ID + 3 * i]; barrier();"
    other += "for (uint i = 0; i < 24; i++) b[ID + 5 * i] = y[i];"
    apart = stats(f"{HELD} if (ID < n) {{ {other} }} else {{ {USED} }}")
    together = stats(f"{HELD} if (ID < n) {{ {other} }} {USED}")
    assert 24 < apart.vgprs < 30 and together.vgprs > 48


def test_a_value_that_a_loop_reads_is_live_all_through_it():
    loop = "for (uint k = 0; k < n; k++) { %s uint y[8]; for (uint i = 0; i < 8; i++) y[i] = b[ID + 3 * i];"
    loop += "barrier(); for (uint i = 0; i < 8; i++) b[ID + 5 * i + k] = y[i]; }"
    assert stats(HELD + loop % USED).vgprs >= stats(HELD + USED + loop % "").vgprs + 7


def test_cycles_weigh_loops_and_branches_as_aco_does():
    chain = "b[ID] = a[a[a[a[b[ID]]]]];"
    once = stats(chain).cycles
    assert stats(f"for (uint i = 0; i < n; i++) {chain}").cycles == pytest.approx(7 * once, rel=0.15)
    assert stats(f"if (n > 1) {chain}").cycles < stats(f"if (ID > n) {chain}").cycles < once


def test_the_figures_are_near_the_drivers(tmp_path, monkeypatch, request):
    monkeypatch.delenv("VK_DRIVER_FILES")
    installed_drivers.cache_clear()
    request.addfinalizer(installed_drivers.cache_clear)
    for name, body in {"held": HELD + USED, "arms": f"{HELD} if (ID < n) {{ {USED} }}"}.items():
        (tmp_path / f"{name}.spv").write_bytes(tools.glslang(SHADER % body))
    checks = model_error.run([tmp_path])
    assert [check.met for check in checks] == [True, True] and checks[1].measured == "0 of 2"


def test_the_benchmark_fails_a_model_that_errs():
    driver = {"vgprs": 24, "presched_vgprs": 20, "scratch_bytes": 0, "instructions": 9, "cycles": 9, "occupancy": 16}
    model = driver | {"vgprs": 23, "scratch_bytes": 128}
    assert not any(check.met for check in model_error.judge("wrong", [model_error.Pair(driver, model, model)]))
