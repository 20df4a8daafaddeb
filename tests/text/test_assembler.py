import struct
from pathlib import Path

import pytest

import wavec
from support import tools
from wavec.text.assembler import assemble_text
from wavec.text.loading import load_module

SAMPLE = Path(__file__).with_name("sample.spvasm").read_text(encoding="utf-8")


def words(spirv):
    return list(struct.unpack(f"<{len(spirv) // 4}I", spirv))


def version(spirv):
    return f"{spirv[6]}.{spirv[5]}"


ENCODINGS = {
    "": [],
    "OpNop OpNop;comment\n;OpNop": [0x10000, 0x10000],
    "%a\n=\nOpTypeInt\t32 ; width\n 0": [0x40015, 1, 32, 0],
    "%value = OpUndef %type": [0x30001, 1, 2],
    'OpSourceExtension ""': [0x20004, 0],
    'OpSourceExtension "a;b "': [0x30004, 0x20623B61, 0],
    r'OpSourceExtension "\"\\\n"': [0x20004, 0x6E5C22],
    'OpSourceExtension "é"': [0x20004, 0xA9C3],
    "OpMemoryModel Physical32 OpenCL": [0x3000E, 1, 2],
    "OpStore %p %v MakePointerAvailable|Aligned 4 %scope": [0x6003E, 1, 2, 0xA, 4, 3],
    "OpDecorate %a FPMaxErrorDecorationINTEL 0.5": [0x40047, 1, 6170, 0x3F000000],
    "OpCapability !0x7777": [0x20011, 0x7777],
    '%r = OpVariable !7 2 %a "b" 1.0 -1': [0x8003B, 7, 1, 2, 2, 0x62, 0x3F800000, 0xFFFFFFFF],
    "OpNop !0x20011 1 OpNop": [0x10000, 0x20011, 1, 0x10000],
    "OpUnknown(9999, 3) %a 5 OpNop": [0x3270F, 1, 5, 0x10000],
}


@pytest.mark.parametrize("text", ENCODINGS)
def test_encoding(text):
    assert words(wavec.assemble(text))[5:] == ENCODINGS[text]


@pytest.mark.parametrize("text", [*filter(None, ENCODINGS), pytest.param(SAMPLE, id="sample")])
def test_spirv_as_gives_the_same_words(text):
    tools.require("spirv-as", (2026, 1))
    assert words(wavec.assemble(text))[3:] == words(tools.assemble(text))[3:]


def test_an_equals_sign_needs_no_spaces():
    assert wavec.assemble("%a=OpTypeVoid") == wavec.assemble("%a = OpTypeVoid")


def test_named_ids_fill_the_gaps_between_preserved_numbers():
    spirv = assemble_text("%a = OpTypeStruct %b %2 %c %4000000000", 0x10000, preserve_numeric_ids=True)
    assert words(spirv)[3:] == [4000000001, 0, 0x6001E, 1, 3, 2, 4, 4000000000]


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("OpNop\n  OpCapabilty Shader", 2, 3, "did you mean OpCapability?"),
        ("OpCapability shader", 1, 14, "unknown Capability 'shader'; did you mean Shader?"),
        ("; note\n#version 450", 2, 1, "expected an instruction"),
        ("%a =", 1, 5, "the end of the text"),
        ("OpNop\nOpTypeVoid", 2, 1, "needs a result id"),
        ("%a = OpReturn", 1, 1, "has no result"),
        ("a = OpTypeVoid", 1, 1, "expected an id"),
        ("%a = OpTypeInt 32\n%b = OpTypeVoid", 1, 6, "ends before its LiteralInteger"),
        ("%a = OpTypeInt 32 0 0", 1, 21, "takes no more operands"),
        ("%a = OpTypeInt -32 0", 1, 16, "does not fit"),
        ("%a = OpTypeVoid\n%a = OpTypeBool", 2, 1, "already defined"),
        ("%a = OpUndef %t\n%a = OpUndef %t", 2, 1, "already defined"),
        ("%a = OpPhi %t %value", 1, 6, "ends before"),
        ('OpName %a "one\ntwo" OpName %a b', 2, 16, "double quotes"),
        ('OpName %a "open\\"\nOpNop', 1, 11, "no closing quote"),
        ('OpName %a "a\0b"', 1, 11, "NUL"),
        ('OpName %a "\ud800"', 1, 11, "surrogate"),
        ("OpStore %a %b Volatile|Fast", 1, 15, "unknown MemoryAccess 'Fast'"),
        ("OpStore %a %b Aligned", 1, 1, "ends before"),
        ("%a = OpConstant %later 1", 1, 17, "defined earlier"),
        ("%f = OpTypeFloat 32 %x = OpUndef %f OpSwitch %x %d 1 %c", 1, 46, "an integer value"),
        ('%a = OpExtInstImport "GLSL.std.451"', 1, 22, "unknown extended instruction set"),
        ("%a = OpExtInst %t %set Sin %x", 1, 19, "not an earlier OpExtInstImport"),
        ('%s = OpExtInstImport "GLSL.std.450"\n%a = OpExtInst %t %s Sine %x', 2, 22, "GLSL.std.450 instruction"),
        ("%a = OpSpecConstantOp %t SpecConstantOp", 1, 26, "such as IAdd"),
        ("OpUnknown(1, 3) 5", 1, 1, "declares 3 words, but has 2"),
        ("OpUnknown(1 3)", 1, 13, "expected the ','"),
        ("%a = !0x20013", 1, 6, "cannot name a result"),
        ("OpCapability !Shader", 1, 14, "expected an integer"),
        pytest.param("%a = OpTypeStruct" + " %m" * 65534, 1, 6, "at most 65535", id="too many words"),
        pytest.param("%a = OpTypeInt " + "9" * 10_000 + " 0", 1, 16, "does not fit", id="too many digits"),
        pytest.param('OpName %a "' + '\\"' * 300_000, 1, 11, "no closing quote", id="many quotes"),
    ],
)
def test_an_error_gives_its_place_and_cause(text, line, column, cause):
    with pytest.raises(wavec.AssemblyError) as caught:
        wavec.assemble(text)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert cause in caught.value.message
    assert len(caught.value.message) < 200


@pytest.mark.parametrize(
    ("text", "env", "assembled", "loaded"),
    [
        ("OpNop", None, "1.6", "1.6"),
        ("OpNop", "vulkan1.1", "1.3", "1.3"),
        ("; SPIR-V\n; Version: 1.2\nOpNop", None, "1.2", "1.2"),
        ("\n;version:1.2\nOpNop", "vulkan1.2 --scalar-block-layout", "1.5", "1.2"),
        ("; Version: 1.5\nOpNop", "vulkan1.0", "1.0", "1.0"),
        ("; Version: 1.25\nOpNop", None, "1.6", "1.6"),
        ("OpNop\n; Version: 1.2", None, "1.6", "1.6"),
    ],
)
def test_version(text, env, assembled, loaded):
    assert version(wavec.assemble(text, env=env)) == assembled
    assert version(load_module("a.spvasm", text.encode(), env)) == loaded


def test_an_unknown_environment_is_refused():
    with pytest.raises(wavec.UsageError):
        wavec.assemble("OpNop", env="vulkan9")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_loads_the_same_however_it_was_saved(line_end, encoding):
    data = SAMPLE.replace("\n", line_end).encode(encoding)
    assert load_module("My Shader.SPVASM", data, None) == wavec.assemble(SAMPLE)


def test_crlf_inside_a_string_of_an_lf_file_is_data():
    assert b"a\r\nb" in wavec.assemble('OpNop\nOpSourceExtension "a\r\nb"')


def test_text_in_another_encoding_is_refused():
    with pytest.raises(wavec.AssemblyError, match="UTF-8") as caught:
        load_module("a.spvasm", SAMPLE.encode("cp1252"), None)
    assert (caught.value.line, caught.value.column) == (11, 25)


def test_other_names_load_as_binaries():
    assert load_module("a.spvasm.spv", b"OpNop", None) == b"OpNop"
