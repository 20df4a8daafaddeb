"""`fold-subgroups` against the NumPy model, on operands that all lanes of a workgroup share."""

import numpy as np
import pytest

import wavec
from subgroups import suites
from subgroups.suites import FULL, TYPES
from support import tools
from support.simulation import shader
from wavec.targets.built_in import TARGETS


@pytest.mark.parametrize("scalar", TYPES if FULL else ["int8_t", "float32_t", "bool"])
def test_uniform_operands(scalar):
    suite = suites.typed(scalar, 2, uniform=True)
    portable = wavec.optimize(suite.spirv)
    tools.assert_valid(portable, suite.env)
    left = [line for line in tools.disassemble(portable).splitlines() if " = OpGroupNonUniform" in line]
    assert all(any(word in line for word in ("Mul", "Clustered", "Ballot", "Elect")) for line in left)
    for target in ("wave4", "gfx9"):
        suite.check(suite.simulate(portable, target), TARGETS[target].wave_size)
    suite.check_lowered(TARGETS["simd8"], ["lower-subgroups", "O"] if scalar == "bool" else None)


def test_a_uniform_nan_is_not_all_equal():
    spirv = shader("data[id] = uint(subgroupAllEqual(vec2(1, x)));", "layout(push_constant) uniform P { float x; };")
    assert "AllEqual" not in tools.disassemble(wavec.optimize(spirv))
    for target in (None, "vec4"):
        for x in (2, np.nan):
            inputs = {"buffers": {(0, 0): bytes(32)}, "push_constants": np.float32(x).tobytes()}
            assert wavec.simulate(spirv, target=target, groups=1, **inputs)[0, 0][0] == (x == 2)


def test_what_folding_makes_is_lowered_for_the_target():
    spirv = shader("data[id] = subgroupExclusiveAdd(3u);")
    found = wavec.simulate(spirv, target="simd8", groups=1, buffers={(0, 0): bytes(32)}, passes=["fold-subgroups"])
    assert list(found[0, 0][::4]) == list(range(0, 24, 3))


@pytest.mark.parametrize("target", [None, "gfx10-wave32"])
@pytest.mark.parametrize(
    "value",
    [
        "gl_LocalInvocationID.y",
        "gl_LocalInvocationIndex - gl_SubgroupInvocationID",
        "uint(gl_LocalInvocationIndex == gl_SubgroupInvocationID)",
    ],
)
def test_no_output_assumes_which_invocations_form_a_subgroup(value, target):
    spirv = shader(f"data[id] = subgroupMax({value});", "layout(local_size_y = 2) in;", size=32)
    assert "OpGroupNonUniformUMax" in tools.disassemble(wavec.optimize(spirv, target=target))


def test_a_value_from_before_a_traced_ray_is_not_uniform_after_it():
    source = f"""{suites.HEADER}#extension GL_EXT_ray_tracing : require
        layout(binding = 0) buffer Data {{ uint data[]; }};
        layout(location = 0) callableDataEXT uint payload;
        void main() {{ uint sum = subgroupAdd(data[1]); executeCallableEXT(0, 0); data[0] = subgroupMax(sum); }}"""
    assert "OpGroupNonUniformUMax" in tools.disassemble(wavec.optimize(tools.glslang(source, stage="rgen")))


@pytest.mark.parametrize(("stage", "stays"), [("vert", True), ("frag", True), ("comp", False)])
def test_a_push_constant_is_uniform_only_where_a_subgroup_lies_within_one_command(stage, stays):
    spirv = shader("data[0] = subgroupMax(x) + subgroupMin(3u);", "layout(push_constant) uniform P { uint x; };", stage)
    text = tools.disassemble(wavec.optimize(spirv))
    assert ("OpGroupNonUniformUMax" in text, "OpGroupNonUniformUMin" in text) == (stays, False)
