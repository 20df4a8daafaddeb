"""The universal limits, and modules far deeper or longer than Python could recurse over."""

import pytest

import wavec

MODULE = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main"
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%t0 = OpTypeInt 32 0
%true = OpConstantTrue %bool
%one = OpConstant %t0 1
{declarations}
%main = OpFunction %void None %fn
%b0 = OpLabel
{body}
OpReturn
OpFunctionEnd
"""


def codes(declarations=(), body=()):
    text = MODULE.format(declarations="\n".join(declarations), body="\n".join(body))
    return [diagnostic.code for diagnostic in wavec.validate(wavec.assemble(text, env="vulkan1.1"))]


def nested_selections(depth):
    opening = [
        f"OpSelectionMerge %m{n} None OpBranchConditional %true %b{n + 1} %m{n} %b{n + 1} = OpLabel"
        for n in range(depth)
    ]
    return codes(body=opening + [f"OpBranch %m{n} %m{n} = OpLabel" for n in reversed(range(depth))])


def nested_structures(depth):
    return codes([f"%t{n + 1} = OpTypeStruct %t{n}" for n in range(depth)])


def members(count):
    return codes(["%wide = OpTypeStruct" + " %t0" * count])


def parameters(count):
    return codes(["%wide = OpTypeFunction %void" + " %t0" * count])


def cases(count):
    targets = " ".join(f"{n} %end" for n in range(count))
    return codes(body=[f"OpSelectionMerge %end None OpSwitch %one %end {targets} %end = OpLabel"])


def global_variables(count):
    return codes(["%ptr = OpTypePointer Private %t0", *(f"%v{n} = OpVariable %ptr Private" for n in range(count))])


@pytest.mark.parametrize(
    ("build", "limit", "code"),
    [
        (nested_selections, 1023, "limit.nesting"),
        (nested_structures, 255, "limit.struct-depth"),
        (members, 16_383, "limit.members"),
        (parameters, 255, "limit.parameters"),
        (cases, 16_383, "limit.cases"),
        (global_variables, 65_535, "limit.variables"),
    ],
)
def test_a_limit_may_be_reached_but_not_passed(build, limit, code):
    assert build(limit) == []
    assert build(limit + 1) == [code]


def test_deeply_nested_arrays():
    arrays = [f"%t{n + 1} = OpTypeArray %t{n} %one" for n in range(5000)]
    assert codes([*arrays, "%null = OpConstantNull %t5000"]) == []


def test_a_long_ladder_of_breaks():
    ladder = [f"OpBranchConditional %true %exit %b{n + 1} %b{n + 1} = OpLabel" for n in range(10_000)]
    loop = ["OpBranch %loop %loop = OpLabel OpLoopMerge %exit %latch None", *ladder]
    assert codes(body=[*loop, "OpBranch %latch %latch = OpLabel OpBranch %loop %exit = OpLabel"]) == []


@pytest.mark.parametrize(
    ("ending", "expected"),
    [("OpReturn", []), ("OpKill", ["fragment.stage"]), ("%r = OpFunctionCall %void %f0 OpReturn", ["call.recursion"])],
)
def test_a_long_chain_of_calls(ending, expected):
    bodies = [f"%r{n} = OpFunctionCall %void %f{n + 1} OpReturn" for n in range(3000)] + [ending]
    chain = [f"%f{n} = OpFunction %void None %fn %l{n} = OpLabel {body} OpFunctionEnd" for n, body in enumerate(bodies)]
    assert codes(chain, ["%first = OpFunctionCall %void %f0"]) == expected
