"""Unusual control flow keeps its results under -O and under passes in any order. WAVEMILL_SEEDS=2000 tries more."""

import random

import pytest

from passes import case_files, odd_programs
from support import tools
from support.sampling import seeds
from wavec.passes.registry import PASS_NAMES

ENV = "vulkan1.1"


@pytest.mark.parametrize("seed", range(seeds(20, 40)))
def test_same_buffer_after_any_passes(seed):
    before = case_files.build(odd_programs.generate(seed))
    tools.assert_valid(before, ENV)
    expected = case_files.buffer_after(before)
    rng = random.Random(seed)
    for passes in (None, ["ssa", *rng.choices(PASS_NAMES, k=8)], rng.choices(PASS_NAMES, k=12)):
        assert case_files.buffer_after(case_files.optimized(before, ENV, passes)) == expected, passes
