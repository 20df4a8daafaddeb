"""What glslang writes must be accepted, with each kind of debug information."""

import pytest

import wavec
from support import tools

SHADER = """#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const int N = 3;
layout(constant_id = 2) const bool B = true;
layout(constant_id = 3) const float F = 2.0;
const uint M = uint(N) * 2u + uint(B);
const ivec3 V = ivec3(N, 1, 2);
const ivec2 W = B ? V.zx : V.xy;
const uvec2 U = uvec2(bvec2(W)) + gl_WorkGroupSize.xy;
const double D = double(F);
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; int kind; };
layout(binding = 0) buffer Data { Node head; f16vec4 halves; uint8_t small; int16_t shorts[4]; float results[]; };
layout(binding = 1) uniform sampler2D textures[];
struct Pose { mat3 turn; vec2 places[2]; };
shared float tile[M][W.x + 9];

float look(inout Pose pose, float weights[2], sampler2D image) { // A comment with é.
    if (weights[0] > 1.0) return 1.0; else return textureLod(image, pose.places[1], 0.0).x;
}

void main() {
    Pose pose;
    float weights[2];
    int i = 0;
    for (Node node = head; i < N; node = node.next) {
        switch (node.kind) {
            case 0: i++;
            default: i += 2;
            case 3: case 4: if (i > 3) continue; break; i--;
            case 7: return;
        }
    }
    do { if (i == 2) break; else continue; i = 4; } while (i++ < 3 && results[i] > 0.0 || B);
    while (true) { for (;;) { break; } if (i > 0) return; else break; }
    results[0] = look(pose, weights, textures[nonuniformEXT(i)]) + vec4(halves).x + float(halves.y);
    results[1] = float(uint(small)) + tile[0][0] + float(U.x) + float(D);
    shorts[1] = int16_t(i);
    halves.x = halves.y;
    debugPrintfEXT("%d", i);
    for (;;) { i++; }
}
"""


@pytest.mark.parametrize("flags", ["", "-g", "-gV", "-gVS"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_glslang_output_is_accepted(flags, newline):
    spirv = tools.glslang(SHADER.replace("\n", newline), *flags.split(), env="vulkan1.2")
    assert wavec.validate(spirv, env="vulkan1.2") == []
