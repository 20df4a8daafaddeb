"""Ray queries. The scene has the surfaces |x| + |y| + |z| = 1.25 and, opaque, 6, and a box that reaches to 2."""

import pytest

from support.simulation import extensions, outputs, shader

DECLARATIONS = f"""{extensions("EXT_ray_query")}
    layout(binding = 1) uniform accelerationStructureEXT scene; layout(location = 0) out float o[7];
    #define IS_BOX (rayQueryGetIntersectionTypeEXT(q, false) == gl_RayQueryCandidateIntersectionAABBEXT)"""
BODY = """rayQueryEXT q; float candidates = 0.0;
    rayQueryInitializeEXT(q, scene, {flags}, {mask}u, vec3({origin}), {near}, vec3({direction}), {far});
    while (rayQueryProceedEXT(q)) {{ candidates += 1.0; {action} }}
    o = float[](candidates, rayQueryGetIntersectionTypeEXT(q, true), 0, 0, 0, 0, 0);
    if (o[1] != 0.0) o[2] = rayQueryGetIntersectionTEXT(q, true);
    if (o[1] == 1.0) {{
        vec2 weights = rayQueryGetIntersectionBarycentricsEXT(q, true);
        o[3] = weights.x; o[4] = weights.y;
        o[5] = rayQueryGetIntersectionPrimitiveIndexEXT(q, true);
        o[6] = float(rayQueryGetIntersectionFrontFaceEXT(q, true));
    }}"""
USUAL = {"flags": "0u", "mask": 255, "origin": "0", "near": 0.0, "direction": "1, -1, 2", "far": 99.0, "action": ""}
INNER, OUTER = [1, 1.25 / 4, 0.25, 0.5, 2, 0], [1, 6 / 4, 0.25, 0.5, 2, 0]
NOTHING = [0] * 6
CASES = {
    "candidates that are passed over": ({}, [2, *OUTER]),
    "a confirmed candidate hides the rest": (
        {"action": "if (!IS_BOX) rayQueryConfirmIntersectionEXT(q);"},
        [2, *INNER],
    ),
    "a generated hit": ({"action": "if (IS_BOX) rayQueryGenerateIntersectionEXT(q, 0.75);"}, [2, 2, 0.75, 0, 0, 0, 0]),
    "an end at the first candidate": ({"action": "rayQueryTerminateEXT(q);"}, [1, *NOTHING]),
    "all is opaque": ({"flags": "gl_RayFlagsOpaqueEXT"}, [1, *INNER]),
    "nothing is opaque": ({"flags": "gl_RayFlagsNoOpaqueEXT"}, [3, *NOTHING]),
    "the first hit is enough": ({"flags": "gl_RayFlagsTerminateOnFirstHitEXT"}, [1, *OUTER]),
    "back faces are culled": ({"flags": "gl_RayFlagsCullBackFacingTrianglesEXT"}, [1, *NOTHING]),
    "a mask of nothing": ({"mask": 0}, [0, *NOTHING]),
    "a short ray": ({"far": 1.0}, [2, *NOTHING]),
    "a late start": ({"near": 1.25}, [0, *OUTER]),
    "from outside": ({"origin": "-9, 1, 3", "direction": "1, 0, 0"}, [0, 1, 7, 1 / 6, 0.5, 1, 1]),
}


@pytest.mark.parametrize("case", CASES)
def test_what_a_ray_hits(run, case):
    changes, expected = CASES[case]
    outcome = run(shader(BODY.format(**USUAL | changes), DECLARATIONS, "vert"), invocations=1)
    assert (outputs(outcome)[0], outcome.faults) == (pytest.approx(expected), [])
