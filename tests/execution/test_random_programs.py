"""Random programs keep their results under -O, under each pass, and under passes in any order.

WAVEMILL_SEEDS=2000 tries more programs. A failure prints its program.
"""

import random

import pytest

from support import random_programs, tools
from support.execution import INVOCATIONS, SAFE_PASSES, SHADER_FOLDER, Baseline, distinct_results, some_passes
from support.sampling import seeds

SEEDS = seeds(8, 16)
BUILDS = (("vulkan1.0",), ("vulkan1.3",), ("vulkan1.1", "-g"), ("vulkan1.2", "-gVS"))
ORDERS_PER_PROGRAM = 2


@pytest.mark.parametrize("seed", range(SEEDS))
def test_same_buffers_after_any_passes(seed):
    source = random_programs.generate(seed)
    print(source)
    env, *flags = BUILDS[seed % len(BUILDS)]
    before = Baseline(tools.glslang(source, f"-I{SHADER_FOLDER}", *flags, env=env), env)
    assert distinct_results(before.buffers) > INVOCATIONS // 2

    before.check()
    for name in some_passes(seed):
        before.check([name])
    rng = random.Random(seed)
    for _ in range(ORDERS_PER_PROGRAM):
        before.check(rng.choices(sorted(SAFE_PASSES), k=rng.randint(2, 16)))


def test_a_seed_fixes_the_program():
    assert random_programs.generate(7) == random_programs.generate(7) != random_programs.generate(8)
