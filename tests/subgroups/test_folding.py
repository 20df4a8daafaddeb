"""`fold-subgroups` against the NumPy model, on operands that all lanes of a workgroup share."""

import numpy as np
import pytest

import wavec
from subgroups import suites
from subgroups.suites import FULL, TYPES
from support import tools
from support.simulation import shader
from wavec.targets import TARGETS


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


def test_a_row_of_a_workgroup_is_uniform_only_on_a_target_whose_waves_it_fills():
    spirv = shader("data[id] = subgroupMax(gl_LocalInvocationID.y);", "layout(local_size_y = 2) in;", size=32)
    for target, stays in ((None, True), ("gfx9", True), ("gfx10-wave32", False)):
        assert ("OpGroupNonUniformUMax" in tools.disassemble(wavec.optimize(spirv, target=target))) == stays


def test_what_folding_makes_is_lowered_for_the_target():
    spirv = shader("data[id] = subgroupExclusiveAdd(3u);")
    found = wavec.simulate(spirv, target="simd8", groups=1, buffers={(0, 0): bytes(32)}, passes=["fold-subgroups"])
    assert list(found[0, 0][::4]) == list(range(0, 24, 3))


def test_portable_output_does_not_assume_the_order_of_lanes():
    spirv = shader("data[id] = subgroupMax(gl_LocalInvocationIndex - gl_SubgroupInvocationID);", size=64)
    for target, stays in ((None, True), ("gfx9", False)):
        assert ("OpGroupNonUniformUMax" in tools.disassemble(wavec.optimize(spirv, target=target))) == stays


def test_a_value_from_before_a_traced_ray_is_not_uniform_after_it():
    source = f"""{suites.HEADER}#extension GL_EXT_ray_tracing : require
        layout(binding = 0) buffer Data {{ uint data[]; }};
        layout(location = 0) callableDataEXT uint payload;
        void main() {{ uint sum = subgroupAdd(data[1]); executeCallableEXT(0, 0); data[0] = subgroupMax(sum); }}"""
    assert "OpGroupNonUniformUMax" in tools.disassemble(wavec.optimize(tools.glslang(source, stage="rgen")))
