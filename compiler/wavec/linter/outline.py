"""What a module holds, judged from its words alone, so that one that concerns no rule costs a single scan."""

from __future__ import annotations

from typing import Final, final

from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.words import HEADER_WORDS, module_words

_HLSL: Final = 5  # A SourceLanguage.


@final
class Outline:
    """The module must be valid."""

    def __init__(self, spirv: bytes) -> None:
        self.opcodes: set[int] = set()
        self.built_ins: set[int] = set()
        self.capabilities: set[int] = set()
        self.has_descriptor_array = False
        self.has_buffer_array = False  # Whether any array has a stride.
        self.is_hlsl = False
        self.entry_count = 0
        self.has_mixed_binding = False  # Whether two variables share a binding, and may not both be storage buffers.
        descriptor_types: set[int] = set()
        sets: dict[int, int] = {}
        bindings: dict[int, int] = {}
        is_buffer_at: dict[tuple[int, int], bool] = {}
        words = module_words(spirv)
        offset = HEADER_WORDS
        while offset < len(words):
            opcode = words[offset] & 0xFFFF
            self.opcodes.add(opcode)
            if opcode == op.Decorate:
                if words[offset + 2] == Decoration.BuiltIn:
                    self.built_ins.add(words[offset + 3])
                elif words[offset + 2] == Decoration.Block or words[offset + 2] == Decoration.BufferBlock:
                    descriptor_types.add(words[offset + 1])
                elif words[offset + 2] == Decoration.ArrayStride:
                    self.has_buffer_array = True
                elif words[offset + 2] == Decoration.DescriptorSet:
                    sets[words[offset + 1]] = words[offset + 3]
                elif words[offset + 2] == Decoration.Binding:
                    bindings[words[offset + 1]] = words[offset + 3]
            elif opcode == op.Variable and words[offset + 2] in bindings:
                place = (sets.get(words[offset + 2], -1), bindings[words[offset + 2]])
                is_buffer = words[offset + 3] == StorageClass.StorageBuffer
                if place in is_buffer_at and not (is_buffer and is_buffer_at[place]):
                    self.has_mixed_binding = True
                is_buffer_at[place] = is_buffer
            elif op.TypeImage <= opcode <= op.TypeSampledImage:
                descriptor_types.add(words[offset + 1])
            elif (opcode == op.TypeArray or opcode == op.TypeRuntimeArray) and words[offset + 2] in descriptor_types:
                self.has_descriptor_array = True
            elif opcode == op.EntryPoint or opcode == op.ConditionalEntryPointINTEL:
                self.entry_count += 1
            elif opcode == op.Source:
                self.is_hlsl = words[offset + 1] == _HLSL
            elif opcode == op.Capability:
                self.capabilities.add(words[offset + 1])
            offset += max(words[offset] >> 16, 1)

    def has_any(self, opcode_table: bytes) -> bool:
        return any(opcode_table[opcode] != 0 for opcode in self.opcodes)

    def has_branches(self) -> bool:
        return op.BranchConditional in self.opcodes or op.Switch in self.opcodes
