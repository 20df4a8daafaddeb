import json
import subprocess
import sys
from pathlib import Path

import pytest

import wavec
from support import tools
from wavec.build import is_compiled


def test_version(run):
    assert run("--version").out.decode() == f"wavec 0.1.0 ({'compiled' if is_compiled() else 'interpreted'})\n"


@pytest.mark.parametrize("command", ["opt", "val", "as", "dis"])
def test_help(run, command):
    assert run(command, "--help").out.startswith(f"usage: wavec {command}".encode())


@pytest.mark.parametrize("source", ["a.spv", "a.spvasm"])
@pytest.mark.parametrize(
    ("flags", "passes"),
    [
        ([], None),
        (["-O", "--validate-after-all", "--target-env=vulkan1.2", "--scalar-block-layout"], None),
        (["--passes", ""], []),
        (["--passes", "strip-unused, strip-debug"], ["strip-unused", "strip-debug"]),
        (["--strip-debug"], ["strip-debug", "O"]),
        (["--passes=", "--strip-debug"], ["strip-debug"]),
    ],
)
def test_opt_writes_what_the_library_returns(run, sample, source, flags, passes):
    result = run("opt", source, "-o", "new shader.spv", *flags)
    assert (result.status, result.out, result.err) == (0, b"", "")
    output = Path("new shader.spv").read_bytes()
    assert output == wavec.optimize(sample.spirv, passes=passes)
    tools.assert_valid(output)


def test_opt_writes_text_to_an_assembly_name(run, sample):
    run("opt", "a.spv", "-o", "b.spvasm")
    assert Path("b.spvasm").read_text(encoding="utf-8") == wavec.disassemble(wavec.optimize(sample.spirv))


@pytest.mark.parametrize(("flag", "column"), [("--time-report", "CPU ms"), ("--profile-memory", "peak bytes")])
def test_opt_reports_its_phases_in_the_order_of_its_flags(run, sample, flag, column):
    result = run("opt", "a.spv", "-o", "-", "--passes", "strip-unused", "-O", flag)
    compilation = wavec.compile(sample.spirv, passes=["strip-unused", "O"])
    heading, *rows = result.err.splitlines()
    assert column in heading
    names = [phase.name for phase in compilation.phases]
    assert [row.split()[0] for row in rows] == [*names[: names.index("select")], "total"]
    assert float(rows[-1].split()[1]) > 0
    assert result.out == compilation.spirv


def test_opt_prints_the_module_after_each_pass(run):
    result = run("opt", "a.spv", "-o", "-", "--passes", "strip-unused,strip-debug", "--print-all")
    _, first, second = result.err.split("; After ")
    assert first.startswith("strip-unused\n")
    assert "OpName" in first
    assert second == f"strip-debug\n{wavec.disassemble(result.out)}\n"


def test_val_is_silent_about_valid_modules(run):
    result = run("val", "a.spv", "a.spvasm", "--env", "vulkan1.1 --relax-block-layout")
    assert (result.status, result.out, result.err) == (0, b"", "")


def test_val_uses_the_environment(run):
    assert run("val", "--target-env", "vulkan1.0", "a.spv").status == 1


def test_val_goes_on_after_a_bad_file(run, sample):
    Path("cut.spv").write_bytes(sample.spirv[:-2])
    Path("typo.spvasm").write_text("OpCapability Shader\n  OpNope")
    result = run("val", "cut.spv", "a.spv", "typo.spvasm")
    assert result.status == 1
    first, second = result.err.splitlines()
    assert first == f"cut.spv: error: {wavec.validate(sample.spirv[:-2])[0]}"
    assert second.startswith("typo.spvasm:2:3: error: unknown instruction 'OpNope'")


def test_val_json(run):
    Path("empty.spv").touch()
    Path("typo.spvasm").write_text("OpCapability Shade")
    result = run("val", "--json", "a.spv", "missing.spv", "empty.spv", "typo.spvasm")
    assert (result.status, result.err) == (2, "")
    verdicts = json.loads(result.out)
    assert [(item["file"], item["valid"], [fault["code"] for fault in item["diagnostics"]]) for item in verdicts] == [
        ("a.spv", True, []),
        ("missing.spv", False, ["io"]),
        ("empty.spv", False, ["binary.empty"]),
        ("typo.spvasm", False, ["assembly"]),
    ]
    fault = verdicts[3]["diagnostics"][0]
    assert (fault["line"], fault["column"], fault["offset"]) == (1, 14, None)


def test_as_writes_out_spv_by_default(run, sample):
    assert run("as", "a.spvasm").status == 0
    assert Path("out.spv").read_bytes() == sample.spirv


def test_as_takes_the_version_of_a_named_environment(run):
    assert run("as", "--target-env", "spv1.5", "a.spvasm", "-o", "-").out[4:8] == b"\0\5\1\0"


def test_dis_then_as_keeps_ids_on_request(run):
    spirv = run("as", "--preserve-numeric-ids", "-o", "-", stdin=b"%70 = OpTypeVoid").out
    assert run("dis", "--raw-id", "--no-header", "--no-indent", "--no-color", stdin=spirv).out == b"%70 = OpTypeVoid\n"


@pytest.mark.parametrize("source", ["a.spv", "a.spvasm"])
def test_dis(run, sample, source):
    assert run("dis", source).out.decode() == sample.text
    assert run("dis", "-", stdin=Path(source).read_bytes()).out.decode() == sample.text


def test_dis_shows_offsets_and_malformed_instructions_on_request(run):
    spirv = wavec.assemble("OpUnknown(19, 1)")
    assert "word 5: OpTypeVoid ends before its result id [binary.operands]" in run("dis", stdin=spirv).err
    result = run("dis", "--offsets", "--handle-unknown-opcodes", stdin=spirv)
    assert result.out.endswith(b"OpUnknown(19, 1) ; 0x00000014, word 5\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND"),
        (["opt", "a.spv"], "-o"),
        (["opt", "a.spv", "-o", "b.spv", "--passes", "nope"], "'nope'"),
        (["val", "a.spv", "--env", "vulkan9"], "wavec: error: unknown environment 'vulkan9'"),
        (["as", "a.spvasm", "--env", "opengl"], "unknown environment"),
        (["dis", "missing.spv"], "missing.spv: error: cannot read: No such file"),
        (["val", "."], ".: error: cannot read: Is a directory"),
        (["opt", "a.spv", "-o", "no/b.spv"], "no/b.spv: error: cannot write: No such file"),
        (["dis", "a.spv", "-o", "no/"], "no/: error: cannot write"),
    ],
)
def test_usage_and_file_errors_give_status_2(run, arguments, cause):
    result = run(*arguments)
    assert result.status == 2
    assert cause in result.err
    assert sorted(path.name for path in Path().iterdir()) == ["a.spv", "a.spvasm"]


def test_a_fault_of_our_own_is_no_traceback(run, monkeypatch):
    monkeypatch.setattr("wavec.cli.validate.require_valid", lambda spirv, env: [][0])
    result = run("val", "a.spv")
    assert result.status == 1
    assert result.err.startswith("a.spv: error: internal error: IndexError")


def test_opt_imports_only_what_it_needs(sample):
    command = [sys.executable, "-X", "importtime", "-m", "wavec", "opt", "a.spv", "-o", "b.spv"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.partition(" site\n")[2].splitlines()}
    assert "argparse" in imported
    assert imported.isdisjoint({"json", "shutil", "tempfile", "difflib", "decimal", "dataclasses"})
    assert imported.isdisjoint({"wavec.text.assembler", "wavec.text.disassembler"})
    assert Path("b.spv").read_bytes() == wavec.optimize(sample.spirv)
