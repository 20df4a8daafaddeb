"""Random programs keep their results under the vector and memory passes. WAVEMILL_SEEDS=500 tries more of them."""

import os
import random
import re

import pytest

import wavec
from passes import composite_programs
from passes.case_files import buffer_after, optimized
from support import tools
from support.execution import SHADER_FOLDER, Baseline

SEEDS = int(os.environ.get("WAVEMILL_SEEDS", "6"))
BUILDS = (("vulkan1.0",), ("vulkan1.3",), ("vulkan1.1", "-gVS"), ("vulkan1.2", "-gVS"))
PASSES = ["vector-dce", "copy-prop-arrays", "fold", "adce", "local-single-block", "local-single-store", "sroa", "ssa"]


@pytest.mark.parametrize("seed", range(2 * SEEDS))
def test_dead_components_do_not_matter(seed):
    before = composite_programs.assembled_values(seed)
    tools.assert_valid(before, "vulkan1.1")
    alone = optimized(before, "vulkan1.1", ["vector-dce"])
    assert len(alone) < len(before)
    assert optimized(alone, "vulkan1.1", ["vector-dce"]) == alone
    expected = buffer_after(before)
    for passes in (["vector-dce"], ["fold", "vector-dce", "fold"], None):
        assert buffer_after(optimized(before, "vulkan1.1", passes)) == expected, passes
    # A driver may well give an undefined lane the old value. The simulator poisons it.
    assert wavec.compile(before, passes=["vector-dce"], verify=True).entry_points[0].verdict == "verified"


@pytest.mark.parametrize("seed", range(SEEDS))
def test_copies_read_the_same(seed):
    source = composite_programs.copying_source(seed)
    print(source)
    env, *flags = BUILDS[seed % len(BUILDS)]
    before = Baseline(tools.glslang(source, f"-I{SHADER_FOLDER}", *flags, env=env), env)
    before.check(["copy-prop-arrays"])
    before.check(["inline", "private-to-local", "ssa", "copy-prop-arrays"])
    before.check(["inline", *random.Random(seed).choices(PASSES, k=8)])
    before.check()


@pytest.mark.parametrize(
    ("env", "code"),
    [
        ("vulkan1.0", "Item c[2] = fixedItems; OUT(0) = c[ID & 1u].row[ID % 3u];"),
        ("vulkan1.2", "Item c[2] = fixedItems; OUT(0) = c[ID & 1u].row[ID % 3u];"),
        ("vulkan1.0", "uint i = ID & 1u; Item c = given[i].items[i]; OUT(0) = c.row[ID % 3u];"),
        ("vulkan1.0", "uint c[3]; for (int k = 0; k < 3; k++) c[k] = fixedItems[1].row[k]; OUT(0) = c[ID % 3u];"),
    ],
    ids=["member-by-member", "logical-copy", "element", "loop"],
)
def test_the_copies_that_glslang_makes_go(env, code):
    source = composite_programs.COPY_DECLARATIONS + f"void main() {{ {code} }}"
    before = Baseline(tools.glslang(source, f"-I{SHADER_FOLDER}", env=env), env)
    assert "%c = OpVariable" in tools.disassemble(before.spirv)
    assert "%c = OpVariable" not in tools.disassemble(before.check(["copy-prop-arrays"]))
    assert not re.search(r"OpVariable \S+ Function", tools.disassemble(before.check()))
