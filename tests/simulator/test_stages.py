"""Vertex and fragment programs."""

import numpy as np
import pytest

from support.simulation import run, shader, values, words
from wavec.spirv.enums import BuiltIn

U = None
LOCATION_0 = (-1, 0, 0, 0)
FRAGMENT = "layout(location = 0) in float v; layout(location = 0) out vec4 colour;"
SQUARES = {LOCATION_0: np.arange(8, dtype=np.float32) ** 2}


def colours(body, **inputs):
    outcome = run(shader(body, FRAGMENT, "frag"), invocations=8, varyings=SQUARES, **inputs)
    assert not outcome.faults
    return outcome, values(outcome.outputs[LOCATION_0], "<f4")


def test_a_vertex_shader_transforms_its_inputs():
    declarations = """
        layout(location = 0) in vec2 corner;
        layout(location = 0) out ivec2 tag;
        layout(binding = 1) uniform Camera { mat4 view; };"""
    body = "gl_Position = view * vec4(corner, 0, 1); tag.x = gl_VertexIndex + gl_InstanceIndex;"
    corners = np.arange(10, dtype=np.float32).reshape(5, 2)
    view = np.arange(16, dtype=np.float32).reshape(4, 4)
    varyings = {LOCATION_0: corners, (BuiltIn.InstanceIndex, -1, 0, 0): np.full(5, 100, np.int32)}
    outcome = run(
        shader(body, declarations, "vert"), invocations=5, varyings=varyings, buffers={(0, 1): [view.tobytes()]}
    )
    assert values(outcome.outputs.pop(LOCATION_0)) == [[100 + index, U] for index in range(5)]
    (per_vertex,) = outcome.outputs.values()
    assert [row[:5] for row in values(per_vertex, "<f4")] == [[*row, U] for row in corners @ view[:2] + view[3]]


def test_quads_tile_the_screen():
    _, found = colours("colour = gl_FragCoord;", quads_per_row=1)
    assert found == [[x + 0.5, y + 0.5, 0.5, 1] for y in range(4) for x in range(2)]


@pytest.mark.parametrize("wave_size", [1, 2, 4, 6, 64])
def test_derivatives(wave_size):
    _, found = colours("colour = vec4(dFdxFine(v), dFdyFine(v), dFdxCoarse(v), dFdyCoarse(v));", wave_size=wave_size)
    assert found[:4] == [[1, 4, 1, 4], [1, 8, 1, 4], [5, 4, 1, 4], [5, 8, 1, 4]]
    assert found[4:] == [[9, 20, 9, 20], [9, 24, 9, 20], [13, 20, 9, 20], [13, 24, 9, 20]]


@pytest.mark.parametrize(
    ("statement", "first_quad"), [("discard", [U, U, U, U]), ("return", [U, U, U, U]), ("demote", [1, U, 5, 5])]
)
def test_only_demotion_keeps_derivatives(statement, first_quad):
    leave = "terminateInvocation" if statement == "discard" else statement
    declarations = f"#extension GL_EXT_terminate_invocation : enable\n{FRAGMENT}"
    spirv = shader(f"if (v == 1.0) {leave}; colour.x = dFdxFine(v); data[int(sqrt(v))] = 1u;", declarations, "frag")
    outcome = run(spirv, invocations=8, varyings=SQUARES, wave_size=8)
    assert [row[0] for row in values(outcome.outputs[LOCATION_0], "<f4")] == [*first_quad, 9, 9, 13, 13]
    assert words(outcome) == [1, 0, 1, 1, 1, 1, 1, 1]
    assert np.flatnonzero(outcome.discarded).tolist() == ([] if statement == "return" else [1])


def test_helpers_feed_derivatives_and_have_no_effects():
    body = "atomicAdd(data[0], 1u); colour = vec4(dFdx(v), dFdx(float(gl_HelperInvocation)), helperInvocationEXT(), 0);"
    outcome, found = colours(body, covered=np.arange(8) == 4)
    assert found == [[U] * 4] * 4 + [[9, 1, 0, 0]] + [[U] * 4] * 3
    assert words(outcome)[0] == 1


def test_compute_derivatives_use_square_quads():
    declarations = """#extension GL_NV_compute_shader_derivatives : enable
        layout(local_size_y = 2) in; layout(derivative_group_quadsNV) in;"""
    body = "float v = float(data[gl_LocalInvocationIndex]); data[gl_LocalInvocationIndex] = uint(dFdyFine(v));"
    assert words(run(shader(body, declarations, size=4), [0, 0, 0, 0, 1, 2, 3, 4])) == [1, 2, 3, 4] * 2
