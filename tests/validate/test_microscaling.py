"""Floats of four bits."""

import pytest

import wavec

MODULE = """
OpCapability Shader
OpCapability Float4EXT
OpCapability BitcastExtractEXT
OpCapability CooperativeMatrixDecodeVectorNV
OpExtension "SPV_EXT_ocp_microscaling_types"
OpExtension "SPV_NV_cooperative_matrix2"
OpExtension "SPV_NV_cooperative_matrix_decode_vector"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%fp4 = OpTypeFloat 4 Float4E2M1EXT
%largest = OpConstant %fp4 6
%four = OpConstant %uint 4
%half = OpConstant %float 0.5
%main = OpFunction %void None %signature
%entry = OpLabel
%nibble = OpBitcastExtractEXT %fp4 %four %four
%wide = OpFConvert %float %nibble
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("", "", None),
        ("OpCapability BitcastExtractEXT", "", "feature.capability"),
        ("%fp4 %four %four", "%fp4 %largest %four", "conversion.total-width"),
        ("%fp4 %four %four", "%fp4 %half %four", "conversion.extract"),
        ("%largest =", "%bad = OpTypeFloat 8 Float4E2M1EXT\n%largest =", "type.width"),
    ],
)
def test_four_bit_floats(old, new, code):
    spirv = wavec.assemble(MODULE.replace(old, new))
    assert [fault.code for fault in wavec.validate(spirv)][:1] == [code] * bool(code)
    assert " 0x1.8p+2\n" in wavec.disassemble(spirv)


def test_the_model_marks_a_cast_to_four_bit_floats_as_unknown():
    declarations = """%v4 = OpTypeVector %float 4
    %fp4x4 = OpTypeVector %fp4 4
    %ushort = OpTypeInt 16 0
    %bits = OpConstant %ushort 77
    %pointer = OpTypePointer Workgroup %uint
    %shared = OpVariable %pointer Workgroup
    %two = OpConstant %uint 2
    %none = OpConstant %uint 0
    %largest ="""
    code = """%nibbles = OpBitcast %fp4x4 %bits
    %floats = OpFConvert %v4 %nibbles
    %square = OpDot %float %floats %floats
    %word = OpBitcast %uint %square
    %old = OpAtomicIAdd %uint %shared %two %none %word
    OpReturn"""
    text = MODULE.replace("%largest =", declarations).replace("OpReturn", code).replace('"main"', '"main" %shared')
    (entry_point,) = wavec.compile(wavec.assemble("OpCapability Int16" + text)).entry_points
    assert entry_point.stats and entry_point.unknown_instructions == ("OpBitcast",)
