"""`group-loads` and `interleave` on random programs whose loads, stores and exits stand in each other's way."""

import os
import random

import pytest

import wavec
from support import tools
from support.execution import SHADER_FOLDER, Baseline

SEEDS = range(int(os.environ.get("WAVEMILL_SEEDS", 3)))
HEADING = """#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#include "common.glsl"
layout(constant_id = 7) const uint FEW = 3;
shared uint tile[32 * 4];
#define TILE(k) tile[LOCAL * 4u + (uint(k) & 3u)]
void main() {
    uint a = ID, b = salt, hash = 0u, own[4] = uint[](1u, 2u, 3u, ID);
    for (uint k = 0u; k < 4u; k++) TILE(k) = k + ID;
"""


def value(rng, names, depth=2):
    if not depth or rng.random() < 0.3:
        return rng.choice([*names, f"{rng.randrange(9)}u"])
    forms = ["IN({})"] * 4 + ["SCRATCH({})", "TILE({})", "own[{} & 3u]", "({} + {})", "uint(float({} & 63u) * 0.5)"]
    return rng.choice(forms).format(value(rng, names, depth - 1), value(rng, names, depth - 1))


def statements(rng, names, depth):
    lines = []
    for _ in range(rng.randint(2, 3 + 2 * depth)):
        one, other = value(rng, names), value(rng, names, 1)
        kind = rng.choices(["use", "store", "if", "loop", "exit"], [6, 2, 3 * depth, depth, 0.3])[0]
        if kind == "use":
            lines.append(rng.choice([f"NOTE(hash, {one});", f"NOTE(hash, {one});", f"{rng.choice('ab')} = {one};"]))
        elif kind == "store":
            lines.append(rng.choice(["SCRATCH({}) = {};", "TILE({}) = {};", "own[{} & 3u] = {};"]).format(other, one))
        elif kind == "if":
            condition = f"({other} & 1u) == 0u" + rng.choice(["", f" && {one} > 2u"])
            lines.append(f"if ({condition}) {{ {statements(rng, names, depth - 1)} }}")
            lines += [f"else {{ {statements(rng, names, depth - 1)} }}"] * rng.randrange(2)
        elif kind == "loop":
            trip, limit = f"t{depth}", rng.choice(["FEW", "FEW + 7u", "FEW - 3u", "rounds"])
            body = statements(rng, [*names, trip, trip], depth - 1)
            lines.append(f"[[unroll]] for (uint {trip} = 0u; {trip} < {limit}; {trip}++) {{ {body} }}")
        else:
            leave = rng.choice(["return", "break", "continue"]) if names[-1].startswith("t") else "return"
            lines.append(f"if (({other} & 7u) == 1u) {{ OUT(1) = hash; {leave}; }}")
    return "\n".join(lines)


def program(seed):
    body = statements(random.Random(seed), ["a", "b", "ID"], 2)
    return f"{HEADING}{body}\nOUT(0) = hash + a + b + own[a & 3u] + TILE(b);\n}}\n"


@pytest.mark.parametrize("seed", SEEDS)
def test_random_programs_give_the_same_buffers(seed):
    print(source := program(seed))
    before = Baseline(tools.glslang(source, f"-I{SHADER_FOLDER}", env="vulkan1.2"), "vulkan1.2")
    before.check(["O", "group-loads=64", "interleave"])
    before.check(["group-loads", "interleave", "ssa", "group-loads=8"])


def test_a_loop_loads_its_first_trips_ahead_and_the_rest_as_before():
    """Its 11 trips are more than the array holds."""
    before = Baseline(tools.glslang(SHADER_FOLDER / "guarded_loads.comp", env="vulkan1.3"), "vulkan1.3")
    plain, grouped = (wavec.disassemble(before.check(passes)) for passes in (["Os"], ["Os", "group-loads"]))
    assert grouped.count("OpLoopMerge") > plain.count("OpLoopMerge")
    assert grouped.count("OpVariable") > plain.count("OpVariable")
