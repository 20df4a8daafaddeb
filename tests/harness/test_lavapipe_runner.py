"""The runner must really run: every comparison of buffers rests on it."""

import struct

import pytest

from support import lavapipe, tools

SHADER = """#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 2) in;
layout(constant_id = 3) const uint SCALE = 1;
layout(buffer_reference) buffer Far { uint value; };
layout(push_constant) uniform Push { uint offset; Far far; };
layout(set = 0, binding = 1) uniform Near { uint near; };
layout(set = 2, binding = 0) buffer Data { uint data[]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    data[id] = data[id] * SCALE + offset + near + far.value + gl_SubgroupSize;
}
"""
BUFFERS = {(0, 0): struct.pack("<I", 30000), (0, 1): struct.pack("<I", 2000), (2, 0): struct.pack("<5I", 1, 2, 3, 4, 5)}


def dispatch(spirv, groups=(2, 1, 1), **options):
    result = lavapipe.run(
        spirv,
        BUFFERS,
        groups=groups,
        push_constants=struct.pack("<I4x", 100),
        spec_constants={3: struct.pack("<I", 10)},
        uniform=[(0, 1)],
        addresses=[(0, 0)],
        **options,
    )
    return struct.unpack("<5I", result[2, 0])


@pytest.mark.parametrize("size", [4, 8])
def test_every_kind_of_input_reaches_the_shader(size):
    expected = (*(32100 + 10 * value + size for value in (1, 2, 3, 4)), 5)
    assert dispatch(tools.glslang(SHADER), subgroup_size=size) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [({"entry_point": "absent"}, "ended with status"), ({"timeout": 0, "groups": (65535, 65535, 1)}, "no answer")],
)
def test_a_dead_or_silent_driver_fails_one_call(options, message):
    spirv = tools.glslang(SHADER)
    with pytest.raises(lavapipe.DriverError, match=message):
        dispatch(spirv, **options)
    assert dispatch(spirv)[0] == 32118
