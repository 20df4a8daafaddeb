import re
from array import array
from pathlib import Path

import pytest

import wavec
from support import tools
from wavec.spirv.words import module_words
from wavec.text.disassembler import disassemble_module, instruction_texts

SAMPLE = Path(__file__).with_name("sample.spvasm").read_text(encoding="utf-8")


def result_names(text):
    return re.findall(r"%(\S+) = ", wavec.disassemble(wavec.assemble(text)))


def test_the_sample_comes_back_as_it_was_written():
    assert wavec.disassemble(wavec.assemble(SAMPLE)) == SAMPLE


def test_the_sample_reads_as_in_spirv_dis():
    spirv = wavec.assemble(SAMPLE)
    assert disassemble_module(spirv, header=False, indent=False) == tools.disassemble(spirv).split("\n", 5)[5]


def test_a_big_endian_binary_reads_the_same():
    words = array("I", wavec.assemble(SAMPLE))
    words.byteswap()
    assert wavec.disassemble(words.tobytes()) == SAMPLE


def test_types_and_constants_are_named_after_what_they_are():
    assert result_names(
        """OpDecorate %id BuiltIn WorkgroupId
        %a = OpTypeInt 8 0  %b = OpTypeInt 24 1  %c = OpTypeFloat 16  %d = OpTypeVector %c 2  %e = OpTypeMatrix %d 3
        %f = OpConstant %a 4  %g = OpTypeArray %e %f  %h = OpTypeRuntimeArray %a  %i = OpTypeStruct %h
        %j = OpTypeBool  %k = OpConstantTrue %j  %l = OpConstant %c -1.5  %id = OpUndef %a"""
    ) == [
        *["uchar", "i24", "half", "v2half", "mat3v2half", "uchar_4", "_arr_mat3v2half_uchar_4", "_runtimearr_uchar"],
        *["_struct_10", "bool", "true", "half_n0x1_8p_0", "gl_WorkGroupID"],
    ]


def test_names_are_unique_and_never_numbers():
    wanted = ["x_0", "x", "x", "x", "", "8", "f(vf4;"]
    text = "".join(f'OpName %{number} "{name}" ' for number, name in enumerate(wanted))
    text += "".join(f"%{number} = OpLabel " for number in range(8))
    assert result_names(text) == ["x_0", "x", "x_1", "x_2", "_", "_8", "f_vf4_", "8"]


def test_many_equal_names():
    names = result_names("".join(f'OpName %{number} "param" %{number} = OpLabel ' for number in range(30_000)))
    assert names == ["param", *(f"param_{number}" for number in range(29_999))]


def test_names_of_nested_types_stop_growing():
    names = result_names("".join(f"%{depth + 1} = OpTypeArray %{depth} %{depth} " for depth in range(3000)))
    assert len(set(names)) == 3000
    assert max(map(len, names)) < 300


@pytest.mark.parametrize(
    "line",
    [
        "OpName %1 !0xff80",
        "OpDecorate %1 LinkageAttributes !0xe9 !0x1",
        "%2 = OpConstant %1 !0x5",
        "%1 = OpTypeInt 8 0\n%2 = OpConstant %1 !0x100",
        "%1 = OpTypeInt 8 1\n%2 = OpConstant %1 !0xff",
        "%1 = OpTypeFloat 64\n%2 = OpConstant %1 !0x1",
        "%1 = OpTypeInt 128 0\n%2 = OpConstant %1 !0x1 !0x2 !0x3 !0x4",
        "OpSwitch %1 %2 !0x1 %3 !0x2 %4",
        '%1 = OpExtInstImport "NonSemantic.Ours"\n%3 = OpExtInst %2 %1 77 %4 %5',
        'OpSourceExtension "a\r\\\nb"',
    ],
)
def test_words_that_have_no_plain_spelling_survive(line):
    text = f"OpNop\n{line}\n"
    assert disassemble_module(wavec.assemble(text), raw_ids=True, header=False, indent=False) == text


def test_crlf_in_a_string_survives_a_file_saved_with_crlf():
    spirv = wavec.assemble('OpNop\nOpSourceExtension "a\r\nb\nc"')
    assert wavec.assemble(wavec.disassemble(spirv).replace("\n", "\r\n")) == spirv


@pytest.mark.parametrize("line", ["OpUnknown(17, 3) 1 1", "OpUnknown(19, 1)"])
def test_a_malformed_instruction_is_refused_unless_asked_for(line):
    spirv = wavec.assemble(f"OpNop {line}")
    with pytest.raises(wavec.InvalidModuleError) as caught:
        wavec.disassemble(spirv)
    assert caught.value.diagnostics[0].offset == 6
    assert disassemble_module(spirv, header=False, indent=False, keep_unknown=True) == f"OpNop\n{line}\n"


def test_instruction_texts_are_short_lines_even_in_a_broken_module():
    words = module_words(
        wavec.assemble(
            f"""%set = OpExtInstImport "GLSL.std.450"  %f = OpTypeFloat 32  %y = OpExtInst %f %set Sin %x
            OpUnknown(9999, 1)  OpName %y "y"  OpSourceExtension "a\nb{"c" * 1000}" OpNop !0x00090000"""
        )
    )
    assert instruction_texts(words, [0, 14, 15, 20, 24, len(words) - 1, 10_000]) == {
        14: "%y = OpExtInst %float %1 Sin %4",
        20: "OpUnknown(9999, 1)",
        24: 'OpSourceExtension "a b'.ljust(197, "c") + "...",
    }
