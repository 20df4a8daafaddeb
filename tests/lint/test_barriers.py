"""Barriers need a whole workgroup."""

import pytest

from support import tools
from tests.lint.shaders import Together, build, cases, check
from wavec.driver.lint import lint_module
from wavec.targets.built_in import DEFAULT_TARGET

CODE = "divergent-barrier"

FOUND = """
in a branch
if (LOCAL < count)
    barrier(); // warning
barrier();

after a return
if (ID >= count) return;
barrier(); // warning

uniform only in a subgroup
if (gl_SubgroupID == 0)
    barrier(); // warning

one finding for one cause
if (LOCAL >= count) return;
barrier(); // warning
for (uint i = 0; i < 4; i++) barrier();

under a mode that no small number selects
if (count == 4711) { if (source[ID] > 0)
    barrier(); // warning
}

in one workgroup of many
if (ID == 100000) return;
barrier(); // warning

on floats from a buffer
if (pairs[ID].y * 2 < 0.25) return;
barrier(); // warning

in a loop whose ends have different offsets
for (uint i = count + LOCAL; i < count + 2 * LOCAL; i += 64)
    barrier(); // warning

in a loop of uneven length
for (uint i = LOCAL; i < count; i += 128)
    barrier(); // warning

bounds that split a workgroup
for (uint i = LOCAL; i < 200; i += 128)
    barrier(); // warning
if (ID <= 128)
    barrier(); // warning
if (ID + 1 < 256)
    barrier(); // warning
if (ID < source[ID] * 128)
    barrier(); // warning

in a function
void wait() {
    barrier(); // warning
}
void main() { if (source[ID] > 0) wait(); }

under the result of an atomic
if (atomicAdd(flag, 1) == 0)
    barrier(); // warning
"""

SILENT = """
a tree reduction
partial[LOCAL] = source[ID];
for (uint step = 64; step > 0; step >>= 1) { barrier(); if (LOCAL < step) partial[LOCAL] += partial[LOCAL + step]; }

a whole workgroup returns
if (gl_WorkGroupID.x >= count || source[gl_WorkGroupID.x] == 0) return;
barrier();

bounds that are whole workgroups
if (ID >= 1024 || count * 128 <= int(ID) || gl_WorkGroupID.x * 128 + LOCAL >= 256) return;
for (uint i = gl_LocalInvocationID.x; i < 512; i += gl_WorkGroupSize.x) if (LOCAL < 200) barrier();

a flag in shared memory
while (true) {
    if (LOCAL == 0) flag = atomicAdd(result[0], 1);
    barrier();
    if (flag > count) break;
    barrier();
}

a count in a buffer that the shader writes
for (uint i = 0; i < result[0]; i++) { result[ID + 1] = i; barrier(); }

other barriers
if (LOCAL < count) { subgroupBarrier(); memoryBarrierShared(); }

a return from a function only
void work() { if (ID >= count) return; result[ID] = 1; }
void main() { work(); barrier(); }

a loop whose ends have the same offset
for (uint i = gl_WorkGroupID.x * count + LOCAL; i < (gl_WorkGroupID.x + 1) * count + LOCAL; i += which) barrier();

an axis of size one
if (gl_LocalInvocationID.y == 0 && gl_GlobalInvocationID.z < count) barrier();
"""
UNSETTLED = {
    "a bound that no invocation passes": "if (LOCAL / 16 >= 20) return;",
    "an atomic that only reads": "if (atomicOr(result[0], 0) != 0) return;",
    "a vote": "if (subgroupAny(source[ID] > 0)) return;",
    "shared memory of each invocation": "partial[LOCAL] = count; if (partial[LOCAL] > 0) return;",
    "a test that the branch around it decides": "if (count > 200) { if (LOCAL >= count) return; }",
    "a loop that never ends": "if (LOCAL > count) { while (true) {} }",
}
# The callback cannot be inlined, so the global stays one.
GLOBAL = """#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float words[]; };
uint tile = SOURCE.x;
float add_tile(const in uint row, const in uint column, const in float element) { return element + float(tile); }
void main() {
    if (tile >= 5) return;
    barrier();
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> matrix;
    coopMatLoad(matrix, words, 0, 16, 0);
    coopMatPerElementNV(matrix, matrix, add_tile);
    coopMatStore(matrix, words, 256, 16, 0);
}"""
ALL = Together(CODE, "comp", cases(FOUND) | cases(SILENT))


@pytest.mark.parametrize("name", cases(FOUND))
def test_found(name):
    assert ALL.check(name)


@pytest.mark.parametrize("name", cases(SILENT))
def test_silent(name):
    assert not ALL.check(name)


def test_a_workgroup_of_one_cannot_part():
    assert not check(CODE, "comp", "if (source[LOCAL] > atomicAdd(flag, 1)) barrier();", size=(1, 1))


def lint(spirv):
    result = lint_module(spirv, DEFAULT_TARGET, simulate=False)
    return result.findings, [reason for reason in result.unchecked if reason.startswith(CODE)]


def test_right_shaders_leave_nothing_open():
    assert lint(build("comp", Together(CODE, "comp", cases(SILENT)).body)) == ((), [])


def test_the_finding_tells_of_its_trial_and_counts_the_others():
    (finding,) = ALL.check("one finding for one cause")
    assert finding.message.endswith("of workgroup 0, invocation 0 did and 1 did not (and 1 more for the same cause)")


@pytest.mark.parametrize("name", UNSETTLED)
def test_what_no_trial_shows_is_left_open(name):
    findings, (reason,) = lint(build("comp", f"{UNSETTLED[name]}\n#line 70\nbarrier();"))
    assert not findings
    assert ":70: the condition may differ between invocations, but no trial" in reason


@pytest.mark.parametrize(("source", "suspects"), [("gl_WorkGroupID", 0), ("gl_LocalInvocationID", 1)])
def test_a_global_is_as_uniform_as_what_is_stored_in_it(source, suspects):
    findings, unchecked = lint(tools.glslang(GLOBAL.replace("SOURCE", source), env="vulkan1.3"))
    assert len(findings) + len(unchecked) == suspects


def test_a_size_that_is_left_to_specialization_is_tried_wide():
    source = "#version 460\nlayout(local_size_x_id = 0) in;\nvoid main() { if (gl_LocalInvocationID.x < 9) barrier(); }"
    assert [finding.code for finding in lint(tools.glslang(source))[0]] == [CODE]
