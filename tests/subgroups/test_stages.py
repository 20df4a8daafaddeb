"""Lowered modules stay valid in every stage, and declare just what they use."""

import re

import pytest

import wavec
from subgroups.suites import HEADER, custom_target
from support import tools

ALONE = ["lower-subgroups"]
WORK = """
layout(binding = 0) buffer Data { uint data[]; };
uint work(uint x) { return subgroupShuffleUp(x, 1u) + gl_SubgroupGtMask.x + subgroupClusteredAdd(x, 4u); }
"""
STAGES = {
    "vert": "",
    "tesc": "layout(vertices = 3) out;",
    "tese": "layout(triangles) in;",
    "geom": "layout(points) in; layout(points, max_vertices = 1) out;",
    "frag": "",
    "comp": "",
    "mesh": "#extension GL_EXT_mesh_shader : require\nlayout(points, max_vertices = 1, max_primitives = 1) out;",
    **dict.fromkeys(["rgen", "rchit", "rahit"], "#extension GL_EXT_ray_tracing : require"),
}
MEMORY_MODEL = "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\n"


def lowered_text(spirv, env, target="simd8", passes=ALONE):
    lowered = wavec.optimize(spirv, env=env, passes=passes, target=target)
    tools.assert_valid(lowered, env)
    assert wavec.validate(lowered, env=env) == []
    return tools.disassemble(lowered)


def declared(text):
    return set(re.findall(r'Op(?:Capability|Extension) "?(\w+)', text)) - {"Shader"}


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage(stage):
    env = "vulkan1.1" if stage in ("vert", "frag", "geom") else "vulkan1.3"
    source = f"{HEADER}{STAGES[stage]}{WORK}void main() {{ data[0] = work(data[1]); }}"
    flags = ["-gVS"] if stage in ("frag", "comp") else []
    spirv = tools.glslang(source, *flags, stage=stage, env=env)
    for passes in (ALONE, None):
        text = lowered_text(spirv, env, passes=passes)
        (lane,) = re.findall(r"OpDecorate (%\w+) BuiltIn SubgroupLocalInvocationId", text)
        assert (f"OpDecorate {lane} Flat" in text) == (stage == "frag")
        assert (f"OpDecorate {lane} Volatile" in text) == (stage in ("rgen", "rchit"))
        assert "BuiltIn SubgroupGtMask" not in text
        assert "BuiltIn SubgroupLocalInvocationId" not in lowered_text(spirv, env, "vec4", passes)


def test_the_vulkan_memory_model_makes_the_load_volatile():
    source = f"{HEADER}{MEMORY_MODEL}{STAGES['rgen']}{WORK}void main() {{ data[0] = work(data[1]); }}"
    text = lowered_text(tools.glslang(source, stage="rgen", env="vulkan1.3"), "vulkan1.3")
    (lane,) = re.findall(r"OpDecorate (%\w+) BuiltIn SubgroupLocalInvocationId", text)
    assert set(re.findall(rf"OpLoad %uint {lane}\b(.*)", text)) == {" Volatile"}


@pytest.mark.parametrize(
    ("call", "target", "expected"),
    [
        ("subgroupRotate(x, 1u)", "simd8", {"GroupNonUniform", "GroupNonUniformShuffle"}),
        ("uint(subgroupQuadAny(x > 1))", "simd8", {"GroupNonUniform", "GroupNonUniformBallot"}),
        ("subgroupQuadSwapVertical(x) + subgroupAdd(x)", "vec4", {"GroupNonUniform"}),
        (
            "subgroupShuffleXor(x, 1u)",
            custom_target(4, ["relative_shuffle", "shuffle"]),
            {"GroupNonUniform", "GroupNonUniformBallot"},
        ),
    ],
)
def test_capabilities_and_extensions_follow_the_code(call, target, expected):
    source = f"{HEADER}{WORK.splitlines()[1]} void main() {{ uint x = data[1]; data[0] = {call}; }}"
    assert declared(lowered_text(tools.glslang(source), "vulkan1.2", target)) == expected


def test_spirv_1_0_gains_the_older_ballot_extension():
    source = f"{HEADER}{WORK.splitlines()[1]} void main() {{ data[0] = uint(allInvocationsEqualARB(data[1] > 0)); }}"
    spirv = tools.glslang(source, env="vulkan1.0")
    assert "SPV_KHR_shader_ballot" not in declared(tools.disassemble(spirv))
    assert {"SubgroupBallotKHR", "SPV_KHR_shader_ballot"} <= declared(lowered_text(spirv, "vulkan1.0"))


def shared_function(entry_points):
    """Three functions reach %swap, which exchanges the values of neighbouring lanes."""
    mains = "".join(
        f"%{name} = OpFunction %void None %Main\n%{name}0 = OpLabel\n{body}\nOpReturn\nOpFunctionEnd\n"
        for name, body in {
            "vertex": "%v = OpFunctionCall %uint %outer %one",
            "fragment": "%f = OpFunctionCall %uint %outer %one",
            "compute": """%i = OpLoad %uint %index
                %c = OpFunctionCall %uint %outer %i
                %slot = OpAccessChain %WordPointer %data %zero %i
                OpStore %slot %c""",
        }.items()
    )
    return f"""
        OpCapability Shader
        OpCapability GroupNonUniformShuffle
        OpMemoryModel Logical GLSL450
        {entry_points}
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %Words ArrayStride 4
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        %void = OpTypeVoid
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %one = OpConstant %uint 1
        %subgroup = OpConstant %uint 3
        %Main = OpTypeFunction %void
        %Unary = OpTypeFunction %uint %uint
        %Words = OpTypeRuntimeArray %uint
        %Data = OpTypeStruct %Words
        %DataPointer = OpTypePointer StorageBuffer %Data
        %WordPointer = OpTypePointer StorageBuffer %uint
        %InputPointer = OpTypePointer Input %uint
        %data = OpVariable %DataPointer StorageBuffer
        %index = OpVariable %InputPointer Input
        {mains}
        %outer = OpFunction %uint None %Unary
        %y = OpFunctionParameter %uint
        %outer0 = OpLabel
        %result = OpFunctionCall %uint %swap %y
        OpReturnValue %result
        OpFunctionEnd
        %swap = OpFunction %uint DontInline %Unary
        %x = OpFunctionParameter %uint
        %swap0 = OpLabel
        %swapped = OpGroupNonUniformShuffleXor %uint %subgroup %x %one
        OpReturnValue %swapped
        OpFunctionEnd"""


@pytest.mark.parametrize("env", ["vulkan1.1", "vulkan1.2"])
@pytest.mark.parametrize("passes", [ALONE, None])
def test_stages_that_cannot_share_a_variable_can_share_a_function(env, passes):
    entry_points = f"""
        OpEntryPoint Vertex %vertex "vertex"
        OpEntryPoint Fragment %fragment "fragment"
        OpEntryPoint GLCompute %compute "compute" %index {"%data" if env == "vulkan1.2" else ""}
        OpExecutionMode %fragment OriginUpperLeft
        OpExecutionMode %compute LocalSize 4 1 1"""
    spirv = tools.assemble(shared_function(entry_points), env)
    lowered_text(spirv, env, passes=passes)
    found = wavec.simulate(spirv, target="simd8", groups=1, buffers={(0, 0): bytes(16)}, passes=passes, env=env)
    assert list(found[0, 0][::4]) == [1, 0, 3, 2]


def test_one_function_as_the_entry_point_of_clashing_stages_is_declined_and_refused():
    text = shared_function('OpEntryPoint Vertex %vertex "vertex" OpEntryPoint MissKHR %vertex "miss"')
    rays = 'OpCapability RayTracingKHR OpExtension "SPV_KHR_ray_tracing" OpMemoryModel'
    spirv = tools.assemble(text.replace("OpMemoryModel", rays), "vulkan1.2")
    result = wavec.compile(spirv, target="simd8", passes=ALONE, remarks=True)
    assert result.spirv == spirv
    assert any("cannot share SubgroupLocalInvocationId" in remark.message for remark in result.remarks)
    assert all("lacks this form of OpGroupNonUniformShuffleXor" in entry.stats_error for entry in result.entry_points)
