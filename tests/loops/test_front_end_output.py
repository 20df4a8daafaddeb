"""Each loop pass, alone, on what glslang emits; with debug information it makes the same code."""

import pytest

import wavec
from support import tools
from support.counting import count_instructions

SHADER = """#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_control_flow_attributes2 : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data {{ uint data[]; }};
layout(binding = 1) buffer Other {{ uint other[]; }};
layout(binding = 2) restrict buffer Apart {{ uint apart[]; }};
layout(binding = 3) uniform Sizes {{ uint n; }};
#define ROW (gl_GlobalInvocationID.x * 8u)
#define EACH for (uint i = 0u; i < min(n, 8u); i++)
#define EACH_OF_N for (uint i = 0u; i < n; i++)
uint twice(uint x) {{ return 2u * x; }}
void main() {{ {} }}
"""
HINTED_ONE = "[[unroll]] for (uint k = 0u; k < 1u; k++)"
HINTED_PAIR = "[[unroll]] for (uint k = 0u; k < 2u; k++)"
HINTED_FOUR = "[[unroll]] for (uint i = 0u; i < 4u; i++)"
CASES = [
    ("loop-fusion", "EACH data[ROW + i] = i; EACH data[ROW + i] *= 3u; EACH data[ROW + i] ^= n;", 1, "fused"),
    ("loop-fusion", "EACH data[ROW + i] = i; EACH apart[ROW + i] = data[ROW + i];", 1, "fused"),
    ("loop-fusion", "EACH data[ROW + i] = i; EACH other[ROW + i] = data[ROW + i];", 2, "restrict"),
    ("loop-fusion", "EACH data[ROW + i] = i; EACH apart[ROW + i] = data[ROW + 7u - i];", 2, "before the first"),
    ("loop-fusion", "EACH data[ROW + i] = i; EACH apart[ROW + i] = twice(i);", 2, "OpFunctionCall"),
    ("loop-fusion", "EACH data[ROW + i] = i; EACH { if (i == n) continue; apart[ROW + i] = i; }", 2, "continue"),
    ("loop-fusion=2", "EACH data[ROW + i] = i; EACH apart[ROW + i] = i;", 2, "not under 2"),
    ("loop-fission=2", "EACH { data[ROW + i] += i; apart[ROW + i] = data[ROW + i]; }", 2, "split into 2"),
    (
        "loop-fission=2",
        "for (uint k = 0u; k < 2u; k++) EACH { data[ROW + i] += k; apart[ROW + i] += i; }",
        None,
        "split",
    ),
    ("loop-fission=2", "EACH { data[ROW + i] += i; barrier(); apart[ROW + i] = i; }", 1, "OpControlBarrier"),
    ("loop-peel", "EACH if (i > 0u) data[ROW + i] += data[ROW + i - 1u];", 1, "peeled the first trip"),
    ("loop-peel", "EACH if (i + 1u < min(n, 8u)) data[ROW + i] = i;", 1, "peeled the last trip"),
    ("loop-unroll", "EACH data[ROW + i] = twice(i);", 0, "up to 8 trips"),
    ("loop-unroll", "for (uint k = 0u; k < 4u; k++) for (uint i = k; i < 4u; i++) data[ROW + i] += k;", 0, "all 4"),
    ("loop-unroll=3", "EACH data[ROW + i] += i;", 1, "by 3"),
    ("licm", "EACH data[ROW + i] += n * n;", 1, "moved"),
    ("O", "for (uint i = 0u; i < 8u; i++) data[ROW + i] += data[ROW] * i;", 1, "would grow"),
    ("O", "[[unroll]] for (uint i = 0u; i < 8u; i++) data[ROW + i] += data[ROW] * i;", 0, "all 8"),
    ("O", f"{HINTED_PAIR} {HINTED_PAIR.replace('k', 'i')} data[ROW + i] += data[ROW] * k;", 0, "all 2"),
    ("O", f"{HINTED_PAIR} EACH data[ROW + i] += data[ROW] * k;", 2, "left to the driver"),
    ("O", f"{HINTED_FOUR} {{ if (i >= n) continue; data[ROW + i] += data[ROW] * i; }}", 1, "break or a continue"),
    ("O", f"{HINTED_FOUR} {{ if (i == 2u) continue; data[ROW + i] += data[ROW] * i; }}", 0, "all 4"),
    ("O", f"{HINTED_FOUR} {{ if (n > i) data[ROW + i] += data[ROW]; barrier(); }}", 1, "a barrier and a branch"),
    (
        "O",
        f"uint a[4] = {{1, 2, 3, 4}}; {HINTED_FOUR} {{ if (i >= n) continue; a[i] = n; }} data[ROW] = a[2];",
        0,
        "all 4",
    ),
    ("O", f"{HINTED_PAIR} {{ if (n > k) data[ROW + k] = n; barrier(); }}", 0, "all 2"),
    (
        "O",
        f"uint a[4] = {{1, 2, 3, 4}}; {HINTED_FOUR} {{ if (i >= n) break; a[i] = data[i] * n; }} data[ROW] = a[2];",
        1,
        "break or a continue",
    ),
    ("O", f"[[unroll]] EACH_OF_N {HINTED_PAIR} if (i + k < n) data[ROW + k] += i;", 2, "in a hinted loop that stays"),
    ("O", f"[[unroll]] EACH_OF_N {HINTED_ONE} if (i + k < n) data[ROW + k] += i;", 2, "in a hinted loop that stays"),
    ("O", f"[[unroll]] EACH_OF_N {HINTED_PAIR} data[ROW + k] += i;", 1, "all 2"),
    ("O", f"{HINTED_ONE} if (k < n) data[ROW + k] = n;", 0, "all 1"),
    ("O", "EACH data[ROW + i] = i; EACH apart[ROW + i] = data[ROW + i];", 2, "short enough for a driver"),
    ("O", "EACH_OF_N data[ROW] += i; EACH_OF_N apart[ROW] += i;", 1, "fused"),
    ("O", "[[partial_count(2)]] EACH data[ROW + i] += i;", 1, "by 2"),
    ("O", "uint sum = 0u; for (uint i = 0u; i < 20u; i++) sum += i * i; data[ROW] = sum;", 0, "all 20"),
    ("O", "do { if (n == 2u) break; data[ROW] = n; } while (false);", 0, "up to 1 trip"),
]


@pytest.mark.parametrize(("name", "body", "loops", "remark"), CASES, ids=[f"{case[0]} {case[1]}" for case in CASES])
def test_change_and_remark(name, body, loops, remark):
    plain, debug = (tools.glslang(SHADER.format(body), *flags, env="vulkan1.2") for flags in ([], ["-gVS"]))
    result = wavec.compile(plain, passes=[name], verify=True, remarks=True)
    assert result.entry_points[0].verdict == "verified"
    assert loops is None or wavec.disassemble(result.spirv).count("OpLoopMerge") == loops
    assert any(remark in each.message for each in result.remarks), result.remarks
    with_debug = wavec.compile(debug, passes=[name], remarks=True)
    for output in (result.spirv, with_debug.spirv):
        tools.assert_valid(output, "vulkan1.2")
    assert count_instructions(with_debug.spirv) == count_instructions(result.spirv)
    assert all(each.source_line == 14 for each in with_debug.remarks if remark in each.message)


@pytest.mark.parametrize(("limit", "loops"), [("n", 2), ("LIMIT", 4)])
def test_a_target_copies_an_inner_loop_only_if_a_driver_can_count_its_trips(limit, loops):
    body = f"{HINTED_FOUR} for (uint k = 0u; k < {limit}; k++) data[ROW + i] += other[k];"
    source = SHADER.format(body).replace("void main", "layout(constant_id = 0) const uint LIMIT = 2u; void main")
    output = wavec.optimize(tools.glslang(source, env="vulkan1.2"), target="gfx10-wave64")
    assert wavec.disassemble(output).count("OpLoopMerge") == loops


@pytest.mark.parametrize(
    "spelling", ["loop-unroll=", "loop-unroll=-1", "loop-peel=many", "loop-fusion=99999999999", "licm=2"]
)
def test_a_bad_option_is_refused(spelling):
    with pytest.raises(wavec.UsageError, match=spelling.partition("=")[0]):
        wavec.optimize(b"", passes=[spelling])


def test_growth_is_bounded():
    nest = "".join(f"for (uint i{k} = 0u; i{k} < 30u; i{k}++)" for k in range(5)) + "data[ROW] = data[ROW] * i0 + i4;"
    spirv = tools.glslang(SHADER.format(nest), env="vulkan1.2")
    for name in ("loop-unroll", "loop-unroll=1000000"):
        result = wavec.compile(spirv, passes=[name], remarks=True)
        assert count_instructions(result.spirv) < 25_000
        assert any("grown as much" in each.message for each in result.remarks)
