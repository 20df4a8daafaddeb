"""What can be read of a module that is newer than the grammar tables: where its instructions start and end."""

from wavec.errors import InvalidModuleError, NewerModuleError, malformed
from wavec.spirv import op
from wavec.spirv.words import HEADER_WORDS


def instructions(words: list[int]) -> list[list[int]]:
    """The words of each instruction. Raises if the word counts do not add up."""
    found = []
    offset = HEADER_WORDS
    while offset < len(words):
        end = offset + (words[offset] >> 16)
        if end == offset:
            raise malformed("binary.word-count", offset, "an instruction has a word count of 0")
        if end > len(words):
            raise malformed("binary.truncated", offset, "an instruction runs past the end of the file")
        found.append(words[offset:end])
        offset = end
    return found


def damage_or(newer: NewerModuleError, words: list[int]) -> InvalidModuleError:
    """Damage can look like an unknown opcode, so a module counts as newer only if its outline is whole."""
    try:
        opcodes = [inst[0] & 0xFFFF for inst in instructions(words)]
    except InvalidModuleError as damage:
        return damage
    if op.MemoryModel not in opcodes:
        return malformed("layout.memory-model", len(words), "the module has no OpMemoryModel")
    functions = opcodes.count(op.Function)
    if functions != opcodes.count(op.FunctionEnd) or (op.EntryPoint in opcodes and not functions):
        return malformed("binary.truncated", len(words), "a function is missing or has no OpFunctionEnd")
    return newer
