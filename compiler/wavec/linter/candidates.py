"""Which rules could find anything in a module, judged from its words alone, so that most modules cost one scan."""

from __future__ import annotations

from typing import Final, final

from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, Decoration
from wavec.spirv.grammar import CORE
from wavec.spirv.opcode_traits import opcode_set, opcodes_in, opcodes_named
from wavec.spirv.words import HEADER_WORDS, module_words

NEEDS_QUAD: Final = opcode_set(
    [
        *opcodes_in("Derivative"),
        *[entry.value for entry in CORE.by_value.values() if entry.name.endswith("ImplicitLod")],
        op.ImageQueryLod,
    ]
)
_WITHIN_QUAD: Final = opcodes_named("OpGroupNonUniformQuad")
SPANS_WAVE: Final = opcode_set(
    [opcode for opcode in opcodes_in("Non-Uniform", "Group") if opcode not in _WITHIN_QUAD]
    + opcodes_named("OpGroupNonUniformRotate")
)
WAVE_BUILT_INS: Final = frozenset(
    [
        BuiltIn.SubgroupSize,
        BuiltIn.NumSubgroups,
        BuiltIn.SubgroupId,
        BuiltIn.SubgroupLocalInvocationId,
        BuiltIn.SubgroupEqMask,
        BuiltIn.SubgroupGeMask,
        BuiltIn.SubgroupGtMask,
        BuiltIn.SubgroupLeMask,
        BuiltIn.SubgroupLtMask,
    ]
)
_LANE_IDS: Final = frozenset(
    [
        BuiltIn.LocalInvocationId,
        BuiltIn.GlobalInvocationId,
        BuiltIn.LocalInvocationIndex,
        BuiltIn.SubgroupLocalInvocationId,
        BuiltIn.VertexIndex,
        BuiltIn.LaunchIdKHR,
    ]
)


@final
class Candidates:
    """The module must be valid."""

    def __init__(self, spirv: bytes) -> None:
        words = module_words(spirv)
        opcodes: set[int] = set()
        built_ins: set[int] = set()
        capabilities: set[int] = set()
        descriptor_types: set[int] = set()
        has_descriptor_array = False
        offset = HEADER_WORDS
        while offset < len(words):
            opcode = words[offset] & 0xFFFF
            opcodes.add(opcode)
            if opcode == op.Decorate:
                if words[offset + 2] == Decoration.BuiltIn:
                    built_ins.add(words[offset + 3])
                elif words[offset + 2] == Decoration.Block or words[offset + 2] == Decoration.BufferBlock:
                    descriptor_types.add(words[offset + 1])
            elif op.TypeImage <= opcode <= op.TypeSampledImage:
                descriptor_types.add(words[offset + 1])
            elif opcode == op.TypeArray or opcode == op.TypeRuntimeArray:
                has_descriptor_array = has_descriptor_array or words[offset + 2] in descriptor_types
            elif opcode == op.Capability:
                capabilities.add(words[offset + 1])
            offset += max(words[offset] >> 16, 1)
        branches = op.BranchConditional in opcodes or op.Switch in opcodes
        self.is_kernel = Capability.Kernel in capabilities
        self.derivatives = branches and any(NEEDS_QUAD[opcode] != 0 for opcode in opcodes)
        self.barriers = branches and op.ControlBarrier in opcodes
        # With descriptor heaps, every access counts as non-uniform unless it says otherwise.
        self.descriptors = has_descriptor_array and Capability.DescriptorHeapEXT not in capabilities
        self.accesses = op.LoopMerge in opcodes and not built_ins.isdisjoint(_LANE_IDS)
        self.waves = any(SPANS_WAVE[opcode] != 0 for opcode in opcodes) or not built_ins.isdisjoint(WAVE_BUILT_INS)
