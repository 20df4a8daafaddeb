"""What a diagnostic tells its reader, and which faults are reported together."""

import struct

import pytest

import wavec

MODULE = """
OpCapability Shader
%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main"
%file = OpString "sky.vert"
OpName %sum "sum"
OpName %scale "scale"
{decorations}
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%seven = OpConstant %uint 7
%scale = OpConstant %float 2
%source = OpExtInst %void %debug DebugSource %file
%main = OpFunction %void None %fn
%entry = OpLabel
{body}
OpReturn
OpFunctionEnd
"""
GOOD_SUM = "%sum = OpIAdd %uint %seven %seven"
BAD_SUM = "%sum = OpIAdd %uint %seven %scale"


def module(body, decorations=""):
    return wavec.assemble(MODULE.format(body=body, decorations=decorations), env="vulkan1.3")


def test_the_instruction_is_shown_with_its_names():
    spirv = module(BAD_SUM)
    [diagnostic] = wavec.validate(spirv)
    assert diagnostic.instruction == "%sum = OpIAdd %uint %uint_7 %scale"
    assert struct.unpack_from("<I", spirv, 4 * diagnostic.offset) == (5 << 16 | 128,)
    assert diagnostic.source_line is None


def test_ids_in_the_message_have_their_names():
    [diagnostic] = wavec.validate(module(f"{GOOD_SUM}\n%x = OpFunctionCall %void %scale"))
    assert diagnostic.message == "%scale is not a function"


@pytest.mark.parametrize(
    "marker", ["OpLine %file 7 1", "%line = OpExtInst %void %debug DebugLine %source %seven %seven %seven %seven"]
)
def test_the_source_line_is_given(marker):
    [diagnostic] = wavec.validate(module(f"{marker}\n{BAD_SUM}"))
    assert (diagnostic.source_file, diagnostic.source_line) == ("sky.vert", 7)
    assert str(diagnostic).startswith("sky.vert:7: ")


def test_a_line_that_was_ended_is_not_given():
    [diagnostic] = wavec.validate(module(f"OpLine %file 7 1\nOpNoLine\n{BAD_SUM}"))
    assert diagnostic.source_line is None


def test_the_vulkan_rule_is_given_only_in_vulkan():
    text = MODULE.format(body=GOOD_SUM, decorations="").replace(
        "%seven =", "%t = OpTypeImage %uint SubpassData 0 0 0 1 Unknown\n%seven ="
    )
    spirv = wavec.assemble("OpCapability InputAttachment" + text, env="spv1.6")
    assert [d.vuid for d in wavec.validate(spirv)] == ["VUID-StandaloneSpirv-OpTypeImage-06214"]
    assert [d.vuid for d in wavec.validate(spirv, env="spv1.6")] == [None]


def test_a_fault_found_while_reading_shows_its_instruction():
    spirv = module("%sum = OpIAdd %uint %seven %nothing")
    [diagnostic] = wavec.validate(spirv)
    assert diagnostic.code == "id.undefined"
    assert diagnostic.instruction.startswith("%sum = OpIAdd %uint %uint_7 %")
    with pytest.raises(wavec.InvalidModuleError) as raised:
        wavec.optimize(spirv)
    assert raised.value.diagnostics == [diagnostic]


def test_independent_faults_are_all_reported():
    body = (
        f"{BAD_SUM}\n%bits = OpBitcast %void %seven\n%slope = OpDPdxFine %float %scale\nOpBranch %entry\n%end = OpLabel"
    )
    codes = [diagnostic.code for diagnostic in wavec.validate(module(body, "OpDecorate %seven Location 0"))]
    topics = {code.split(".")[0] for code in codes}
    assert topics == {"feature", "arithmetic", "conversion", "cfg", "decoration", "derivative"}, codes


def test_the_number_of_diagnostics_is_limited():
    body = "\n".join(f"%bad{n} = OpIAdd %uint %seven %scale" for n in range(130))
    diagnostics = wavec.validate(module(f"{GOOD_SUM}\n{body}"))
    assert len(diagnostics) == 101
    assert (diagnostics[-1].code, diagnostics[-1].message) == ("limit.diagnostics", "30 more faults are not shown")


def test_a_version_newer_than_the_environment_is_refused():
    assert [d.code for d in wavec.validate(module(GOOD_SUM), env="vulkan1.2")] == ["header.version"]


@pytest.mark.parametrize(("bound", "codes"), [(0x3FFFFF, []), (0xFFFFFFFF, ["limit.id-bound"])])
def test_the_id_bound_is_limited(bound, codes):
    spirv = bytearray(module(GOOD_SUM))
    struct.pack_into("<I", spirv, 12, bound)
    assert [diagnostic.code for diagnostic in wavec.validate(bytes(spirv))] == codes
