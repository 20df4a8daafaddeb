"""Verification catches faults that are planted in passes, and in the back end, and names the culprit."""

import functools

import pytest

import wavec
from support import tools
from verify import planted_faults
from wavec.backend import program as wave
from wavec.backend.allocate import allocate
from wavec.spirv import op
from wavec.verifier import subjects

COMPUTE = """#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(constant_id = 3) const uint SCALE = 5u;
layout(binding = 0) readonly buffer In { uint values[]; };
layout(binding = 1) buffer Out { uint results[]; };
layout(binding = 2) buffer Counts { uint counts[]; };
layout(binding = 3, r32ui) uniform writeonly uimage2D picture;
layout(push_constant) uniform Push { uint rounds; };
shared uint tile[64];
uint bias = 3u;

uint gap(uint a, uint b) {
    if (a < b) return b - a + bias;
    return 2u * (a - b);
}

void main() {
    uint id = gl_GlobalInvocationID.x, x = values[id], total = subgroupAdd(x);
    uint table[3] = uint[](x, x + 7u, id);
    table[x % 3u] += 1u;
    for (uint i = 0u; i < rounds; ++i) total += gap(x, i) * SCALE;
    int centred = int(x) - 4;
    if (centred < 0) total += subgroupAdd(x) + uint(centred >> 1);
    if (x > 5u) total = id;
    switch (x & 3u) {
    case 0u: total ^= table[2]; break;
    case 1u: total += table[id % 3u]; break;
    default: atomicAdd(counts[x], 1u);
    }
    tile[gl_LocalInvocationIndex] = total;
    barrier();
    imageStore(picture, ivec2(id, 0), uvec4(tile[63u - gl_LocalInvocationIndex]));
    results[2u * id] = total;
    uint before = results[2u * id];
    results[2u * id + (x & 1u)] = x;
    results[2u * id] += before;
}
"""
FRAGMENT = """#version 460
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2D glow;
layout(binding = 2) uniform Scene { mat4 tint; };
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 colour;
void main() {
    vec4 sum = texture(albedo, uv.xy);
    sum += texture(albedo, uv.zw) - texture(glow, uv.xy);
    float strength = 0.25;
    if (uv.x > 0.5) strength = uv.y;
    if (sum.a < 0.3) discard;
    colour = tint * sum * strength;
}
"""


@functools.cache
def shaders():
    return [tools.glslang(COMPUTE), tools.glslang(FRAGMENT, stage="frag")]


def verifications():
    return [wavec.compile(spirv, verify=True).entry_points[0].verification for spirv in shaders()]


def test_without_a_fault_the_shaders_are_verified():
    assert [each.verdict for each in verifications()] == ["verified", "verified"]


@pytest.mark.parametrize("name", sorted(planted_faults.FAULTS))
def test_a_fault_is_caught_and_its_pass_named(name, monkeypatch):
    guilty = planted_faults.plant(monkeypatch, name)
    mismatches = [each for each in verifications() if each.verdict == "mismatch"]
    assert {each.guilty_pass for each in mismatches} == {guilty}
    assert all(f"the {guilty} pass" in each.reason for each in mismatches)


@pytest.mark.parametrize("passes", [[], None], ids=["no passes", "all passes"])
def test_a_fault_in_the_wave_program_is_put_down_to_the_back_end(passes, monkeypatch):
    # The sum makes an inexact rule fire, so that the exact compile is another program.
    source = tools.glslang(FRAGMENT.replace("* strength", "* (strength + 0.1 + 0.7)"), stage="frag")

    def allocate_badly(program):
        allocate(program)
        next(each for each in program.code if each.op == wave.ALU and each.number == op.FSub).number = op.FAdd

    monkeypatch.setattr(subjects, "allocate", allocate_badly)
    result = wavec.compile(source, passes=passes, verify=True).entry_points[0].verification
    assert (result.verdict, result.guilty_pass) == ("mismatch", "back-end")


def test_a_difference_that_the_order_of_atomics_could_explain_is_neither_mismatch_nor_verified(monkeypatch):
    planted_faults.plant(monkeypatch, "arithmetic_shift_becomes_logical")
    spirv = tools.glslang(COMPUTE.replace("int centred", "total += atomicAdd(counts[0], 1u); int centred"))
    result = wavec.compile(spirv, verify=True).entry_points[0].verification
    assert result.verdict == "inconclusive"
    assert "order of atomic" in result.reason
