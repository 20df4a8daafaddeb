"""The passes that take whole arms fire on random programs, and keep what they compute. WAVEMILL_SEEDS tries more."""

import functools
from array import array

import pytest

import wavec
from support import branch_programs, lavapipe, tools
from support.counting import count_instructions
from support.sampling import seeds
from support.simulation import executable, words
from wavec.backend import program as wave
from wavec.driver.job import Job
from wavec.simulator.engine.records import Options
from wavec.simulator.inputs import Inputs
from wavec.targets.built_in import TARGETS
from wavec.targets.environment import parse_environment

PASSES = ["branch-distribution", "branch-splitting", "thread-reallocation"]
SEEDS = seeds(6, 60)
GROUPS = (branch_programs.GROUPS, 1, 1)


@functools.cache
def program(seed, *flags):
    source = branch_programs.generate(seed, two_arms=seed % 3 > 0)
    return tools.glslang(source, *flags, env=("vulkan1.1", "vulkan1.3")[seed // 2 % 2])


@functools.cache
def run(spirv, *passes):
    """The output, and whether the last pass fired."""
    done = Job(parse_environment(None), passes, TARGETS["wave4"], remarks=True, check_analyses=True).run(spirv)
    tools.assert_valid(done.spirv)
    return done.spirv, any(remark.applied and remark.pass_name == passes[-1] for remark in done.remarks)


def output(name, seed):
    return run(wavec.optimize(program(seed)) if seed % 2 else program(seed), name)


@functools.cache
def simulated(spirv, side):
    """With every access that two invocations share ordered by a barrier that covers it."""
    buffers = {**branch_programs.buffers(), wave.PUSH_CONSTANTS: branch_programs.PUSH_CONSTANTS}
    inputs = Inputs(groups=GROUPS, buffers={binding: [data] for binding, data in buffers.items()})
    outcome = executable(spirv, side).run(inputs, Options(detect_races=True, is_strict=True))
    written = words(outcome) + words(outcome, (0, 1))
    assert not outcome.faults and None not in written
    return written


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("name", PASSES)
def test_results_stay(name, seed):
    spirv, expected = output(name, seed)[0], simulated(program(seed), "reference")
    assert simulated(spirv, ("reference", "wave")[seed // 2 % 2]) == expected
    after = lavapipe.run(spirv, branch_programs.buffers(), groups=GROUPS, push_constants=branch_programs.PUSH_CONSTANTS)
    assert array("I", after[0, 0] + after[0, 1]).tolist() == expected


@pytest.mark.parametrize("name", PASSES)
def test_it_fires_on_most_of_them(name):
    assert 3 * sum(output(name, seed)[1] for seed in range(SEEDS)) >= 2 * SEEDS


@pytest.mark.parametrize("seed", range(SEEDS // 3))
def test_results_stay_when_one_takes_the_output_of_another(seed):
    names = PASSES[seed % 3 :] + PASSES[: seed % 3]
    spirv, _ = run(program(seed), *names, "O", names[0])
    assert simulated(spirv, "reference") == simulated(program(seed), "reference")


@pytest.mark.parametrize("seed", range(1, 1 + SEEDS // 6))
@pytest.mark.parametrize("name", PASSES)
def test_debug_information_stays_valid_and_changes_no_code(name, seed):
    described = program(seed, "-gV")
    (kept, fired), (stripped, _) = run(described, name), run(described, "strip-debug", name)
    assert "DebugValue" in wavec.disassemble(kept) and (fired or seed > 1)
    assert count_instructions(kept) == count_instructions(stripped)
