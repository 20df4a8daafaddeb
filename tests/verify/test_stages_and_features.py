"""In each stage and with each feature, a shader is verified and a small change to it is a mismatch."""

import pytest

from support.simulation import extensions
from verify.pairs import mismatch

IN, OUT = "layout(location = 0) in", "layout(location = 0) out"
SCENE = "layout(binding = 1) uniform accelerationStructureEXT scene;"
PAYLOAD = "layout(location = 0) rayPayloadInEXT vec2 payload;"
# The body, the declarations, and what the reason must name.
STAGES = {
    "vert": ("gl_Position = vec4(v, «1|-1»);", f"{IN} vec3 v;", "Position"),
    "frag": ("if (v «<|<=» 0.5) discard; o = v;", f"{IN} float v; {OUT} float o;", "wrongly discarded"),
    "geom": (
        "for (int i = 0; i < 3; i++) { o = v[i]; EmitVertex(); «if (v[i] > 0.5) EndPrimitive();|» }",
        f"layout(triangles) in; layout(line_strip, max_vertices = 3) out; {IN} float v[]; {OUT} float o;",
        "the calls to the pipeline",
    ),
    "tesc": (
        "o[gl_InvocationID] = v[gl_InvocationID]; «barrier();|» if (gl_InvocationID == 0) gl_TessLevelInner[0] = o[2];",
        f"layout(vertices = 3) out; {IN} float v[]; {OUT} float o[];",
        "TessLevelInner",
    ),
    "tese": (
        "o = mix(v[0], v[1], gl_TessCoord.«x|y»);",
        f"layout(quads) in; {IN} float v[]; {OUT} float o;",
        "output 0",
    ),
    "task": (
        "items[gl_LocalInvocationIndex] = data[id]; EmitMeshTasksEXT(«data[0], 1u|1u, data[0]», 1u);",
        "taskPayloadSharedEXT uint items[8];",
        "the calls to the pipeline",
    ),
    "mesh": (
        "SetMeshOutputsEXT(8u, 8u); gl_PrimitiveLineIndicesEXT[gl_LocalInvocationIndex] = uvec2(data[id], 1).«xy|yx»;",
        "layout(lines, max_vertices = 8, max_primitives = 8) out;",
        "PrimitiveLineIndicesEXT",
    ),
    "rgen": (
        """payload = 1u; traceRayEXT(scene, 0u, 255u, 0u, 0u, 0u, vec3(gl_LaunchIDEXT), 0.0, vec3(1), 9.0, 0);
        data[gl_LaunchIDEXT.y * gl_LaunchSizeEXT.x + gl_LaunchIDEXT.x] = «payload|1u»;""",
        f"{SCENE} layout(location = 0) rayPayloadEXT uint payload;",
        "buffer 0.0",
    ),
    "rint": (
        "«at = 2.0;|» reportIntersectionEXT(gl_RayTminEXT, 0u); at = 2.0;",
        "hitAttributeEXT float at;",
        "attributes",
    ),
    "rahit": ("if (payload.x < 0.5) «ignoreIntersectionEXT|terminateRayEXT»; payload.y = 1.0;", PAYLOAD, "the calls"),
    "rchit": ("payload = at.«xy|yx» * gl_HitTEXT;", f"{PAYLOAD} hitAttributeEXT vec2 at;", "payload"),
    "rmiss": (
        "payload.x = tint; «|payload.y = 0.0;»",
        f"{PAYLOAD} layout(shaderRecordEXT) buffer R {{ float tint; }};",
        "left alone",
    ),
    "rcall": ("lent «+|-»= 3;", "layout(location = 0) callableDataInEXT int lent;", "the callable's data"),
}


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage(stage):
    body, declarations, place = STAGES[stage]
    assert place in mismatch(body, declarations, stage)


MATRICES = f"""{extensions("KHR_cooperative_matrix", "KHR_memory_scope_semantics", "NV_cooperative_matrix2")}
    layout(binding = 1) readonly buffer X {{ float16_t x[]; }}; layout(binding = 2) buffer Y {{ float16_t y[]; }};
    #define M(use) coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>
    #define STORE(m) coopMatStore(m, y, 64 * gl_WorkGroupID.x, 8, gl_CooperativeMatrixLayoutRowMajor)
    float16_t pick(const in float16_t a, const in float16_t b) {{ return max(a, b); }}"""
HEAP = f"""{extensions("EXT_descriptor_heap")}
    layout(descriptor_heap) uniform texture2D textures[]; layout(descriptor_heap) uniform sampler samplers[];
    layout(descriptor_heap, r32ui) uniform uimage2D counts[]; layout(descriptor_heap) buffer B {{ uint v[]; }} heap[];
    layout(push_constant) uniform Push {{ uint which; }};"""
FEATURES = {
    "a ray query": (
        """rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0u, 255u, vec3(0), 0.0, vec3(data[id], 1, 2), 99.0);
        while (rayQueryProceedEXT(q)) {
            «if (rayQueryGetIntersectionTypeEXT(q, false) == 0u) rayQueryConfirmIntersectionEXT(q);|»
        }
        data[id] = floatBitsToUint(rayQueryGetIntersectionTEXT(q, true));""",
        extensions("EXT_ray_query") + SCENE,
    ),
    "the sign of a dot product": (
        "data[id] = uint(dotPacked4x8EXT(«int|uint»(data[id]), 0x01020304));",
        extensions("EXT_integer_dot_product"),
    ),
    "the layout of a matrix": (
        """M(A) a; M(B) b; coopMatLoad(a, x, 0, 8, 0); coopMatLoad(b, x, 64, 8, «0|1»);
        STORE(coopMatMulAdd(a, b, M(Accumulator)(0)));""",
        MATRICES,
    ),
    "a reduction": (
        "M(Accumulator) m; coopMatLoad(m, x, 0, 8, 0); coopMatReduceNV(m, m, «1|2», pick); STORE(m);",
        MATRICES,
    ),
    "a slice of a tensor": (
        """tensorLayoutNV<2> t = setTensorLayoutDimensionNV(createTensorLayoutNV(2), 16, 16);
        M(A) m; coopMatLoadTensorNV(m, x, 0, sliceTensorLayoutNV(t, «1, 8, 0|0, 8, 1», 8)); STORE(m);""",
        MATRICES,
    ),
    "a format of 16 bits": (
        "data[id] = floatBitsToUint(float(«bfloat16_t|float16_t»(x[id])));",
        extensions("EXT_bfloat16") + "layout(binding = 1) buffer X { float x[]; };",
    ),
    "a format of 8 bits": (
        "data[id] = floatBitsToUint(float(«floate4m3_t|floate5m2_t»(x[id])));",
        extensions("EXT_float_e4m3", "EXT_float_e5m2") + "layout(binding = 1) buffer X { float x[]; };",
    ),
    "the carry of an address": (
        "uvec2 at = unpack32(address); at.x += 4096u; data[id] = Words(«address + 4096ul|pack64(at)»).v[id];",
        "layout(buffer_reference) buffer Words { uint v[]; }; layout(push_constant) uniform P { uint64_t address; };",
    ),
    "the residency of a texel": (
        """uvec4 texel; bool has = sparseTexelsResidentARB(sparseTexelFetchARB(t, ivec2(id), 0, texel));
        data[id] = «has ? texel.x : 99u|texel.x»;""",
        extensions("ARB_sparse_texture2") + "layout(binding = 1) uniform usampler2D t;",
    ),
    "a buffer of a heap": ("heap[which + «1u|2u»].v[id] = heap[which].v[id];", HEAP),
    "an image of a heap": (
        "heap[0].v[id] = uint(99.0 * textureLod(sampler2D(textures[«which|0»], samplers[1]), vec2(0.3), 0.0).x);",
        HEAP,
    ),
    "an atomic on an image of a heap": ("imageAtomicAdd(counts[«which|0»], ivec2(id), 5u);", HEAP),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_a_feature(feature):
    assert "should be" in mismatch(*FEATURES[feature], size=32)
