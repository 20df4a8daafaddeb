"""Which accesses may touch the same memory. A driver takes different bindings to be different memory."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import program as wave
from wavec.backend.program import Instruction, Program

_ANY_BINDING: Final = -1 - wave.BUFFER


def memory_of(instruction: Instruction) -> int:
    """Of an access or an image instruction: its descriptor, or a negative number for its address space."""
    access, descriptor = instruction.access, instruction.sources[0]
    if access is not None and access.space != wave.BUFFER and access.space != wave.TEXEL:
        return -1 - access.space
    return descriptor.number if descriptor.file == wave.CONSTANT else _ANY_BINDING


def writes_memory(instruction: Instruction) -> bool:
    kind = instruction.op
    return kind == wave.STORE or kind == wave.ATOMIC or (kind == wave.IMAGE and not instruction.dests)


@final
class Memories:
    def __init__(self, program: Program) -> None:
        self._written = {memory_of(instruction) for instruction in program.code if writes_memory(instruction)}

    def is_fixed_read(self, instruction: Instruction) -> bool:
        """Whether it reads what the shader never writes, so that it may happen anywhere."""
        if instruction.op != wave.LOAD and instruction.op != wave.IMAGE:
            return False
        return not instruction.is_ordered() and memory_of(instruction) not in self._written
