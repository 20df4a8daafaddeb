"""Statistics describe a private copy of the output, compiled as a driver would."""

import pytest

import wavec
from support import tools

SHADER = """#version 450
#extension GL_EXT_control_flow_attributes : require
%s
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { float v[]; };
layout(push_constant) uniform P { uint n; };
#define ID gl_LocalInvocationID.x
void main() { %s }
"""
TILE = """float acc[32];
    %(hint)s for (uint i = 0; i < 32; i++) { acc[i] = v[ID * 32 + i]; tile[ID * 32 + i] = acc[i]; }
    barrier();
    %(hint)s for (uint i = 0; i < 32; i++) v[ID * 32 + i] = acc[i] * tile[(ID + 1) %% 64 * 32 + i];"""
ROTATION = """float acc[32];
    %(hint)s for (uint i = 0; i < 32; i++) acc[i] = v[ID * 32 + i];
    for (uint k = 0; k < n; k++) %(hint)s for (uint i = 0; i < 32; i++) acc[i] = acc[i] * acc[(i + 1) & 31] + v[k];
    %(hint)s for (uint i = 0; i < 32; i++) v[ID * 32 + i] = acc[i];"""
SIZED = "layout(constant_id = 3) const uint ROWS = 2;"
ROWS = """float acc[ROWS];
    for (uint i = 0; i < ROWS; i++) acc[i] = v[ID + 64 * i];
    barrier();
    for (uint i = 0; i < ROWS; i++) v[ID + 65 * i] = acc[i];"""


def build(body, declarations=""):
    return tools.glslang(SHADER % (declarations, body))


def stats(body, declarations="", **options):
    return wavec.compile(build(body, declarations), **options).entry_points[0].stats


def test_a_hint_that_the_driver_does_not_need_changes_nothing():
    plain, hinted = (stats(TILE % {"hint": hint}, "shared float tile[2048];") for hint in ("", "[[unroll]]"))
    assert plain == hinted
    assert plain.scratch_bytes == 0 and 32 < plain.vgprs < 42


def test_an_array_that_must_stay_indexed_costs_many_instructions():
    unrolled, indexed = (stats(ROTATION % {"hint": hint}) for hint in ("[[unroll]]", "[[dont_unroll]]"))
    assert indexed.instructions > 4 * unrolled.instructions and indexed.cycles > 4 * unrolled.cycles


@pytest.mark.parametrize(
    ("array", "element", "scratch"),
    [
        ("float a[2]", "a[%s]", 0),
        ("float a[64]", "a[%s]", 0),
        ("float a[65]", "a[%s]", 260),
        ("vec4 a[17]", "a[%s].x", 272),
        ("float a[40][2]", "a[%s][1]", 0),
        ("float a[4][4]", "a[%s][n]", 0),
    ],
)
def test_only_arrays_of_over_256_bytes_are_in_scratch_memory(array, element, scratch):
    body = f"{array}; for (uint i = 0; i < n; i++) {element % 'i'} += v[i]; v[ID] = {element % 'ID'};"
    assert stats(body).scratch_bytes == scratch * 32


def test_a_table_of_constants_is_read_from_memory():
    table = f"const float TABLE[100] = float[]({', '.join(str(i * i) for i in range(100))});"
    figures = stats("v[ID] = TABLE[ID];", table)
    assert (figures.scratch_bytes, figures.vmem) == (0, 2)


@pytest.mark.parametrize(
    ("loop", "loops"),
    [
        ("for (uint i = 0; i < 32; i++) x = x * x + 1;", 0),
        ("for (uint i = 0; i < 33; i++) x = x * x + 1;", 1),
        ("[[unroll]] for (uint i = 0; i < 200; i++) x = x * x + 1;", 0),
        ("[[dont_unroll]] for (uint i = 0; i < 2; i++) x = x * x + 1;", 1),
        ("for (uint i = 0; i < 128; i++) x += v[i];", 0),
        ("for (uint i = 0; i < 129; i++) x += v[i];", 1),
        ("for (uint i = 0; i < 32; i++) {" + "x = x * x + 1;" * 14 + "}", 1),
        ("for (uint i = 0; i < 4; i++) for (uint j = 0; j < i; j++) x = x * x + 1;", 2),
        ("for (uint i = 0; i < 4; i++) for (uint j = 0; j < 4; j++) x = x * x + 1;", 0),
        ("for (uint i = 0; i < 64; i += gl_SubgroupSize) x = x * x + 1;", 0),
    ],
)
def test_which_loops_are_unrolled(loop, loops):
    extension = "#extension GL_KHR_shader_subgroup_basic : require"
    assert stats(f"float x = v[ID]; {loop} v[ID] = x;", extension).loops == loops


@pytest.mark.parametrize("key", ["ROWS", "3"])
def test_pipeline_constants_change_the_figures_and_not_the_output(key):
    spirv = build(ROWS, SIZED)
    default = wavec.compile(spirv)
    large = wavec.compile(spirv, passes=["O", "strip-debug"], pipeline_constants={key: 24, "ABSENT": 1}, verify=True)
    assert default.entry_points[0].stats.vgprs < 8 < 24 <= large.entry_points[0].stats.vgprs
    assert large.entry_points[0].verdict == "verified"
    assert large.spirv == wavec.optimize(spirv, passes=["O", "strip-debug"])


def test_verification_runs_with_the_pipeline_constants():
    spirv = build("float a[ROWS]; for (uint i = 0; i < ROWS; i++) a[i] = v[i]; if (ROWS > 4) v[ID + 8] = a[1];", SIZED)
    default, large = (
        wavec.compile(spirv, pipeline_constants=constants, verify=True).entry_points[0].verification
        for constants in ({}, {"ROWS": 5})
    )
    assert default.coverage < large.coverage == 1


def test_a_pipeline_constant_that_does_not_fit_is_refused():
    with pytest.raises(wavec.UsageError, match="ROWS is an integer from 0"):
        wavec.compile(build(ROWS, SIZED), pipeline_constants={"ROWS": -1})


def test_a_module_has_the_same_figures_before_and_after_optimisation():
    spirv = build(ROWS, SIZED)
    result = wavec.compile(spirv)
    for module in (spirv, result.spirv):
        assert wavec.compile(module, passes=[]).entry_points[0].stats == result.entry_points[0].stats


def test_an_instruction_that_the_model_does_not_know_is_named():
    clock = "#extension GL_ARB_shader_clock : require"
    (entry_point,) = wavec.compile(build("v[ID] = clock2x32ARB().x;", clock)).entry_points
    assert entry_point.unknown_instructions == ("OpReadClockKHR",)
    (entry_point,) = wavec.compile(build("if (ROWS > 2) v[ID] = clock2x32ARB().x;", f"{clock}\n{SIZED}")).entry_points
    assert entry_point.unknown_instructions == ()


@pytest.mark.parametrize(
    ("loop", "loops"),
    [
        ("for (uint i = 0; i < n; i++) a[i] += v[i];", 0),
        ("for (uint i = ID; i < n; i++) a[i] += v[i];", 1),
        ("[[unroll]] for (uint i = 64; i > 0; i >>= ROWS) a[0] += v[i];", 1),
        ("[[unroll]] for (uint i = ID; i < ID + ROWS; i++) a[0] += v[i];", 1),
    ],
)
def test_trips_are_guessed_from_arrays_and_counted_only_for_plain_counters(loop, loops):
    assert stats(f"float a[2] = float[](0, 0); {loop} v[ID] = a[0] + a[1];", SIZED).loops == loops


def test_a_table_is_one_buffer_whose_elements_are_read_apart():
    table = f"const float TABLE[256] = float[]({', '.join(str(i * i) for i in range(256))});"
    figures = stats("[[unroll]] for (uint i = 0; i < 256; i += 16) v[ID + 64 * i] = TABLE[ID + i];", table)
    assert figures.vmem == 32 and figures.vgprs < 8


def test_shared_memory_that_nothing_reads_costs_nothing():
    tile = "shared float tile[2048];"
    assert stats("tile[ID] = v[ID + 64]; v[ID] = 1;", tile) == stats("v[ID] = 1;")
    assert stats("tile[ID] = v[ID + 64]; v[ID] = tile[n];", tile).lds_bytes == 8192


@pytest.mark.parametrize(("second", "branches", "stores"), [("ID < n", 1, 2), ("ID >= n", 1, 1), ("ID + 9 < n", 2, 2)])
def test_a_branch_that_an_earlier_one_decides_goes(second, branches, stores):
    figures = stats(f"if (ID >= n) return; v[ID] = 1; if ({second}) v[2 * ID + 64] = 2;")
    assert (figures.divergent_branches, figures.vmem) == (branches, stores)


def test_a_fault_in_the_estimate_costs_only_the_statistics(monkeypatch):
    monkeypatch.setattr("wavec.driver.compile.estimate", lambda program: [][0])
    result = wavec.compile(spirv := build("v[ID] = 1;"))
    assert result.spirv == wavec.optimize(spirv)
    assert result.entry_points[0].stats is None and "internal error" in result.entry_points[0].stats_error
