"""A boolean that is made in a loop and read after it.

Run as a script, this prints what the lanes get when plain dominance stands in for lane dominance. That needs the
interpreted source, because compiled code cannot be patched.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import wavec
from support.simulation import executable_of, words
from wavec.analysis.divergence import lane_dominance
from wavec.analysis.dominators import dominators_of
from wavec.backend.allocate import allocate
from wavec.backend.lower import lower
from wavec.simulator.inputs import Inputs
from wavec.targets.built_in import TARGETS

LANES, LIMIT = 8, 6
# for (i = 0; ; i++) { odd = ((i + SALT) & 1) != 0; if (FIRST) break; if (SECOND) break; }  words[lane] = odd ? 1 : 2;
SHADER = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %buffer
OpExecutionMode %main LocalSize {lanes} 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%words = OpTypeRuntimeArray %uint
%Buffer = OpTypeStruct %words
%input = OpTypePointer Input %uint
%to_word = OpTypePointer StorageBuffer %uint
%to_Buffer = OpTypePointer StorageBuffer %Buffer
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%limit = OpConstant %uint {limit}
%index = OpVariable %input Input
%buffer = OpVariable %to_Buffer StorageBuffer
%main = OpFunction %void None %action
%entry = OpLabel
%lane = OpLoad %uint %index
%pair = OpShiftRightLogical %uint %lane %one
OpBranch %loop
%loop = OpLabel
%i = OpPhi %uint %zero %entry %next %latch
%sum = OpIAdd %uint %i {salt}
%bit = OpBitwiseAnd %uint %sum %one
%odd = OpINotEqual %bool %bit %zero
%uniform = OpIEqual %bool %i %limit
%divergent = OpIEqual %bool %i %lane
OpLoopMerge %done %latch None
OpBranchConditional %{first} %done %body
%body = OpLabel
OpBranchConditional %{second} %done %latch
%latch = OpLabel
%next = OpIAdd %uint %i %one
OpBranch %loop
%done = OpLabel
%result = OpSelect %uint %odd %one %two
%word = OpAccessChain %to_word %buffer %zero %lane
OpStore %word %result
OpReturn
OpFunctionEnd
"""
CASES = [(first, salt) for first in ("uniform", "divergent") for salt in ("%zero", "%pair")]


def expected(salt):
    return [2 - (min(lane, LIMIT) + (lane >> 1 if salt == "%pair" else 0)) % 2 for lane in range(LANES)]


def simulate(first, salt, target):
    """Each lane's word, or None where it is undefined."""
    second = "divergent" if first == "uniform" else "uniform"
    spirv = wavec.assemble(SHADER.format(lanes=LANES, limit=LIMIT, first=first, second=second, salt=salt))
    assert wavec.validate(spirv) == []
    (program,) = lower(spirv, TARGETS[target])
    allocate(program)
    return words(executable_of(program).run(Inputs(buffers={(0, 0): [bytes(4 * LANES)]})))


@pytest.mark.parametrize("target", ["wave4", "gfx10-wave32", "gfx9", "simd8"])
@pytest.mark.parametrize(("first", "salt"), CASES)
def test_every_lane_keeps_the_boolean_of_its_own_last_trip(first, salt, target):
    assert simulate(first, salt, target) == expected(salt)


def test_plain_dominance_gives_wrong_values():
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(str(Path(__file__).parents[2] / each) for each in ("compiler", "tests"))
    }
    output = subprocess.run([sys.executable, __file__], env=environment, stdout=subprocess.PIPE, check=True).stdout
    for (_, salt), found in zip(CASES, json.loads(output), strict=True):
        assert found[LIMIT:] == expected(salt)[LIMIT:], "the lanes of the last trip have nothing to lose"
        assert found != expected(salt)


if __name__ == "__main__":
    lane_dominance.lane_dominates = lambda _, above, below: dominators_of(above.function).dominates(above, below)
    print(json.dumps([simulate(*case, "gfx10-wave32") for case in CASES]))
