"""Results that differ between waves of 32 and of 64 lanes."""

import subprocess
import sys

import pytest

import wavec
from tests.lint.shaders import build, cases, check
from wavec.driver.lint import lint_module
from wavec.targets.built_in import DEFAULT_TARGET

CODE = "wave-size-dependence"

FOUND = """
a ballot cut to 32 bits
result[ID] = bitCount(subgroupBallot(source[ID] > 2).x); // warning

a reduction that counts on two waves
uint sum = subgroupAdd(source[ID]); // warning
if (LOCAL % 64 == 0) partial[LOCAL / 64] = sum;
barrier();
if (LOCAL == 0) result[gl_WorkGroupID.x] = partial[0] + partial[1];

floats
pairs[ID].y = subgroupAdd(pairs[ID].x); // warning

a built-in alone
result[ID] = gl_SubgroupInvocationID; // warning
"""

SILENT = """
a reduction for any size
uint sum = subgroupAdd(source[ID]);
if (subgroupElect()) partial[gl_SubgroupID] = sum;
barrier();
if (LOCAL == 0) for (uint i = 0; i < gl_NumSubgroups; i++) result[gl_WorkGroupID.x] += partial[i];

floats summed in another order
float sum = subgroupAdd(pairs[ID].x - 0.5);
if (subgroupElect()) partial[gl_SubgroupID] = floatBitsToUint(sum);
barrier();
float total = 0;
for (uint i = 0; i < gl_NumSubgroups; i++) total += uintBitsToFloat(partial[i]);
pairs[ID].y = total;

one atomic for each wave
uint sum = subgroupAdd(source[ID]);
if (subgroupElect()) atomicAdd(result[0], sum);

a vote that only saves work
if (subgroupAny(source[ID] > 6)) result[ID] += source[ID] > 6 ? 1 : 0;

neighbours
result[ID] = subgroupShuffleXor(source[ID], 1) + subgroupQuadSwapDiagonal(source[ID]);

a lane that only the wider wave has
result[ID] = subgroupShuffle(source[ID], 40);
"""


@pytest.mark.parametrize("name", cases(FOUND))
def test_found(name):
    (finding,) = check(CODE, "comp", cases(FOUND)[name])
    assert "in waves of 32 and" in finding.message


@pytest.mark.parametrize("name", cases(SILENT))
def test_silent(name):
    assert not check(CODE, "comp", cases(SILENT)[name])


def test_a_fragment_shader():
    check(CODE, "frag", "color = vec4(subgroupMax(uv.x)); // warning")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("if (subgroupElect()) result[0] = gl_SubgroupID;", "data race"),
        ("if (subgroupElect()) result[ID] = atomicAdd(source[0], 1);", "order of atomic operations"),
        ("partial[gl_SubgroupID * 64 + gl_SubgroupInvocationID] = 1; result[ID] = gl_SubgroupSize;", "undefined"),
    ],
)
def test_a_difference_with_another_explanation_is_no_finding_and_no_pass_either(body, reason):
    report = lint_module(build("comp", body), DEFAULT_TARGET, simulate=True)
    assert not report.findings
    (gap,) = report.unchecked
    assert reason in gap


def test_a_module_without_subgroups_is_not_simulated():
    script = "import sys, wavec; assert wavec.lint(sys.stdin.buffer.read()); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], input=build("comp", "if (ID > 3) barrier();"), check=True)


def test_a_compile_simulates_only_when_it_verifies_and_times_the_lint_apart():
    spirv = build("comp", "result[ID] = gl_SubgroupSize;")
    plain, verified = (wavec.compile(spirv, lint=True, verify=verify) for verify in (False, True))
    assert (plain.lint.findings, "needs verification" in plain.lint.unchecked[0]) == ((), True)
    assert [finding.code for finding in verified.lint.findings] == [CODE]
    assert verified.seconds == pytest.approx(sum(phase.seconds for phase in verified.phases), rel=0.1)
    assert verified.lint.seconds > 0


def test_a_compile_outlives_a_fault_in_its_lint(monkeypatch):
    monkeypatch.setattr("wavec.driver.lint.run_rules", lambda *_, **__: [][0])
    result = wavec.compile(build("comp", ""), lint=True)
    assert result.spirv
    assert "IndexError" in result.lint.error
