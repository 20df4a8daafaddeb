"""Images, on texels whose filtered values can be worked out by hand."""

import numpy as np
import pytest

from support.simulation import outputs, shader, values, words
from wavec.simulator.engine import isa
from wavec.simulator.engine.records import Options
from wavec.simulator.inputs import Image, Sampler

U = None
IMAGE = (0, 1)


def ramp(width, height=1, depth=1, layers=1, levels=1, dtype=np.float32):
    """Each texel holds x, y, z + 10 * layer, and its level."""
    mips = []
    for level in range(levels):
        layer, z, y, x = np.indices((layers, *(max(size >> level, 1) for size in (depth, height, width))))
        mips.append(np.stack([x, y, z + 10 * layer, np.full_like(x, level)], axis=-1).astype(dtype))
    return Image(b"".join(mip.tobytes() for mip in mips), (width, height, depth, layers), levels)


PLANE, CUBES = ramp(8, 4, levels=3), ramp(4, 4, layers=12, levels=2)
IMAGES = {
    "sampler1DArray": ramp(8, layers=3),
    "sampler2D": PLANE,
    "sampler2DShadow": PLANE,
    "isampler2D": ramp(8, 4, dtype=np.int32),
    "sampler2DMS": ramp(8, 4, depth=4),
    "sampler3D": ramp(4, 4, 4),
    "samplerCubeArray": CUBES,
    "samplerBuffer": ramp(8),
}
CASES = {
    "sampler1DArray": {
        "texture(t, vec2(0.5, 1.4))": [3.5, 0, 10, 0],
        "texture(t, vec2(0.25, 9.0))": [1.5, 0, 20, 0],
        "vec4(textureSize(t, 0), 0, 0)": [8, 3, 0, 0],
    },
    "sampler2D": {
        "textureLod(t, vec2(0.3, 0.6), 0.0)": [1.9, 1.9, 0, 0],
        "textureLod(t, vec2(0.0, 1.5), 0.0)": [3.5, 1.5, 0, 0],
        "textureLod(t, vec2(0.5), 0.25)": [3, 1.25, 0, 0.25],
        "textureLod(t, vec2(0.5), 9.0)": [0.5, 0, 0, 2],
        "textureLodOffset(t, vec2(0.5), 0.0, ivec2(2, -1))": [5.5, 0.5, 0, 0],
        "textureProj(t, vec3(1, 1, 2))": [3.5, 1.5, 0, 0],
        "textureGrad(t, vec2(0.5), vec2(0.25, 0), vec2(0, 0.25))": [1.5, 0.5, 0, 1],
        "texture(t, gl_FragCoord.xy / 4.0).wwww": [1] * 4,
        "texture(t, gl_FragCoord.xy / 4.0, 0.5).wwww": [1.5] * 4,
        "textureQueryLod(t, gl_FragCoord.xy * 2.0).xyxy": [2, 4, 2, 4],
        "textureGather(t, vec2(0.5), 0)": [3, 4, 4, 3],
        "textureGather(t, vec2(0.5), 1)": [2, 2, 1, 1],
        "textureGatherOffsets(t, vec2(0.5), ivec2[](ivec2(0), ivec2(1), ivec2(-2), ivec2(6)))": [3, 4, 1, 1],
        "texelFetch(t, ivec2(3, 1), 1)": [3, 1, 0, 1],
        "texelFetchOffset(t, ivec2(3, 1), 0, ivec2(1, 2))": [4, 3, 0, 0],
        "texelFetch(t, ivec2(4, 1), 1)": [U] * 4,
        "vec4(textureSize(t, 2), textureQueryLevels(t), 0)": [2, 1, 3, 0],
    },
    "sampler2DShadow": {
        "vec4(texture(t, vec3(0.53125, 0.5, 3.5)))": [0.75] * 4,
        "textureGather(t, vec2(0.5), 3.5)": [0, 1, 1, 0],
    },
    "isampler2D": {"vec4(texture(t, vec2(0.49, 0.51)))": [3, 2, 0, 0]},
    "sampler2DMS": {"texelFetch(t, ivec2(5, 2), 3)": [5, 2, 3, 0], "vec4(textureSamples(t))": [4] * 4},
    "sampler3D": {"texture(t, vec3(0.25, 0.5, 0.7))": [0.5, 1.5, 2.3, 0]},
    "samplerCubeArray": {
        "textureLod(t, vec4(2, 1, 0.5, 0), 0.0)": [1, 0.5, 0, 0],
        "textureLod(t, vec4(-2, 1, 0.5, 0), 0.0)": [2, 0.5, 10, 0],
        "textureLod(t, vec4(1, 2, 0.5, 0), 0.0)": [2.5, 2, 20, 0],
        "textureLod(t, vec4(1, -2, 0.5, 0), 0.0)": [2.5, 1, 30, 0],
        "textureLod(t, vec4(1, 0.5, 2, 0), 0.0)": [2.5, 1, 40, 0],
        "textureLod(t, vec4(1, 0.5, -2, 1), 0.0)": [0.5, 1, 110, 0],
        "textureLod(t, vec4(1, 0, 1, 0), 0.0)": [1.5, 1.5, 20, 0],
        "textureGrad(t, vec4(0, 0, 1, 0), vec3(1, 0, 0), vec3(0))": [0.5, 0.5, 40, 1],
        "vec4(textureSize(t, 1), 0)": [2, 2, 2, 0],
    },
    "samplerBuffer": {"texelFetch(t, 6)": [6, 0, 0, 0], "vec4(textureSize(t))": [8] * 4},
}


@pytest.mark.parametrize("kind", CASES)
def test_sampled_images(run, kind):
    cases = CASES[kind]
    declarations = f"layout(binding = 1) uniform {kind} t; layout(location = 0) out vec4 colours[{len(cases)}];"
    spirv = shader("".join(f"colours[{at}] = {call};\n" for at, call in enumerate(cases)), declarations, "frag")
    found = outputs(run(spirv, invocations=4, images={IMAGE: [IMAGES[kind]]}))[3]
    for at, (call, expected) in enumerate(cases.items()):
        assert found[4 * at : 4 * at + 4] == pytest.approx(expected, abs=1e-5), call


def sample_at(run, points, kind, image, sampler):
    declarations = f"""layout(binding = 1) uniform {kind} t;
        layout(location = 0) in vec{points.shape[1]} at; layout(location = 0) out vec4 colour;"""
    outcome = run(
        shader("colour = textureLod(t, at, 0.0);", declarations, "frag"),
        wave_size=64,
        invocations=len(points),
        varyings={"input 0": points.astype(np.float32).tobytes()},
        images={IMAGE: [image]},
        samplers={IMAGE: [sampler]},
    )
    return np.array(outputs(outcome))


@pytest.mark.parametrize(
    ("wrapping", "expected"), [(isa.REPEAT, [6, 2, 1]), (isa.MIRROR, [1, 2, 6]), (isa.CLAMP, [0, 2, 7])]
)
def test_address_modes(run, wrapping, expected):
    points = np.array([[-0.2, 0], [0.3, 0], [1.2, 0]])
    assert (
        sample_at(run, points, "sampler2D", PLANE, Sampler(linear=False, wrapping=wrapping))[:, 0].tolist() == expected
    )


def test_a_cube_is_continuous_across_edges_and_corners(run):
    rng = np.random.default_rng(0)
    cube = Image(rng.random((6, 1, 4, 4, 4), np.float32).tobytes(), (4, 4, 1, 6))
    on_edges = rng.uniform(-2, 2, (500, 3)).clip(-1, 1)
    on_edges = on_edges[np.abs(on_edges).max(axis=1) == 1]
    here, near = (
        sample_at(run, on_edges + rng.normal(0, 1e-5, on_edges.shape), "samplerCube", cube, Sampler()) for _ in "ab"
    )
    assert np.abs(here - near).max() < 1e-3 < here.std()


def test_an_implicit_level_is_undefined_in_a_split_quad(run):
    declarations = "layout(binding = 1) uniform sampler2D t; layout(location = 0) out vec4 colour;"
    spirv = shader("colour = vec4(7); if (gl_FragCoord.x < 3.0) colour = texture(t, vec2(0.5));", declarations, "frag")
    found = outputs(run(spirv, invocations=8, images={IMAGE: [PLANE]}))
    assert [row[0] for row in found] == [3.5] * 4 + [U, 7, U, 7]


def test_lanes_pick_their_own_image_and_sampler(run):
    declarations = "layout(binding = 1) uniform texture2D t[2]; layout(binding = 2) uniform sampler s[2];"
    body = "data[id] = uint(2.0 * textureLod(nonuniformEXT(sampler2D(t[id / 2u], s[id & 1u])), vec2(0.5), 0.0).x);"
    samplers = {(0, 2): [Sampler(), Sampler(linear=False)]}
    outcome = run(shader(body, declarations, size=5), [0] * 5, images={IMAGE: [PLANE, ramp(4)]}, samplers=samplers)
    assert words(outcome) == [7, 8, 3, 4, U]
    assert [(fault.count, fault.first_invocation) for fault in outcome.faults] == [(1, 4)]


def test_a_subpass_input_is_read_at_the_fragment(run):
    declarations = """layout(binding = 1, input_attachment_index = 0) uniform subpassInput t;
        layout(location = 0) out vec4 colour;"""
    outcome = run(shader("colour = subpassLoad(t);", declarations, "frag"), invocations=8, images={IMAGE: [PLANE]})
    assert outputs(outcome)[4:] == [[x, y, 0, 0] for y in (0, 1) for x in (2, 3)]


def test_storage_images_are_read_written_and_updated(run):
    body = """
        ivec3 at = ivec3(id, 1, 1);
        uvec4 texel = imageLoad(t, at);
        imageStore(t, at, uvec4(10u * texel.x + texel.y + texel.w));
        data[id] = imageAtomicAdd(t, ivec3(1, 0, 1), imageSize(t).x);"""
    spirv = shader(body, "layout(binding = 1, r32ui) uniform uimage2DArray t;", size=4)
    image = ramp(3, 2, layers=2, dtype=np.uint32)
    outcome = run(spirv, [0] * 4, images={IMAGE: [image]}, options=Options(detect_races=True))
    texels = outcome.contents(outcome.code.interface.by_name["layered storage image 0.1"], 0, image.texels)
    assert values(texels)[::4] == [0, 1, 2, 0, 1, 2, 0, 13, 2, 1, 11, 21]
    assert (words(outcome), outcome.faults, outcome.race) == ([1, 4, 7, 10], [], None)


def test_a_sparse_access_gives_its_texel(run):
    declarations = """#extension GL_ARB_sparse_texture2 : require
        layout(binding = 1) uniform sampler2D t; layout(location = 0) out vec4 colours[4];"""
    body = """
        int code = sparseTextureLodARB(t, vec2(0.3, 0.6), 0.0, colours[0]);
        sparseTexelFetchARB(t, ivec2(3, 1), 1, colours[1]);
        sparseTextureGatherARB(t, vec2(0.5), colours[2], 1);
        colours[3] = vec4(sparseTexelsResidentARB(code));"""
    spirv = shader(body, declarations, "frag")
    outcome = run(spirv, invocations=4, images={IMAGE: [PLANE]})
    assert outputs(outcome)[0] == pytest.approx([1.9, 1.9, 0, 0, 3, 1, 0, 1, 2, 2, 1, 1, 0, 0, 0, 0])
