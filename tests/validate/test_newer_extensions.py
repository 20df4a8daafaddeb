"""Extensions that glslang writes and the reference `spirv-val` does not know yet."""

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
