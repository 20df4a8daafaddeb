"""The assembler and the disassembler against spirv-as, on the whole corpus."""

import pytest

import wavec
from support import corpus, tools
from wavec.text.assembler import assemble_text
from wavec.text.disassembler import disassemble_module

TEXT_GROUPS = ["asm/", "opt", "val", "mutants"]


def texts(group):
    if group == "asm/":
        return [(row.path, row.file.read_bytes().decode(), f"spv{row.spirv_version}") for row in corpus.modules(group)]
    return [(case.name, case.text, case.env) for case in corpus.suite(group)]


def binaries(group):
    if group == "real/":
        return [(row.path, row.spirv()) for row in corpus.modules(group)]
    return [(name, tools.assemble(text, env)) for name, text, env in texts(group)]


def without_generator(spirv):
    return spirv[:8] + spirv[12:]


@pytest.mark.parametrize("group", TEXT_GROUPS)
def test_every_text_assembles_as_with_spirv_as(group):
    cases = texts(group)
    assert len(cases) > 400
    for name, text, env in cases:
        assert without_generator(wavec.assemble(text, env=env)) == without_generator(tools.assemble(text, env)), name


@pytest.mark.parametrize("group", ["real/", *TEXT_GROUPS])
def test_every_binary_survives_as_text_that_spirv_as_reads(group):
    cases = binaries(group)
    assert len(cases) > 400
    for name, spirv in cases:
        raw = disassemble_module(spirv, raw_ids=True, keep_unknown=True)
        assert assemble_text(raw, 0x10000, preserve_numeric_ids=True)[20:] == spirv[20:], name
        if "OpUnknown(" in raw:
            with pytest.raises(tools.RefusedError):
                tools.disassemble(spirv)
            continue
        friendly = wavec.disassemble(spirv)
        ours = wavec.assemble(friendly)
        assert ours[:8] == spirv[:8], name
        # Assemblers number ids by first use, so both spellings give the same words.
        assert ours[12:] == tools.assemble(friendly)[12:] == tools.assemble(raw)[12:], name
