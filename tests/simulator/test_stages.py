"""Vertex and fragment programs."""

import numpy as np
import pytest

import wavec
from support.simulation import outputs, shader, words
from wavec.simulator.engine import isa

U = None
FRAGMENT = "layout(location = 0) in float v; layout(location = 0) out vec4 colour;"
SQUARES = {"input 0": (np.arange(8, dtype=np.float32) ** 2).tobytes()}


def colours(run, body, **inputs):
    outcome = run(shader(body, FRAGMENT, "frag"), invocations=8, varyings=SQUARES, **inputs)
    assert not outcome.faults
    return outcome, outputs(outcome)


def test_a_vertex_shader_transforms_its_inputs(run):
    declarations = """
        layout(location = 0) in vec2 corner;
        layout(location = 0) out ivec2 tag;
        layout(binding = 1) uniform Camera { mat4 view; };"""
    body = "gl_Position = view * vec4(corner, 0, 1); tag.x = gl_VertexIndex + gl_InstanceIndex;"
    corners = np.arange(10, dtype=np.float32).reshape(5, 2)
    view = np.arange(16, dtype=np.float32).reshape(4, 4)
    varyings = {"input 0": corners.tobytes(), "input InstanceIndex": np.full(5, 100, np.int32).tobytes()}
    outcome = run(
        shader(body, declarations, "vert"), invocations=5, varyings=varyings, buffers={(0, 1): [view.tobytes()]}
    )
    assert outputs(outcome, dtype="<u4") == [[100 + index, U] for index in range(5)]
    per_vertex = outputs(outcome, "output block of Position")
    assert [row[:5] for row in per_vertex] == [[*row, U] for row in corners @ view[:2] + view[3]]


def test_quads_tile_the_screen(run):
    _, found = colours(run, "colour = gl_FragCoord;", screen=(1, 0, 0))
    assert found == [[x + 0.5, y + 0.5, 0.5, 1] for y in range(4) for x in range(2)]


@pytest.mark.parametrize("wave_size", [1, 2, 4, 8, 64])
def test_derivatives(run, wave_size):
    _, found = colours(
        run, "colour = vec4(dFdxFine(v), dFdyFine(v), dFdxCoarse(v), dFdyCoarse(v));", wave_size=wave_size
    )
    assert found[:4] == [[1, 4, 1, 4], [1, 8, 1, 4], [5, 4, 1, 4], [5, 8, 1, 4]]
    assert found[4:] == [[9, 20, 9, 20], [9, 24, 9, 20], [13, 20, 9, 20], [13, 24, 9, 20]]


@pytest.mark.parametrize(
    ("statement", "first_quad"), [("discard", [U, U, U, U]), ("return", [U, U, U, U]), ("demote", [1, 1, 5, 5])]
)
def test_only_demotion_keeps_derivatives(run, statement, first_quad):
    leave = "terminateInvocation" if statement == "discard" else statement
    declarations = f"#extension GL_EXT_terminate_invocation : enable\n{FRAGMENT}"
    spirv = shader(f"if (v == 1.0) {leave}; colour.x = dFdxFine(v); data[int(sqrt(v))] = 1u;", declarations, "frag")
    outcome = run(spirv, invocations=8, varyings=SQUARES, wave_size=8)
    assert [row[0] for row in outputs(outcome)] == [*first_quad, 9, 9, 13, 13]
    assert words(outcome) == [1, 0, 1, 1, 1, 1, 1, 1]
    assert [at for at, fate in enumerate(outcome.fates) if not fate & isa.KEPT] == (
        [] if statement == "return" else [1]
    )


def test_helpers_feed_derivatives_and_have_no_effects(run):
    body = "atomicAdd(data[0], 1u); colour = vec4(dFdx(v), dFdx(float(gl_HelperInvocation)), helperInvocationEXT(), 0);"
    outcome, found = colours(run, body, covered=bytes([0, 0, 0, 0, 1, 0, 0, 0]))
    assert found[:5] == [[U] * 4] * 4 + [[9, 1, 0, 0]]
    assert list(outcome.fates) == [0, 0, 0, 0, isa.KEPT, 0, 0, 0]
    assert words(outcome)[0] == 1


def test_compute_derivatives_use_square_quads(run):
    declarations = """#extension GL_NV_compute_shader_derivatives : enable
        layout(local_size_y = 2) in; layout(derivative_group_quadsNV) in;"""
    body = "float v = float(data[gl_LocalInvocationIndex]); data[gl_LocalInvocationIndex] = uint(dFdyFine(v));"
    assert words(run(shader(body, declarations, size=4), [0, 0, 0, 0, 1, 2, 3, 4])) == [1, 2, 3, 4] * 2


def test_a_vertex_shader_reads_built_ins_from_a_block(run):
    text = """OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "main" %in %out
        OpDecorate %Block Block OpMemberDecorate %Block 0 BuiltIn VertexIndex
        OpMemberDecorate %Block 1 BuiltIn InstanceIndex OpDecorate %out Location 0
        %void = OpTypeVoid %action = OpTypeFunction %void %int = OpTypeInt 32 1 %Block = OpTypeStruct %int %int
        %to_Block = OpTypePointer Input %Block %to_int = OpTypePointer Output %int
        %in = OpVariable %to_Block Input %out = OpVariable %to_int Output
        %main = OpFunction %void None %action %entry = OpLabel %both = OpLoad %Block %in
        %vertex = OpCompositeExtract %int %both 0 %instance = OpCompositeExtract %int %both 1
        %gap = OpISub %int %vertex %instance OpStore %out %gap OpReturn OpFunctionEnd"""
    varyings = {"input block of VertexIndex": np.int32([9, 2]).tobytes()}
    assert outputs(run(wavec.assemble(text), invocations=2, varyings=varyings), dtype="<i4") == [[7], [7]]
