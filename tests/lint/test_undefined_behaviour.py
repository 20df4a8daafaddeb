"""Undefined behaviour and races in which no input has a part."""

import pytest

import wavec
from tests.lint.shaders import build, source

CODE = "undefined-behaviour"
FOUND = {
    "a branch on an undefined value": "uint unset;\nif (unset > 1u) // warning\nresult[ID] = 1u;",
    "a store to shared memory at an undefined address": "partial[LOCAL + 1u] = 1u; // warning",
    "a division by zero": "result[ID] = 100u / LOCAL; // warning",
    "a missing barrier": "partial[LOCAL] = LOCAL;\nresult[ID] = partial[LOCAL ^ 1u]; // warning",
    "writes that collide": "flag = LOCAL; // warning",
}
LEFT_ALONE = {
    "an index from a buffer": "partial[source[ID] + 200u] = 1u;",
    "a divisor from a buffer": "result[ID] = 100u / source[ID];",
    "a count that keeps the index in range": "if (LOCAL < count) partial[LOCAL + 1u] = 1u;",
    "a value that an input may set": "uint maybe; if (count > 2u) maybe = 1u; if (maybe > 0u) result[ID] = 1u;",
    "a scatter": "result[source[ID]] = ID;",
    "a dispatch of one workgroup": "result[LOCAL] = ID;",
    "writes that agree": "flag = 1u; barrier(); result[ID] = flag;",
    "a barrier between": "partial[LOCAL] = LOCAL; barrier(); result[ID] = partial[LOCAL ^ 1u];",
    "atomics": "if (LOCAL == 0u) flag = 0u; barrier(); result[ID] = atomicAdd(flag, 1u);",
    "a buffer of unknown length": "result[ID + 1000000u] = result.length();",
    "an index that goes by the size of a wave": "partial[gl_SubgroupSize * 4u] = 1u;",
    "a value that is never used": "uint unset; uint copy = unset; result[ID] = 1u;",
}


def findings(body):
    return [finding for finding in wavec.lint(build("comp", body, flags=())) if finding.code == CODE]


@pytest.mark.parametrize("case", FOUND)
def test_it_is_found_at_its_line(case):
    body = FOUND[case]
    (finding,) = [each for each in wavec.lint(build("comp", body)) if each.code == CODE]
    assert source("comp", body).splitlines()[finding.source_line - 1].endswith("// warning")
    assert finding.message.startswith("whatever the inputs") and finding.causes


@pytest.mark.parametrize("case", LEFT_ALONE)
def test_what_some_inputs_avoid_is_left_alone(case):
    assert findings(LEFT_ALONE[case]) == []


def test_the_cause_is_where_the_value_became_undefined():
    (finding,) = findings(FOUND["a store to shared memory at an undefined address"])
    assert "OpStore" in finding.instruction and "out of range" in finding.message
    assert "OpAccessChain" in finding.causes[0].instruction


def test_a_compile_looks_for_it_only_if_it_verifies():
    spirv = build("comp", FOUND["writes that collide"], flags=())
    found = [wavec.compile(spirv, lint=True, verify=verify).lint.findings for verify in (False, True)]
    assert [[finding.code for finding in each] for each in found] == [[], [CODE]]
