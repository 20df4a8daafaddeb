"""A module that is newer than the grammar goes through unchanged, and is never called valid or verified."""

import json
from pathlib import Path

import pytest

import wavec
from support.newer import KNOWN, NEWER, TEXT, byte_swapped
from wavec.driver.specialize import specialize, specialize_newer

each_module = pytest.mark.parametrize(("what", "spirv"), NEWER.items(), ids=NEWER)
OPCODE = NEWER["the opcode 65000"]


@each_module
def test_the_library_gives_it_back_with_the_reason(what, spirv, caplog):
    reason = f"wavec does not know {what}"
    assert wavec.optimize(KNOWN) != KNOWN and not caplog.messages
    assert wavec.optimize(spirv) == spirv and caplog.messages == [f"not optimised: {reason}"]
    assert wavec.optimize(byte_swapped(spirv), passes=[]) == byte_swapped(spirv)
    (diagnostic,) = wavec.validate(spirv)
    assert diagnostic.code == "grammar.newer" and diagnostic.message.startswith("cannot tell")
    result = wavec.compile(spirv, target="gfx9", verify=True, lint=True, pipeline_constants={"size": 1})
    assert (result.spirv, result.not_optimised, result.target) == (spirv, reason, "gfx9")
    (entry,) = result.entry_points
    assert (entry.name, entry.stage, entry.stats, entry.verdict) == ("main", "compute", None, "unsupported")
    assert result.lint.unchecked == (f"no rule was checked: {reason}",)


@each_module
def test_its_text_assembles_to_the_same_words(what, spirv):
    text = wavec.disassemble(spirv)
    assert "OpUnknown(" in text and "OpEntryPoint GLCompute" in text
    assert wavec.assemble(text) == spirv


def test_an_unknown_extension_counts_only_where_it_may_bring_a_feature_that_is_used():
    def codes(lines):
        return [fault.code for fault in wavec.validate(wavec.assemble(TEXT.replace("; capabilities", lines)))]

    assert codes('OpExtension "SPV_KHR_split_barrier"') == []
    assert codes('OpCapability SplitBarrierEXT\nOpExtension "SPV_KHR_split_barrier"') == ["grammar.newer"]
    assert codes('OpCapability SplitBarrierEXT\nOpExtension "SPV_KHR_non_semantic_info"') == ["feature.extension"]


@pytest.mark.parametrize("lost_words", range(1, 12))
def test_one_that_is_cut_short_is_still_refused(lost_words):
    with pytest.raises(wavec.InvalidModuleError, match=r"binary\.truncated"):
        wavec.optimize(NEWER["the Capability 65000"][: -4 * lost_words])


def test_its_constants_can_be_fixed():
    fixed = wavec.disassemble(specialize_newer(OPCODE, {"size": 0.5}, []))
    assert "SpecId" not in fixed and "OpConstant %6 0.5" in fixed and "OpUnknown(65000, 3)" in fixed
    assert specialize_newer(KNOWN, {"3": 0.5}, []) == specialize(KNOWN, {"3": 0.5}, [])
    assert specialize_newer(OPCODE, {"other": 1}, ["other"]) == OPCODE


def test_the_commands_go_on_and_say_so(run):
    Path("new.spv").write_bytes(OPCODE)
    reason = "wavec does not know the opcode 65000"
    result = run("opt", "new.spv", "a.spv", "-o", "out", "--time-report")
    assert result.status == 0 and f"new.spv: warning: not optimised: {reason}\n" in result.err
    assert Path("out/new.spv").read_bytes() == OPCODE
    result = run("compile", "new.spv", "--verify", "--list", "-o", "compiled.spv")
    assert result.status == 0 and result.out.decode().startswith(f"not optimised: {reason}\n")
    assert Path("compiled.spv").read_bytes() == OPCODE
    assert json.loads(run("compile", "new.spv", "--json").out)["not_optimised"] == reason
    result = run("lint", "new.spv")
    assert (result.status, result.err) == (0, f"new.spv: no rule was checked: {reason}\n")
    assert run("dis", "new.spv").status == 0


@pytest.mark.parametrize("flags", ["--freeze-spec-const", "--set-spec-const-default-value=3:5", "--legalize-hlsl"])
def test_a_pass_that_the_result_depends_on_is_never_skipped(run, flags):
    Path("new.spv").write_bytes(OPCODE)
    result = run("opt", flags, "-O", "new.spv", "-o", "out.spv")
    assert result.status == 1 and "cannot run, since wavec does not know the opcode 65000" in result.err
    assert not Path("out.spv").exists()


def test_val_cannot_tell(run):
    Path("new.spv").write_bytes(OPCODE)
    result = run("val", "new.spv", "a.spv")
    assert result.status == 3 and result.err.startswith("new.spv: warning: word ") and "cannot tell" in result.err
    assert [file["valid"] for file in json.loads(run("val", "--json", "new.spv", "a.spv").out)] == [None, True]
    Path("bad.spv").write_bytes(KNOWN[:-4])
    assert run("val", "bad.spv", "new.spv").status == 1
