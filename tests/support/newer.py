"""Modules from the future: each has one thing that no grammar knows."""

import struct

import wavec

TEXT = """; Version: 1.3
OpCapability Shader
; capabilities
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %size "size"
OpDecorate %size SpecId 3
; decorations
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%size = OpSpecConstant %float 2
%main = OpFunction %void None %signature
%entry = OpLabel
%dead = OpExtInst %float %glsl Sin %size
; code
OpReturn
OpFunctionEnd
"""
KNOWN = wavec.assemble(TEXT)


def _with(marker, line):
    return wavec.assemble(TEXT.replace(marker, line))


NEWER = {
    "the Capability 65000": _with("; capabilities", "OpCapability !65000"),
    "the Decoration 65000": _with("; decorations", "OpDecorate %dead !65000 %size"),
    "the FunctionControl 1073741824": _with("None %signature", "!0x40000000 %signature"),
    "the opcode 65000": _with("; code", "OpUnknown(65000, 3) %dead 7"),
    "the opcode 9": _with("; code", "OpUnknown(9, 1)"),
    "instruction 999 of GLSL.std.450": _with("Sin", "!999"),
    "the instruction set 'GLSL.std.999'": KNOWN.replace(b"std.450", b"std.999"),
}
"""By what wavec should say that it does not know."""


def byte_swapped(spirv):
    count = len(spirv) // 4
    return struct.pack(f">{count}I", *struct.unpack(f"<{count}I", spirv))


GLSL = b"""#version 450
#extension GL_EXT_spirv_intrinsics : require
layout(constant_id = 0) const uint COUNT = 1;
spirv_instruction(capabilities = [65000], id = 65001) void future(uint count);
void main() { /* a secret */ future(COUNT); }
"""
