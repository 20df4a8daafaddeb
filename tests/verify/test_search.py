"""The inputs that verification finds, and those that it is given."""

import struct

import pytest

import wavec
from support import tools
from support.simulation import shader
from verify.pairs import mismatch, verification, versions
from wavec.verifier.originals import MODULE_BUDGET, Conditions, Original
from wavec.verifier.verdicts import REQUIRED_RUNS

FLOATS = "layout(binding = 1) buffer Floats { float x[]; };"
PUSH = "layout(push_constant) uniform Push { uint count, mode, width; float limit; };"
BOUNDARIES = {
    "a clamp above the small numbers": "data[id] = «data[id] > 8u ? 0u : |»data[id] + 1u;",
    "an integer's bound": "data[id] = uint(data[id] «<|<=» 70001u);",
    "a float's bound": "data[id] = uint(x[id] «>|>=» 1234.5);",
    "a rare case": "switch (data[id]) { case «0xC0DEu|0xC0DFu»: data[id] = 1u; break; default: data[id] = 2u; }",
    "a special case that is new": "data[id] = «|data[id] == 987654u ? 0u : »data[id] + 1u;",
    "the sign bit": "data[id] = uint(«int|uint»(data[id]) >> 1);",
    "an overflow": "data[id] = «uint(data[id] + 1u > data[id])|1u»;",
    "a NaN": "data[id] = uint(«!(x[id] < 2.0)|x[id] >= 2.0»);",
    "an infinity": "data[id] = «uint(isinf(x[id]))|0u»;",
    "a count": "if (id «<|<=» count) data[id] += 1u;",
    "a mode": "data[id] = mode == 4711u && width > 3u ? «5u|6u» : id;",
    "nested conditions": "data[id] = 0u; if (count == 100u) if (mode == 200u) if (limit > 50.0) data[id] = «1u|2u»;",
    "a computed bound": "data[id] = 0u; if (width * 4u + 3u > 5000u) data[id] = «1u|2u»;",
    "a flag": "data[id] = 0u; if ((mode & 0x40000u) != 0u) data[id] = «1u|2u»;",
    "another workgroup": "data[id] = «gl_WorkGroupID.y|0u»;",
}


@pytest.mark.parametrize("case", BOUNDARIES)
def test_inputs_are_found_that_tell_them_apart(case):
    assert "buffer 0.0" in mismatch(BOUNDARIES[case], FLOATS + PUSH, size=32)


def test_verified_takes_several_runs():
    spirv = shader("data[id] += 1u;")
    assert verification(spirv, spirv).runs >= REQUIRED_RUNS > 1


SUM = """uint me = gl_LocalInvocationIndex; part[me] = data[id]; barrier();
    for (uint step = THREADS / 2u; step > 0u; step >>= 1) { if (me < step) part[me] «+|^»= part[me + step]; barrier(); }
    data[id] = part[0];"""


@pytest.mark.parametrize(
    "threads", ["layout(constant_id = 0) const uint THREADS = 64;", "const uint THREADS = gl_WorkGroupSize.x;"]
)
def test_a_workgroup_whose_default_size_is_one_gets_a_real_size(threads):
    assert "constants 0=0x40" in mismatch(
        SUM, f"layout(local_size_x_id = 0) in; {threads} shared uint part[THREADS];", size=1
    )


UNFIT_DEFAULTS = {
    "a table that is too short, behind a count": (
        "layout(constant_id = 0) const uint ROOM = 4; shared uint part[ROOM];",
        "if (count < 20u) return; part[gl_LocalInvocationIndex] = data[id]; barrier(); data[id] = part[«0|1»];",
    ),
    "a step of zero": (
        "layout(constant_id = 0) const uint ROW = 16; shared uint unused[ROW];",
        "for (uint i = 0u; i < ROW; i += 8u / ROW) data[id] «+|^»= i + count; unused[id % ROW] = 0u;",
    ),
    "placeholders": (
        "layout(constant_id = 0) const uint A = 1; layout(constant_id = 1) const uint B = 1; uint a[A], b[B];",
        "uint at = 9u; a[at] = data[id]; b[at] = id; data[id] = a[at] «+|^» b[at];",
    ),
}


@pytest.mark.parametrize("case", UNFIT_DEFAULTS)
def test_constants_that_alone_spoil_every_run_are_changed(case):
    declarations, body = UNFIT_DEFAULTS[case]
    assert "with specialization constants 0=" in mismatch(body, declarations + PUSH)


@pytest.mark.parametrize("key", ["7", "LENGTH"])
def test_the_pipelines_constants_stand_in_for_the_defaults(key):
    declarations = "layout(constant_id = 7) const int LENGTH = 2; uint table[LENGTH];"
    pair = versions("table[1] = data[id]; data[id] = table[1] + «table.length() / 9|0»;", declarations)
    assert verification(*pair).verdict == "verified"
    assert "7=0x9" in verification(*pair, pipeline_constants={key: 9}).reason


@pytest.mark.parametrize(
    ("value", "given"),
    [
        ("data[id]", {"buffers": {(0, 0): struct.pack("<64I", *[31337] * 64), (5, 5): b"unused"}}),
        ("mode", {"push_constants": struct.pack("<4I", 0, 31337, 0, 0)}),
    ],
)
def test_given_inputs_show_what_made_up_ones_do_not(value, given):
    hashed = f"({value} * 2654435761u >> 3 ^ {value} * {value})"
    secret = (31337 * 2654435761 % 2**32 >> 3) ^ 31337**2
    right, wrong = versions(f"data[id] = uint({hashed} «==|>» {secret}u) * uint({hashed} <= {secret}u);", PUSH)
    assert verification(right, wrong).verdict == "verified"
    assert verification(right, wrong, **given).verdict == "mismatch"
    assert wavec.compile(right, verify=True, **given).entry_points[0].verdict == "verified"


@pytest.mark.parametrize("loop", ["for (uint i = 0u; i < 100000000u; i++)", "for (uint i = 0u; i != 1u; i += 2u)"])
def test_a_loop_that_no_input_ends_is_given_up(loop):
    spirv = shader(f"uint sum = 0u; {loop} sum += data[i & 3u]; data[4u + id] = sum;", size=1)
    result = verification(spirv, spirv)
    assert result.verdict == "inconclusive" and "did not finish" in result.reason
    (study,) = Original(spirv, 1, Conditions()).studies(32)
    assert study.work < MODULE_BUDGET / 3


def test_an_inconclusive_verdict_names_the_instruction_and_its_line(tmp_path):
    source = tmp_path / "unset.comp"
    source.write_text("""#version 460
        layout(binding = 0) buffer Data { uint data[]; };
        void main() {
            uint unset;
            if (unset > 1u)
                data[0] = 1u;
        }""")
    placed, bare = (verification(spirv, spirv) for spirv in (tools.glslang(source, "-g"), tools.glslang(source)))
    assert placed.verdict == bare.verdict == "inconclusive"
    assert "a branch on an undefined value, in OpBranchConditional at " in placed.reason
    assert "unset.comp:5, since nothing was stored to OpVariable" in placed.reason
    assert "OpBranchConditional at word " in bare.reason


def test_an_output_that_lacks_the_entry_point_is_a_mismatch():
    spirv = shader("data[id] = 1u;")
    renamed = wavec.assemble(wavec.disassemble(spirv).replace('%main "main" %', '%main "other" %'))
    result = verification(spirv, renamed)
    assert (result.verdict, result.reason) == ("mismatch", "the output lacks this entry point")


TILES = """uint me = gl_LocalInvocationIndex, sum = 0u;
    for (uint start = 0u; start < min(count, width); start += 3000u) {
        tile[me] = data[start + me + 64u]; barrier(); sum += tile[me ^ 63u]; «barrier();|»
    }
    result[id] = sum;"""
RESULT = "layout(binding = 2) buffer Result { uint result[]; };"


def test_a_loop_is_steered_into_a_second_trip():
    assert "races" in mismatch(TILES, f"{PUSH}{RESULT} shared uint tile[64];", size=64)


def test_a_group_is_filled_where_its_tile_would_have_holes():
    body = """uint me = gl_LocalInvocationIndex; if (me >= count) return;
        tile[me] = data[me]; barrier();
        uint sum = 0u; for (uint i = 0u; i < 700u; i += 233u) sum «+|^»= tile[i];
        result[2u * me] = me; result[2u * me + 1u] = sum;"""
    assert "buffer 0.2" in mismatch(body, f"{PUSH}{RESULT} shared uint tile[700];", size=700)


def test_arrays_that_share_a_buffer_are_moved_apart():
    spirv = shader("data[count + 5000u * id] = data[width + 5000u * (id + 1u)] + 1u;", PUSH, size=8)
    (study,) = Original(spirv, 1, Conditions()).studies(32)
    assert sum(not trial.doubt for trial in study.trials) >= REQUIRED_RUNS


def test_rounding_excuses_no_large_change_to_a_float_that_is_stored_as_bits():
    assert "buffer 0.0" in mismatch("data[id] = floatBitsToUint(x[id] * 1.7 «+|-» 0.3);", FLOATS)
