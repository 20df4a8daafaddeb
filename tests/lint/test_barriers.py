"""Barriers need a whole workgroup."""

import pytest

from tests.lint.shaders import Together, cases, check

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
if (subgroupAny(source[ID] > 0))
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

an axis of size one
if (gl_LocalInvocationID.y == 0 && gl_GlobalInvocationID.z < count) barrier();
"""
ALL = Together(CODE, "comp", cases(FOUND) | cases(SILENT))


@pytest.mark.parametrize("name", cases(FOUND))
def test_found(name):
    assert ALL.check(name)


@pytest.mark.parametrize("name", cases(SILENT))
def test_silent(name):
    assert not ALL.check(name)


def test_a_workgroup_of_one_cannot_part():
    assert not check(CODE, "comp", "if (source[LOCAL] > atomicAdd(flag, 1)) barrier();", size=(1, 1))
