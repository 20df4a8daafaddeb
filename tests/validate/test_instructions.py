"""Instruction rules that the text cases cannot hold: those spirv-val lacks, and those about huge inputs."""

import pytest

import wavec

MODULE = """
OpCapability Shader
OpCapability SubgroupBallotKHR
OpCapability SubgroupVoteKHR
OpExtension "SPV_KHR_shader_ballot"
OpExtension "SPV_KHR_subgroup_vote"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%uvec4 = OpTypeVector %uint 4
%true = OpConstantTrue %bool
%one = OpConstant %uint 1
{declarations}
%main = OpFunction %void None %fn
%entry = OpLabel
{code}
OpReturn
OpFunctionEnd
"""


def codes(code, declarations=""):
    spirv = wavec.assemble(MODULE.format(code=code, declarations=declarations), env="vulkan1.2")
    return [diagnostic.code for diagnostic in wavec.validate(spirv, env="vulkan1.2")]


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("OpSubgroupBallotKHR %uvec4 %true", []),
        ("OpSubgroupBallotKHR %uint %true", ["group.result"]),
        ("OpSubgroupAnyKHR %bool %one", ["group.operand"]),
        ("OpSubgroupReadInvocationKHR %uint %one %one", []),
        ("OpSubgroupReadInvocationKHR %uint %one %true", ["group.operand"]),
    ],
)
def test_older_subgroup_instructions(instruction, expected):
    assert codes(f"%x = {instruction}") == expected


@pytest.mark.parametrize(("leaf", "expected"), [("%uint", []), ("%bool", ["composite.logical-copy"])])
def test_logical_copy_compares_each_pair_of_types_once(leaf, expected):
    """Written out as trees, these two types have 2**100 leaves."""
    lines = ["%a0 = OpTypeStruct %uint", f"%b0 = OpTypeStruct {leaf}"]
    lines += [f"%{side}{n + 1} = OpTypeStruct %{side}{n} %{side}{n}" for n in range(100) for side in "ab"]
    assert codes("%a = OpUndef %a100\n%b = OpCopyLogical %b100 %a", "\n".join(lines)) == expected
