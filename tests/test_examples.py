from pathlib import Path

import pytest

import wavec
from support import tools
from support.counting import count_instructions
from wavemill.inputs.discovery import find_inputs

ROOT = Path(__file__).parents[1]
BINARIES = sorted((ROOT / "examples").glob("*.spv"))
GLSLANG_VERSION = (16, 6)


@pytest.mark.parametrize("binary", BINARIES, ids=lambda path: path.name)
def test_an_example_is_valid_before_and_after_optimisation(binary):
    spirv = binary.read_bytes()
    tools.assert_valid(spirv, "vulkan1.2")
    assert wavec.validate(spirv) == []
    optimized = wavec.optimize(spirv)
    tools.assert_valid(optimized, "vulkan1.2")
    assert 0 < count_instructions(optimized) != count_instructions(spirv)


def test_each_source_has_a_binary():
    sources = {path.name for path in (ROOT / "example-sources").iterdir()}
    assert sources == {binary.stem for binary in BINARIES}


def test_the_examples_need_no_front_end():
    """`make run` compiles them on a machine that has none."""
    inputs = find_inputs([str(ROOT / "examples")])
    assert ([file.name for file in inputs.files], inputs.sources, inputs.skipped) == (
        [b.name for b in BINARIES],
        [],
        [],
    )


def test_the_binaries_stem_from_the_sources(tmp_path):
    tools.require("glslangValidator", GLSLANG_VERSION)
    tools.run("sh", ROOT / "scripts/build_examples.sh", tmp_path)
    stale = [binary.name for binary in BINARIES if binary.read_bytes() != (tmp_path / binary.name).read_bytes()]
    assert not stale, "run `make examples`"
