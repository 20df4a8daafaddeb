"""`legalize-hlsl` on what DXC and glslang emit with their optimisers off."""

import subprocess
from array import array

import pytest

import wavec
from sources.front_ends import dxc_in
from support import lavapipe, tools
from support.checked import optimize_checked

ENV = "vulkan1.1"
BUFFERS = """
struct Pair { uint low; uint high; };
[[vk::binding(0)]] RWStructuredBuffer<Pair> first;
[[vk::binding(1)]] RWStructuredBuffer<Pair> second;
"""
ALIASES = """
struct Both { RWStructuredBuffer<Pair> one; RWStructuredBuffer<Pair> two; };
static RWStructuredBuffer<Pair> alias = second;
groupshared uint tile[4];
RWStructuredBuffer<Pair> pick(Both both, uint which) { if (which == 0) return both.one; return both.two; }
void swap(inout Pair pair) { Pair old = pair; pair.low = old.high; pair.high = old.low; }
void bump(inout uint word) { word += 100; }
[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
    Both both;
    both.one = first;
    both.two = alias;
    [unroll] for (uint k = 0; k < 2; k++) {
        RWStructuredBuffer<Pair> chosen = pick(both, k);
        if (chosen[i].low == 2) continue;
        chosen[i].low += 10 * (k + 1);
    }
    swap(first[i]);
    tile[i] = i;
    bump(tile[i]);
    alias[i].high = tile[i];
}"""
CHOICE = """
[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
    RWStructuredBuffer<Pair> chosen = first;
    if (i > 1) chosen = second;
    chosen[i].low = 1;
}"""
TEXTURES = """
[[vk::binding(0)]] Texture2D albedo[2][3];
[[vk::binding(1)]] SamplerState smooth;
[[vk::binding(2)]] Texture2D unused;
struct Material { Texture2D map; SamplerState state; };
float4 tap(Material material, float2 uv, int2 by) { return material.map.Sample(material.state, uv, by); }
float4 main(float2 uv : UV) : SV_Target {
    Material material;
    material.map = albedo[1][2];
    material.state = smooth;
    float4 sum = 0;
    [unroll] for (int k = 0; k < 2; k++) sum += tap(material, uv, int2(k, 1));
    return sum;
}"""
INTERPOLATED = "float4 main(float4 tint : TINT) : SV_Target { return EvaluateAttributeAtSample(tint, 2); }"


@pytest.fixture
def dxc(tmp_path):
    def compile_raw(text, profile, *flags):
        (tmp_path / "a.hlsl").write_text(text)
        command = [dxc_in(tmp_path / "bin"), "a.hlsl", "-T", profile, "-spirv", "-fcgl", "-Vd", *flags, "-Fo", "a.spv"]
        subprocess.run([*command, f"-fspv-target-env={ENV}"], cwd=tmp_path, check=True, capture_output=True)
        return (tmp_path / "a.spv").read_bytes()

    return compile_raw


def glslang(text):
    return tools.glslang(text, "-D", "-Od", "-e", "main", stage="frag", env=ENV)


def legalized(raw, passes=("legalize-hlsl",)):
    assert tools.validate(raw, ENV) and wavec.validate(raw, env=ENV), "the input was legal already"
    output = optimize_checked(raw, ENV, passes)
    tools.assert_valid(output, ENV)
    return output


@pytest.mark.parametrize("flags", [(), ("-Zi",)])
def test_buffers_in_variables_structs_and_parameters(dxc, flags):
    raw = dxc(BUFFERS + ALIASES, "cs_6_0", *flags)
    start = array("I", range(8)).tobytes()
    for passes in (["legalize-hlsl"], ["O", "legalize-hlsl"]):
        buffers = lavapipe.run(legalized(raw, passes), {(0, 0): start, (0, 1): start})
        assert array("I", buffers[0, 0]).tolist() == [1, 10, 3, 2, 5, 14, 7, 16]
        assert array("I", buffers[0, 1]).tolist() == [20, 100, 2, 101, 24, 102, 26, 103]


@pytest.mark.parametrize("front_end", ["dxc", "glslang"])
def test_textures_and_offsets(dxc, front_end):
    text = wavec.disassemble(legalized(dxc(TEXTURES, "ps_6_0") if front_end == "dxc" else glslang(TEXTURES)))
    assert text.count(" ConstOffset ") == 2 and "%albedo %uint_5\n" in text
    assert "%unused = " in text


def test_an_input_that_is_interpolated_by_value():
    assert "InterpolateAtSample %tint" in wavec.disassemble(legalized(glslang(INTERPOLATED)))


def test_a_choice_at_run_time_is_reported(dxc):
    raw = dxc(BUFFERS + CHOICE, "cs_6_0")
    with pytest.raises(wavec.InvalidModuleError, match=r"after legalize-hlsl: .*pointer"):
        wavec.optimize(raw, env=ENV, passes=["legalize-hlsl", "O"])
    with pytest.raises(wavec.InvalidModuleError, match="holds-pointer"):
        wavec.optimize(raw, env=ENV)


def test_a_compile_measures_the_output_and_never_blames_the_input(dxc):
    result = wavec.compile(dxc(BUFFERS + ALIASES, "cs_6_0"), env=ENV, passes=["legalize-hlsl"], verify=True, lint=True)
    assert result.entry_points[0].stats and result.entry_points[0].verdict != "mismatch"
