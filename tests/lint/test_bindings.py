"""What an entry point uses through one binding must be of one kind."""

import pytest

import wavec
from tests.lint.shaders import Together, cases, check

CODE = "binding-clash"

CASES = """
a uniform buffer and a texture
layout(set = 1, binding = 0) uniform Tint { vec4 tint; };
layout(set = 1, binding = 0) uniform texture2D albedo;
void main() { color = tint;
color *= texture(sampler2D(albedo, nearest), uv); } // warning

a uniform buffer and a storage buffer, through a call
layout(set = 1, binding = 1) uniform Small { vec4 small; };
layout(set = 1, binding = 1) readonly buffer Large { vec4 large[]; };
vec4 first() {
    return large[0]; // warning
}
void main() { color = small; color += first(); }

a sampled image and a storage image
layout(set = 1, binding = 2) uniform sampler2D before;
layout(set = 1, binding = 2, rgba8) uniform image2D after;
void main() { vec4 texel = texture(before, uv);
imageStore(after, ivec2(0), texel); } // warning

an image and a texel buffer
layout(set = 1, binding = 3) uniform sampler2D picture;
layout(set = 1, binding = 3) uniform samplerBuffer texels;
void main() { color = texture(picture, uv);
color += texelFetch(texels, 0); } // warning

silent for an image, its sampler and the two combined
layout(set = 1, binding = 4) uniform texture2D part;
layout(set = 1, binding = 4) uniform sampler other_part;
layout(set = 1, binding = 4) uniform sampler2D both;
void main() { color = texture(sampler2D(part, other_part), uv) + texture(both, uv); }

silent for two views of a buffer
layout(set = 1, binding = 5) readonly buffer Floats { float floats[]; };
layout(set = 1, binding = 5) readonly buffer Vectors { vec4 vectors[]; };
void main() { color = vectors[1] * floats[0]; }

silent when one is not used
layout(set = 1, binding = 6) uniform Used { vec4 used; };
layout(set = 1, binding = 6) uniform sampler2D unused;
void main() { color = used; }

silent in different sets
layout(set = 1, binding = 7) uniform Here { vec4 here; };
layout(set = 2, binding = 7) uniform sampler2D there;
void main() { color = here * texture(there, uv); }

silent for a heap of mutable descriptors
layout(set = 1, binding = 8) uniform texture2D heap_textures[];
layout(set = 1, binding = 8) readonly buffer Heap { vec4 value; } heap_buffers[];
void main() { color = heap_buffers[count].value * texture(sampler2D(heap_textures[count + 1], nearest), uv); }
"""
TOGETHER = Together(CODE, "frag", cases(CASES))

TWO_ENTRY_POINTS = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %one "one"
OpEntryPoint GLCompute %two "two"
OpExecutionMode %one LocalSize 1 1 1
OpExecutionMode %two LocalSize 1 1 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
OpDecorate %sampler DescriptorSet 0
OpDecorate %sampler Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%block = OpTypeStruct %float
%sampler_type = OpTypeSampler
%to_block = OpTypePointer Uniform %block
%to_sampler = OpTypePointer UniformConstant %sampler_type
%buffer = OpVariable %to_block Uniform
%sampler = OpVariable %to_sampler UniformConstant
%one = OpFunction %void None %signature
%1 = OpLabel
%2 = OpLoad %block %buffer
OpReturn
OpFunctionEnd
%two = OpFunction %void None %signature
%3 = OpLabel
%4 = OpLoad %sampler_type %sampler
; more
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize("name", TOGETHER.names)
def test_cases(name):
    assert bool(TOGETHER.check(name)) != name.startswith("silent")


def test_the_finding_names_both_and_their_place():
    (finding,) = check(CODE, "frag", cases(CASES)["a uniform buffer and a texture"])
    assert finding.message == "albedo is a sampled image and Tint is a uniform buffer, but both have binding 0 of set 1"
    assert finding.causes[0].source_line == finding.source_line - 1


@pytest.mark.parametrize(("more", "count"), [("", 0), ("%5 = OpLoad %block %buffer", 1)])
def test_each_entry_point_has_its_own_bindings(more, count):
    spirv = wavec.assemble(TWO_ENTRY_POINTS.replace("; more", more), env="vulkan1.0")
    assert [finding.code for finding in wavec.lint(spirv)] == [CODE] * count
