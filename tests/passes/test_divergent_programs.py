"""The optimisations that go by divergence, in the passes and the back end, keep what random programs compute."""

import functools
import os
from collections import Counter

import pytest

import wavec
from support import tools, twin_programs
from support.checked import optimize_checked
from support.counting import count_instructions
from support.simulation import executable, executable_of, words
from wavec.backend import program as wave
from wavec.backend.allocate import allocate
from wavec.backend.lower import lower
from wavec.simulator.inputs import Inputs
from wavec.targets.built_in import TARGETS

SEEDS = int(os.environ.get("WAVEMILL_SEEDS", "12"))
PASSES = ["branch-fusion", "flatten", "code-motion"]
ORDERS = [None, PASSES, ["ssa", *reversed(PASSES)], ["sroa", "ssa", "fold", "value-numbering", *PASSES]]
SOME_TARGETS = ["gfx10-wave32", "wave4", "gfx9", "gfx10-wave32", "wave4"]


@functools.cache
def program(seed, *flags):
    return tools.glslang(twin_programs.generate(seed), *flags, env=("vulkan1.1", "vulkan1.3")[seed // 4 % 2])


def results(runnable):
    buffers = {**twin_programs.buffers(), wave.PUSH_CONSTANTS: twin_programs.PUSH_CONSTANTS}
    outcome = runnable.run(Inputs(groups=(twin_programs.GROUPS, 1, 1), buffers={k: [v] for k, v in buffers.items()}))
    written = words(outcome) + words(outcome, (0, 1))
    assert not outcome.faults and None not in written
    return written


@pytest.mark.parametrize("seed", range(SEEDS))
def test_results_stay(seed):
    target = TARGETS[SOME_TARGETS[seed % len(SOME_TARGETS)]]
    optimised = optimize_checked(program(seed), None, ORDERS[seed % len(ORDERS)], target.name)
    tools.assert_valid(optimised)
    expected = results(executable(program(seed), "reference", target.wave_size))
    (lowered,) = lower(optimised, target)
    assert (
        results(executable_of(lowered)) == expected
    )  # Before allocation, every affine address is run in its scalar form.
    allocate(lowered)
    assert results(executable_of(lowered)) == expected


def test_the_programs_give_each_optimisation_work():
    seen = Counter()
    for seed in range(6):
        compilation = wavec.compile(program(seed), target="gfx10-wave32", remarks=True)
        seen.update(remark.pass_name for remark in compilation.remarks if remark.applied)
        (lowered,) = lower(compilation.spirv, TARGETS["gfx10-wave32"])
        seen["affine"] += sum(each.op == wave.AFFINE for each in lowered.code)
        allocate(lowered)
        seen["combined"] += sum(each.access.is_combined for each in lowered.code if each.access)
    assert all(seen[name] for name in [*PASSES, "affine", "combined"]), seen


@pytest.mark.parametrize("seed", range(SEEDS // 6))
def test_debug_information_changes_no_code(seed):
    plain, described = (wavec.compile(program(seed, *flags), target="gfx9") for flags in ([], ["-gV"]))
    tools.assert_valid(described.spirv)
    assert count_instructions(described.spirv) == count_instructions(plain.spirv)
    assert described.entry_points[0].stats == plain.entry_points[0].stats
