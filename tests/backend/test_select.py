"""Selection keeps the meaning of unusual control flow and of the instructions it expands, and says what it refuses."""

import os
from array import array

import numpy as np
import pytest

import wavec
from passes import case_files, odd_programs
from support import lavapipe, simulation

ENV = "vulkan1.1"


@pytest.mark.parametrize("seed", range(int(os.environ.get("WAVEMILL_SEEDS", "40")) // 2))
def test_odd_control_flow_runs_as_on_lavapipe(seed):
    spirv = case_files.build(odd_programs.generate(seed))
    expected = case_files.buffer_after(spirv)
    start = {(0, 0): array("I", [*range(case_files.LANES), *[0] * case_files.LANES]).tobytes()}
    for target, passes in [("wave4", []), ("gfx9", ["ssa"]), ("wave4", None), ("simd8", None)]:
        result = wavec.simulate(spirv, target=target, groups=1, buffers=start, passes=passes, env=ENV)
        assert array("I", result[0, 0]).tolist() == expected, (target, passes)
    assert wavec.compile(spirv, env=ENV, verify=True).entry_points[0].verdict in ("verified", "inconclusive")


EXPANDED = [
    "vec4(length(a), distance(a, b), length(a.x), dot(a, b))",
    "normalize(a)",
    "vec4(cross(a.xyz, b.xyz), determinant(mat2(a)))",
    "faceforward(a, b, c)",
    "reflect(a, normalize(b))",
    "refract(normalize(a), normalize(b), 1 + c.x)",
    "inverse(m) * a",
    "vec4(inverse(mat3(m)) * a.xyz, determinant(m))",
    "a * transpose(m) + outerProduct(b, a.xy) * c.xy",
    "(m * mat2x4(a, b))[1] + (m * 2)[2]",
    "unpackSnorm4x8(packSnorm4x8(a)) + unpackUnorm4x8(packUnorm4x8(b))",
    "vec4(unpackSnorm2x16(packSnorm2x16(a.xy)), unpackUnorm2x16(packUnorm2x16(b.xy)))",
    "vec4(unpackHalf2x16(packHalf2x16(floor(a.xy * 64))), unpack8(pack32(u8vec4(id, 2, 3, 4))).xw)",
    "modf(a * 8, whole) + whole * 3",
    "ldexp(frexp(a, exponent), ivec4(2)) + exponent",
]


@pytest.mark.parametrize("expression", EXPANDED)
def test_an_expansion_agrees_with_lavapipe(expression):
    spirv = simulation.shader(
        f"""vec4 a = vectors[id], b = vectors[id + 8], c = vectors[id + 16], whole;
        ivec4 exponent;
        mat4 m = mat4(a, b, c, a.wzyx) + mat4(4);
        vectors[id] = {expression};""",
        "layout(binding = 1) buffer Vectors { vec4 vectors[]; };",
    )
    buffers = {(0, 0): bytes(4), (0, 1): np.random.default_rng(1).uniform(-1, 1, 96).astype("<f4").tobytes()}
    expected = np.frombuffer(lavapipe.run(spirv, buffers)[0, 1], "<f4")
    found = wavec.simulate(spirv, target="gfx9", groups=1, buffers=buffers, passes=[])[0, 1]
    assert found != buffers[0, 1]
    np.testing.assert_allclose(np.frombuffer(found, "<f4"), expected, rtol=1e-4, atol=1e-5)


def test_a_value_too_large_to_hold_is_refused_with_its_reason():
    spirv = simulation.shader("big[1] = big[0];", "layout(binding = 1) buffer Big { uint big[2][100000]; };")
    (entry_point,) = wavec.compile(spirv, verify=True).entry_points
    assert entry_point.stats is None and "registers" in entry_point.stats_error
    assert entry_point.verdict == "unsupported"


def test_what_the_model_lacks_is_counted_but_not_run():
    spirv = simulation.shader("data[id] = mbcntAMD(5ul);", "#extension GL_AMD_shader_ballot : enable")
    (entry_point,) = wavec.compile(spirv, verify=True).entry_points
    assert entry_point.stats.vmem == 1
    assert (entry_point.verdict, entry_point.verification.reason) == (
        "unsupported",
        "it uses an instruction of SPV_AMD_shader_ballot",
    )
