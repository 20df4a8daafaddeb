"""Random programs with loops over arrays keep their results. WAVEMILL_SEEDS=2000 tries more."""

import random

import pytest

import wavec
from support import execution, loop_programs, tools
from support.checked import optimize_checked
from support.counting import count_instructions
from support.sampling import seeds
from wavec.passes.registry import PASS_NAMES

LOOP_PASSES = ("loop-fusion", "loop-fission=1", "loop-peel", "loop-unroll", "loop-unroll=3", "licm")
TARGETS = ("gfx10-wave32", "gfx9", "simd8", "wave4")


def build(seed, *flags):
    return tools.glslang(loop_programs.generate(seed), f"-I{execution.SHADER_FOLDER}", *flags, env="vulkan1.3")


def buffers_after(spirv, target="wave4"):
    return wavec.simulate(
        spirv,
        target=target,
        groups=1,
        buffers=execution.initial_buffers(),
        push_constants=execution.PUSH_CONSTANTS,
        passes=[],
    )


@pytest.mark.parametrize("seed", range(seeds(5, 10)))
def test_same_buffers_after_each_pass_and_any_order(seed):
    print(loop_programs.generate(seed))
    flags = ["-gVS"] if seed % 5 == 4 else []
    spirv, rng = build(seed, *flags), random.Random(seed)
    expected, target = buffers_after(spirv), TARGETS[seed % len(TARGETS)]
    orders = [[name] for name in LOOP_PASSES] + [rng.choices(LOOP_PASSES * 3 + PASS_NAMES, k=6), ["O"]]
    for output, passes in {optimize_checked(spirv, None, each, target): each for each in orders}.items():
        tools.assert_valid(output, "vulkan1.3")
        assert buffers_after(output, target) == expected, passes


@pytest.mark.parametrize("seed", range(270, 270 + seeds(5, 10) // 2))
def test_debug_information_changes_no_code(seed):
    builds = build(seed), build(seed, "-gVS")
    for name in LOOP_PASSES:
        plain, debug = (wavec.optimize(spirv, passes=[name, "O"]) for spirv in builds)
        tools.assert_valid(debug, "vulkan1.3")
        assert count_instructions(debug) == count_instructions(plain), name


@pytest.mark.parametrize("name", LOOP_PASSES)
def test_each_pass_has_work_in_these_programs_and_lavapipe_agrees(name):
    for seed in range(10):
        spirv = build(seed)
        remarks = wavec.compile(spirv, passes=[name], remarks=True).remarks
        if any(remark.applied and remark.subject and "fold" not in remark.message for remark in remarks):
            execution.Baseline(spirv, "vulkan1.3").check([name])
            return
    pytest.fail("the programs give the pass nothing to do")
