"""Functions far deeper or longer than Python could recurse over."""

import wavec
from wavec.analysis.liveness import Liveness
from wavec.driver.analyze import Report
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.targets.built_in import DEFAULT_TARGET

MODULE = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 64 1 1
OpName %last "last"
OpDecorate %index BuiltIn LocalInvocationIndex
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%input = OpTypePointer Input %uint
%one = OpConstant %uint 1
%index = OpVariable %input Input
%main = OpFunction %void None %action
%entry = OpLabel
%v0 = OpLoad %uint %index
{}
OpReturn
OpFunctionEnd
"""


def test_divergence_passes_outward_through_a_thousand_nested_loops():
    depth = 1000
    lines = []
    for n in range(depth):
        lines.append(f"OpBranch %h{n} %h{n} = OpLabel")
        lines.append(f"%i{n} = OpPhi %uint %one {f'%h{n - 1}' if n else '%entry'} %j{n} %c{n}")
        lines.append(f"OpLoopMerge %m{n} %c{n} None")
    lines.append("OpBranch %body %body = OpLabel")
    for n in reversed(range(depth)):
        limit = "%v0" if n == depth - 1 else f"%j{n + 1}"  # Uniform inside the loop that has just ended.
        lines.append(f"OpBranch %c{n} %c{n} = OpLabel %j{n} = OpIAdd %uint %i{n} %one")
        lines.append(f"%t{n} = OpULessThan %bool %j{n} {limit} OpBranchConditional %t{n} %h{n} %m{n} %m{n} = OpLabel")
    lines.append("%last = OpCopyObject %uint %j0")
    spirv = wavec.assemble(MODULE.format("\n".join(lines)))
    assert wavec.validate(spirv) == []
    report = Report(spirv, DEFAULT_TARGET, "subgroup")
    assert [loop.divergent for loop in report.loops] == [True] * depth
    assert len(report.explain("last")[0]) == 3 * depth + 2
    assert max(loop.pressure["scalar"] for loop in report.loops) == depth


def test_live_sets_stay_narrow_in_a_long_function():
    lines = [f"OpBranch %b{n} %b{n} = OpLabel %v{n + 1} = OpIAdd %uint %v{n} %v0" for n in range(3000)]
    lines.append("%last = OpCopyObject %uint %one")
    module = Module()
    read_into(module, wavec.assemble(MODULE.format("\n".join(lines))))
    liveness = Liveness(module, module.functions[0])
    assert len(liveness.live_out(module.functions[0].blocks[-2])) == 2
    assert len(liveness.bit_of) == 3000 and max(liveness.bit_of.values()) < 4
    module.release()
