"""Every mutant of a shader in which each instruction matters is a mismatch."""

from random import Random

import pytest

import wavec
from support import mutation, tools

ENV = "vulkan1.2"
SOURCE = """#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { int data[]; };
layout(push_constant) uniform Parameters { int limit; };
shared int tile[64];
void main() {
    uint id = gl_LocalInvocationIndex;
    tile[id] = data[gl_GlobalInvocationID.x];
    barrier();
    int other = tile[id ^ 37];
    if (other < 1000) data[gl_GlobalInvocationID.x] = other - limit;
    else data[gl_GlobalInvocationID.x] = 7;
}
"""


@pytest.fixture(scope="module")
def original():
    return tools.glslang(SOURCE, env=ENV)


@pytest.fixture(scope="module")
def mutants(original):
    return list(mutation.mutants(original, ENV, Random(0), 3))


def test_a_seed_gives_the_same_distinct_mutants(original, mutants):
    assert list(mutation.mutants(original, ENV, Random(0), 3)) == mutants
    assert len({mutant.spirv for mutant in mutants}) == len(mutants)


@pytest.mark.parametrize("kind", mutation.KINDS)
def test_each_kind_is_a_mismatch(original, mutants, kind):
    chosen = [mutant for mutant in mutants if mutant.kind == kind]
    assert chosen
    for mutant in chosen:
        (entry,) = wavec.verify(original, mutant.spirv, env=ENV)
        assert entry.verdict == "mismatch", mutant.change
