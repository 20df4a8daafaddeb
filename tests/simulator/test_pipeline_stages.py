"""Geometry, tessellation, task, mesh and ray shaders, with what they ask of the rest of the pipeline."""

import struct

import numpy as np
import pytest

from support.simulation import SIDES, executable, outputs, shader, values, words
from wavec.simulator.engine import isa
from wavec.simulator.inputs import Inputs
from wavec.simulator.interface import SHADER_RECORD
from wavec.spirv import op

U = None
SCENE = "layout(binding = 1) uniform accelerationStructureEXT scene;"
PAYLOAD = "layout(location = 0) rayPayloadInEXT vec2 payload;"


def floats(*numbers):
    return np.array(numbers, "<f4").tobytes()


def bits(*numbers):
    return np.array(numbers, "<f4").view("<u4").tolist()


def calls(outcome, invocation):
    """Each opcode, followed by its operands."""
    log = outcome.contents(outcome.code.interface.log(), invocation, bytes(256))
    return [word for word in values(log)[::2] if word is not None]


def emitted(outcome, name, invocation):
    """The first float of that output at each emit."""
    count = outcome.fates[invocation] >> isa.FATE_BITS
    contents = outcome.contents(outcome.code.interface.by_name[name], invocation, bytes(count << isa.VERTEX_SHIFT))
    return values(contents, "<f4")[:: 1 << isa.VERTEX_SHIFT - 2]


def test_a_geometry_shader_keeps_each_vertex_that_it_emits(run):
    declarations = """layout(triangles, invocations = 2) in; layout(points, max_vertices = 3) out;
        layout(location = 0) in float v[]; layout(location = 0) out float o;"""
    body = "for (int i = 0; i <= gl_InvocationID; i++) { o = v[i] + v[2]; EmitVertex(); } EndPrimitive(); EmitVertex();"
    outcome = run(shader(body, declarations, "geom"), invocations=2, varyings={"input 0": floats(1, 2, 30, 4, 5, 60)})
    assert [emitted(outcome, "output 0", invocation) for invocation in (0, 1)] == [[31, U], [64, 65, U]]
    assert calls(outcome, 1) == [op.EmitVertex, op.EmitVertex, op.EndPrimitive, op.EmitVertex]


@pytest.mark.parametrize("wave_size", [1, 4])
def test_the_invocations_of_a_patch_share_its_outputs(run, wave_size):
    declarations = """layout(vertices = 3) out; layout(location = 0) in float v[];
        layout(location = 0) out float o[]; layout(location = 1) patch out float sum;"""
    body = """o[gl_InvocationID] = 2.0 * v[2 - gl_InvocationID]; barrier();
        if (gl_InvocationID == 0) { sum = o[0] + o[1] + o[2]; gl_TessLevelOuter[1] = v[0]; }"""
    patches = floats(1, 2, 3, *[0] * 29, 10, 20, 30)
    outcome = run(shader(body, declarations, "tesc"), invocations=6, varyings={"input 0": patches}, wave_size=wave_size)
    assert outputs(outcome, owners=2) == [[6, 4, 2], [60, 40, 20]]
    assert outputs(outcome, "output 1", owners=2) == [[12], [120]]
    assert outputs(outcome, "output TessLevelOuter", owners=2) == [[U, 1, U, U], [U, 10, U, U]]


def test_an_evaluation_shader_blends_its_patch(run):
    declarations = "layout(triangles) in; layout(location = 0) in float v[]; layout(location = 0) out float o;"
    spirv = shader("o = dot(gl_TessCoord, vec3(v[0], v[1], v[2]));", declarations, "tese")
    varyings = {"input 0": floats(4, 8, 16, *[0] * 29) * 2, "input TessCoord": floats(1, 0, 0, 0.25, 0.25, 0.5)}
    assert outputs(run(spirv, invocations=2, varyings=varyings)) == [[4], [11]]


def test_a_task_shader_fills_its_payload_and_asks_for_meshes(run):
    body = "items[gl_LocalInvocationIndex] = data[id] + 1u; EmitMeshTasksEXT(data[gl_WorkGroupID.x], 2u, 1u);"
    spirv = shader(body, "taskPayloadSharedEXT uint items[4];", "task", size=3)
    outcome = run(spirv, [5, 6, 7, 8, 9, 10], groups=(2, 1, 1))
    assert outputs(outcome, "the task's payload", "<u4", owners=2) == [[6, 7, 8, U], [9, 10, 11, U]]
    assert calls(outcome, 3) == [op.EmitMeshTasksEXT, 6, 2, 1]


def test_a_mesh_shader_writes_vertices_and_primitives(run):
    declarations = """layout(triangles, max_vertices = 4, max_primitives = 2) out;
        taskPayloadSharedEXT float scale; layout(location = 0) out float o[];"""
    body = """uint me = gl_LocalInvocationIndex; SetMeshOutputsEXT(3u, 1u); o[me] = scale * float(me + 1u);
        if (me == 2u) gl_PrimitiveTriangleIndicesEXT[0] = uvec3(me, 0, 1);"""
    spirv = shader(body, declarations, "mesh", size=3)
    outcome = run(spirv, groups=(2, 1, 1), varyings={"the task's payload": floats(2, 5)}, wave_size=2)
    assert outputs(outcome, owners=2) == [[2, 4, 6, U], [5, 10, 15, U]]
    assert outputs(outcome, "output PrimitiveTriangleIndicesEXT", "<u4", owners=1) == [[2, 0, 1, U, U, U]]
    assert calls(outcome, 0) == [op.SetMeshOutputsEXT, 3, 1]


@pytest.mark.parametrize("side", SIDES)
def test_a_traced_ray_is_logged_and_its_payload_comes_back(side):
    declarations = f"{SCENE} layout(location = 0) rayPayloadEXT uint payload;"
    body = """payload = gl_LaunchIDEXT.x + 40u;
        traceRayEXT(scene, 4u, 255u, 1u, 2u, 3u, vec3(1, 2, 3), 0.5, vec3(4, 5, 6), 9.0, 0);
        data[gl_LaunchIDEXT.x] = payload;"""
    runnable = executable(shader(body, declarations, "rgen"), side)
    replies = runnable.code.interface.replies().address
    settings = {replies | invocation << isa.ELEMENT_SHIFT: (4, 70 + invocation) for invocation in range(2)}
    outcome = runnable.run(Inputs(invocations=2, buffers={(0, 0): [bytes(8)]}, settings=settings))
    assert calls(outcome, 1) == [op.TraceRayKHR, 4, 255, 1, 2, 3, *bits(1, 2, 3, 0.5, 4, 5, 6, 9), 41]
    assert words(outcome) == [70, 71]


def test_an_intersection_shader_reports_each_hit_with_its_attributes(run):
    body = "weight = 3.0; reportIntersectionEXT(gl_RayTminEXT + 1.0, 7u); weight = 4.0; reportIntersectionEXT(8.0, 9u);"
    spirv = shader(body, "hitAttributeEXT float weight;", "rint")
    outcome = run(spirv, invocations=1, varyings={"input RayTminKHR": floats(0.5)})
    assert emitted(outcome, "the hit's attributes", 0) == [3, 4]
    assert calls(outcome, 0) == [op.ReportIntersectionKHR, *bits(1.5), 7, op.ReportIntersectionKHR, *bits(8), 9]


def test_an_any_hit_shader_keeps_its_payload_however_it_ends(run):
    body = "payload.x += 1.0; if (at.x < 1.0) ignoreIntersectionEXT; if (at.x < 2.0) terminateRayEXT; payload.y = at.y;"
    varyings = {"the hit's attributes": floats(0, 7, 1, 8, 2, 9), "the ray's payload": floats(10, 0, 20, 0, 30, 0)}
    outcome = run(shader(body, f"{PAYLOAD} hitAttributeEXT vec2 at;", "rahit"), invocations=3, varyings=varyings)
    assert outputs(outcome, "the ray's payload") == [[11, 0], [21, 0], [31, 9]]
    assert [calls(outcome, each) for each in range(3)] == [[op.IgnoreIntersectionKHR], [op.TerminateRayKHR], []]


def test_a_closest_hit_shader_reads_its_record_and_calls_another(run):
    declarations = f"""{PAYLOAD} layout(shaderRecordEXT) buffer Record {{ float tint; }};
        layout(location = 1) callableDataEXT uint lent;"""
    body = "lent = gl_PrimitiveID; executeCallableEXT(6u, 1); payload = vec2(tint * gl_HitTEXT, lent);"
    varyings = {"input RayTmaxKHR": floats(2.5), "input PrimitiveId": struct.pack("<I", 12)}
    spirv = shader(body, declarations, "rchit")
    outcome = run(spirv, invocations=1, varyings=varyings, buffers={SHADER_RECORD: [floats(4)]})
    assert (outputs(outcome, "the ray's payload"), calls(outcome, 0)) == ([[10, 0]], [op.ExecuteCallableKHR, 6, 12])


def test_a_miss_shader_and_a_callable_change_what_they_are_given(run):
    miss = shader("payload = gl_WorldRayDirectionEXT.zx;", PAYLOAD, "rmiss")
    outcome = run(miss, invocations=1, varyings={"input WorldRayDirectionKHR": floats(1, 2, 3)})
    assert outputs(outcome, "the ray's payload") == [[3, 1]]
    callee = shader("lent *= lent;", "layout(location = 0) callableDataInEXT float lent;", "rcall")
    outcome = run(callee, invocations=2, varyings={"the callable's data": floats(3, 5)})
    assert outputs(outcome, "the callable's data") == [[9], [25]]
