"""`wavec lint`: its three formats and its exit status."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest

import wavec
from tests.lint.shaders import build

FLAWED = """
#extension GL_GOOGLE_cpp_style_line_directive : require
void main() {
#line 7 "dir/my shader.comp"
    for (uint i = 0; i < count; i++) result[ID * 16 + i] = i;
    if (ID > 3)
        barrier();
}
"""
CODES = ["uncoalesced-access", "divergent-barrier"]


@pytest.fixture(scope="module")
def flawed_spirv():
    return build("comp", FLAWED)


@pytest.fixture
def flawed(flawed_spirv, sample):
    Path("flawed.spv").write_bytes(flawed_spirv)
    Path("junk.spv").write_bytes(b"junk")
    return flawed_spirv


def test_text_gives_lines_and_causes(run, flawed):
    result = run("lint", "flawed.spv")
    assert (result.status, result.err) == (0, "")
    assert b"flawed.spv: dir/my shader.comp:9: warning: only some invocations" in result.out
    assert b"dir/my shader.comp:8: because the built-in GlobalInvocationId" in result.out
    assert run("lint", stdin=flawed).out == result.out.replace(b"flawed.spv", b"<stdin>")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("flawed.spv --fail-on warning", 1),
        ("flawed.spv --fail-on warning --disable Divergent-Barrier", 0),
        ("flawed.spv --fail-on note --disable divergent-barrier", 1),
        ("flawed.spv --fail-on note --disable divergent-barrier --target vec4", 0),
        ("flawed.spv --target-env vulkan1.0", 1),
        ("junk.spv flawed.spv", 1),
        ("missing.spv junk.spv", 2),
        ("flawed.spv --disable barrier", 2),
    ],
)
def test_exit_status(run, flawed, arguments, status):
    assert run("lint", *arguments.split()).status == status


def test_json_has_what_python_gets_and_one_bad_file_stops_nothing(run, flawed):
    junk, good = json.loads(run("lint", "junk.spv", "flawed.spv", "--json").out)
    assert (junk["findings"], junk["diagnostics"][0]["code"]) == ([], "binary.magic")
    assert [finding["code"] for finding in good["findings"]] == CODES
    assert good["findings"] == json.loads(json.dumps([asdict(finding) for finding in wavec.lint(flawed)]))
    with pytest.raises(wavec.InvalidModuleError):
        wavec.lint(b"junk")


def test_sarif(run, flawed):
    Path("no lines.spv").write_bytes(wavec.optimize(flawed, passes=["strip-debug"]))
    result = run("lint", "flawed.spv", "no lines.spv", "junk.spv", "--format", "sarif", "-o", "out.sarif")
    assert (result.out, "junk.spv: error" in result.err) == (b"", True)
    log = json.loads(Path("out.sarif").read_text())
    (only,) = log["runs"]
    assert log["version"] == "2.1.0"
    rules = only["tool"]["driver"]["rules"]
    assert [(item["ruleId"], rules[item["ruleIndex"]]["id"]) for item in only["results"]] == [(c, c) for c in CODES] * 2
    with_lines, without = (item["locations"][0]["physicalLocation"] for item in only["results"][1::2])
    assert with_lines == {"artifactLocation": {"uri": "dir/my%20shader.comp"}, "region": {"startLine": 9}}
    assert (without["artifactLocation"]["uri"], list(without["region"])) == ("no%20lines.spv", ["byteOffset"])
    flow = only["results"][1]["codeFlows"][0]["threadFlows"][0]["locations"]
    assert "GlobalInvocationId" in flow[0]["location"]["message"]["text"]
    (invocation,) = only["invocations"]
    assert (invocation["executionSuccessful"], invocation["toolExecutionNotifications"][0]["level"]) == (False, "error")


def test_a_fault_in_the_lint_is_no_clean_report(run, flawed, monkeypatch):
    monkeypatch.setattr("wavec.driver.lint.run_rules", lambda *_, **__: [][0])
    result = run("lint", "flawed.spv")
    assert (result.status, "internal error in lint" in result.err) == (1, True)
