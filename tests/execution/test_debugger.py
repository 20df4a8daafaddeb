"""Whatever a debugger shows of an optimised `-gV` build is what the variable holds there in the input.

WAVEMILL_SEEDS=500 tries more programs. A failure prints its program.
"""

import random
import re

import pytest

import wavec
from support import branch_programs, debugger, loop_programs, random_programs, tools, twin_programs, uneven_programs
from support.execution import SHADER_FOLDER
from support.sampling import seeds
from tests.compiler.test_debug_info import code_of
from wavec.passes.registry import PASS_NAMES

LOOPS = ["inline", "loop-fusion", "loop-fission", "loop-peel", "loop-unroll", "licm"]
# Scheduling also reorders the stores to a variable that stays in memory, and stripping leaves nothing to compare.
ANY_ORDER = sorted({*PASS_NAMES} - {"code-motion", "strip-debug"})


def with_stops(source, rng):
    """Add stores to a buffer, at which all variables are compared. Each has its own word, so that few passes mind."""
    lines = source.splitlines()
    first = next(number for number, line in enumerate(lines) if line.endswith(") {"))
    for number in range(first, len(lines) - 1):
        if re.match(r" *(\w+ )?[^ ]+ [-+^]?= .*;$", lines[number]) and rng.random() < 0.25:
            lines[number] += f"\nstops[{number}] = 1u;" * ("else" not in lines[number + 1])
    lines[first] = "layout(binding = 9) restrict buffer Stops { uint stops[]; }; " + lines[first]
    return "\n".join(lines)


def compare(described, passes, target, truth, seed):
    """Gives how many values were shown at stops."""
    optimized = wavec.optimize(described, passes=passes, target=target)
    tools.assert_valid(optimized)
    steps = passes or ["O"]
    plain = wavec.optimize(described, passes=["strip-debug", *steps], target=target)
    assert code_of(wavec.optimize(optimized, passes=["strip-debug"])) == code_of(plain), (passes, target)
    trace = debugger.run(optimized, seed)
    for variable, line, path, value in trace.values:
        held = [debugger.part(whole, path) for whole in (line and truth.lines.get((variable, line))) or [None]]
        assert any(debugger.agrees(value, true) for true in held), (passes, target, variable, line, path, value, held)
    assert trace.stops.keys() == truth.stops.keys()
    shown = 0
    for stop, view in trace.stops.items():
        for variable, value in view.items():
            if target is None or variable[0][0] not in trace.in_memory:
                assert debugger.agrees(value, truth.stops[stop].get(variable)), (passes, target, stop, variable)
            shown += value is not None
    return shown


@pytest.mark.parametrize("seed", range(seeds(3, 30)))
@pytest.mark.parametrize("programs", [random_programs, loop_programs, twin_programs], ids=["any", "loops", "twins"])
def test_each_value_is_true_or_unknown(programs, seed):
    rng = random.Random(seed)
    source = with_stops(programs.generate(seed), rng).replace("subgroupAdd(", "(")  # One invocation runs alone.
    print("\n".join(f"{number} {line}" for number, line in enumerate(source.splitlines(), 1)))
    described = tools.glslang(source, f"-I{SHADER_FOLDER}", "-gV")
    truth = debugger.run(described, seed, watch_lines=True)
    assert compare(described, None, None, truth, seed) > len(truth.stops)
    compare(described, None, "gfx9", truth, seed)
    passes = LOOPS if programs is loop_programs else rng.choices(ANY_ORDER, k=12)
    compare(described, passes, None, truth, seed)


@pytest.mark.parametrize("seed", range(seeds(1, 30)))
def test_values_stay_true_in_lanes_that_resume_a_trip(seed):
    source = with_stops(uneven_programs.generate(seed), random.Random(seed))
    described = tools.glslang(source, f"-I{SHADER_FOLDER}", "-gV", env="vulkan1.2")
    truth = debugger.run(described, seed, watch_lines=True)
    for name in ("loop-collapse", "iteration-delay"):
        shown = compare(described, ["inline", name], None, truth, seed)
        assert shown > 3 * len(truth.stops) or seed, "the first program stops inside its loops"


@pytest.mark.parametrize("seed", range(seeds(1, 30)))
def test_values_stay_true_when_branches_are_reshaped(seed):
    source = with_stops(branch_programs.generate(seed, two_arms=True).replace(";", ";\n"), random.Random(seed))
    described = tools.glslang(source, "-gV")
    truth = debugger.run(described, seed, watch_lines=True)
    for name in ("branch-distribution", "branch-splitting"):
        assert compare(described, [name], None, truth, seed) > len(truth.stops)
