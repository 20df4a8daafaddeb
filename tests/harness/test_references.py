import pytest

from support import corpus, tools
from support.counting import count_instructions
from support.execution import SHADER_FOLDER

PACKED = """#version 460
#extension GL_EXT_scalar_block_layout : require
layout(scalar, binding = 0) buffer Data { vec3 points[]; };
void main() { points[0] = points[1]; }
"""


def test_layout_flags_reach_the_validator():
    spirv = tools.glslang(PACKED, env="vulkan1.0")
    assert "stride" in tools.validate(spirv, "vulkan1.0")
    assert tools.validate(spirv, "vulkan1.0 --scalar-block-layout") is None


def test_text_survives_a_round_trip():
    spirv = tools.glslang(PACKED)
    assert tools.assemble(tools.disassemble(spirv, raw_ids=True), "vulkan1.2", preserve_ids=True)[20:] == spirv[20:]


def test_bad_text_is_refused():
    with pytest.raises(tools.RefusedError, match="OpNonsense"):
        tools.assemble("OpNonsense")


def test_verdicts_and_counts_agree_with_the_manifest():
    for module in corpus.modules(valid=True)[::10]:
        spirv = module.spirv()
        tools.assert_valid(spirv, module.env)
        assert count_instructions(spirv) == module.instructions, module.path


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
def test_glslangs_library_gives_what_its_program_gives(env):
    source = SHADER_FOLDER / "loop_swap.comp"
    assert tools.glslang(source, env=env) == tools.glslang_program(source, env=env)
    with pytest.raises(tools.RefusedError, match="undeclared"):
        tools.glslang("#version 460\nvoid main() { x; }", env=env)
