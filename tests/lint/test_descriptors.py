"""A descriptor index must be dynamically uniform, or marked."""

import pytest

import wavec
from tests.lint.shaders import Together, build, cases

CODE = "divergent-descriptor-index"

FRAGMENTS = """
a flat input, since a draw has many primitives
color = texture(images[material], uv); // warning

a separate image
color = texture(sampler2D(textures[int(uv.x)], nearest), uv); // warning

through a function
vec4 look(sampler2D chosen) {
    return texture(chosen, uv); // warning
}
void main() { color = look(images[1]) + look(images[material]); }

after a loop that lanes leave at different times
int i = 0;
while (i < uv.x) i++;
color = textureLod(images[i], uv, 0); // warning

uniform only in a subgroup
color = textureLod(images[subgroupBroadcastFirst(material)], uv, 0); // note

silent when marked
color = texture(images[nonuniformEXT(material)], uv);
color += texture(nonuniformEXT(sampler2D(textures[material], nearest)), uv);

marked, but not on the sampled image, where Vulkan wants it
color = texture(sampler2D(textures[nonuniformEXT(material)], nearest), uv); // note

silent when uniform
for (int i = 0; i < count; i++) color += texture(images[i], uv) + texture(images[count & 7], uv);

silent when uniform among the lanes that are left
for (int i = 0; i < uv.x; i++) if (uv.y > 0) color += textureLod(images[i], uv, 0);
"""

DISPATCHES = """
buffers
result[ID] = many[ID & 3].words[0]; // warning
many[source[ID]].words[0] = 1; // warning
atomicAdd(many[LOCAL].words[0], 1); // warning

storage images
imageAtomicAdd(counters[LOCAL], ivec2(0), 1); // warning
imageStore(counters[LOCAL], ivec2(0), uvec4(1)); // warning

silent when marked
many[nonuniformEXT(ID & 3)].words[ID] += 1;
imageAtomicAdd(counters[nonuniformEXT(LOCAL)], ivec2(0), 1);

silent when only the place in the buffer diverges
many[gl_WorkGroupID.x].words[ID] = many[result[0]].words[source[ID]];
"""
IN_A_DRAW = Together(CODE, "frag", cases(FRAGMENTS))
IN_A_DISPATCH = Together(CODE, "comp", cases(DISPATCHES))


@pytest.mark.parametrize("name", IN_A_DRAW.names)
def test_fragments(name):
    assert bool(IN_A_DRAW.check(name)) != name.startswith("silent")


@pytest.mark.parametrize("name", IN_A_DISPATCH.names)
def test_dispatches(name):
    assert bool(IN_A_DISPATCH.check(name)) != name.startswith("silent")


def test_subgroups_of_one_lane_do_not_excuse_an_index():
    spirv = build("comp", "result[ID] = many[gl_SubgroupID].words[0];")
    levels = [[f.level for f in wavec.lint(spirv, target=target) if f.code == CODE] for target in ("gfx9", "vec4")]
    assert levels == [["note"], ["warning"]]
