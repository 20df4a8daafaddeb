"""Each shader of tests/shaders gives the same buffers on lavapipe before and after optimisation.

It gets two of the builds, or all with WAVEMILL_FULL=1.
"""

import functools
import os

import pytest

from support import tools
from support.execution import INVOCATIONS, SHADER_FOLDER, Baseline, distinct_results, some_passes

NAMES = sorted(path.stem for path in SHADER_FOLDER.glob("*.comp"))
# The versions differ in storage classes, entry-point interfaces, and in what OpSelect and copies may do.
BUILDS = {"vulkan1.0": (), "vulkan1.1": ("-g",), "vulkan1.2": ("-gVS",), "vulkan1.3": ()}
CASES = [
    (name, env)
    for number, name in enumerate(NAMES)
    for place, env in enumerate(BUILDS)
    if not (env == "vulkan1.0" and name.startswith("subgroup"))
    and (env == "vulkan1.3" or place == number % 3 or os.environ.get("WAVEMILL_FULL"))
]


@functools.cache
def baseline(name, env):
    return Baseline(tools.glslang(SHADER_FOLDER / f"{name}.comp", *BUILDS[env], env=env), env)


@pytest.mark.parametrize(("name", "env"), CASES, ids=[f"{name}-{env}{''.join(BUILDS[env])}" for name, env in CASES])
def test_same_buffers_after_optimisation(name, env):
    before = baseline(name, env)
    assert distinct_results(before.buffers) > INVOCATIONS // 2, "the shader's output barely depends on its input"
    assert before.check() != before.spirv


@pytest.mark.parametrize("name", NAMES)
def test_same_buffers_after_each_pass(name):
    before = baseline(name, "vulkan1.3")
    for pass_name in some_passes(name):
        before.check([pass_name])
        before.check(["inline", "ssa", pass_name])  # Many passes find little to do in glslang's raw output.


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [("OpULessThan ", "OpULessThanEqual ", "of invocation"), ("OpIAdd", "OpFAdd", "invalid after")],
)
def test_the_comparison_notices_a_miscompile(right, wrong, message):
    before = baseline("loop_swap", "vulkan1.3")
    broken = tools.assemble(tools.disassemble(before.spirv).replace(right, wrong, 1), before.env)
    with pytest.raises(AssertionError, match=message):
        before.assert_equivalent(broken, "an edit")
