import json
import re
from dataclasses import asdict, replace
from pathlib import Path

import pytest

import wavec
from support import tools
from support.execution import SHADER_FOLDER
from wavec.records.verdicts import Verification


@pytest.fixture
def change_entry_point(monkeypatch):
    """Makes every compile report these fields."""

    def change(**fields):
        def compile_and_change(*arguments, **options):
            compilation = wavec.compile(*arguments, **options | {"verify": False})
            return replace(compilation, entry_points=(replace(compilation.entry_points[0], **fields),))

        monkeypatch.setattr("wavec.api.compile", compile_and_change)

    return change


def test_statistics_as_text(run, sample):
    result = run("compile", "a.spvasm", "--target", "GFX9")
    stats = wavec.compile(sample.spirv, target="gfx9").entry_points[0].stats
    assert (result.status, result.err) == (0, "")
    assert result.out.startswith(b"fragment 'main' on gfx9\n")
    assert f"{stats.vgprs} VGPRs, {stats.sgprs} SGPRs".encode() in result.out
    assert b"verdict" not in result.out


def test_json_holds_what_the_library_returns(run, sample):
    document = json.loads(run("compile", "a.spv", "--json", "--passes", "", "-o", "b.spv").out)
    compilation = wavec.compile(sample.spirv, passes=[])
    (record,) = document["entry_points"]
    assert (document["file"], document["target"]) == ("a.spv", "gfx10-wave32")
    assert record["stats"] == asdict(compilation.entry_points[0].stats)
    assert (record["verdict"], record["listing"]) == (None, None)
    assert Path("b.spv").read_bytes() == compilation.spirv


def test_the_listing_is_the_allocated_program(run):
    spirv = tools.glslang(SHADER_FOLDER / "shared_scan.comp")
    (record,) = json.loads(run("compile", "-", "--list", "--json", stdin=spirv).out)["entry_points"]
    code = record["listing"]
    assert max(map(int, re.findall(r"\bv(\d+)", code))) < 16
    assert " = split " in code
    assert "store shared[" in code and "barrier Workgroup" in code
    assert run("compile", "-", "--list", stdin=spirv).out.startswith(code.encode())


def test_a_module_on_standard_output_is_kept_apart_from_the_report(run, sample):
    result = run("compile", "a.spv", "-o", "-")
    assert result.out == wavec.optimize(sample.spirv)
    assert "VGPRs" in result.err


def test_verify_gives_the_verdict(run):
    result = run("compile", "a.spv", "--verify")
    assert result.status == 0
    assert re.search(rb"verdict +verified, \d+% of blocks run", result.out)


def test_a_mismatch_fails_and_writes_nothing(run, change_entry_point):
    change_entry_point(verification=Verification(verdict="mismatch", reason="colour differs", guilty_pass="fold"))
    result = run("compile", "a.spv", "--verify", "-o", "b.spv")
    assert result.status == 1
    assert re.search(rb"mismatch.*colour differs.*guilty pass +fold", result.out, re.DOTALL)
    assert not Path("b.spv").exists()


def test_missing_statistics_fail_with_their_reason(run, change_entry_point):
    change_entry_point(stats=None, stats_error="it is too large")
    result = run("compile", "a.spv", "--list")
    assert result.status == 1
    assert b"no statistics: it is too large" in result.out


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["a.spv", "--target", "gfx8"], 2, "unknown target 'gfx8'; choose one of gfx9"),
        (["missing.spv"], 2, "missing.spv: error: cannot read"),
        (["a.spv", "--env", "vulkan1.0"], 1, "a.spv: error:"),
    ],
)
def test_failures(run, arguments, status, message):
    result = run("compile", *arguments)
    assert (result.status, result.out) == (status, b"")
    assert message in result.err


def test_a_target_from_a_file_is_listed_under_its_name(run):
    Path("chip.toml").write_text('base = "gfx9"\nmax_waves_per_simd = 3')
    result = run("compile", "a.spv", "--target", "chip.toml", "--list")
    assert (result.status, b"on chip" in result.out, b"of 3 waves" in result.out) == (0, True, True)
