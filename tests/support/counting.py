"""Count instructions as the corpus's manifest does, without help from the compiler under test."""

from array import array
from collections.abc import Iterator

_OP_LINE, _OP_EXT_INST_IMPORT, _OP_EXT_INST, _OP_FUNCTION, _OP_FUNCTION_END = 8, 11, 12, 54, 56
_OP_NO_LINE, _OP_EXT_INST_WITH_FORWARD_REFS = 317, 4433
_DEBUG_SETS = (b"NonSemantic.", b"DebugInfo", b"OpenCL.DebugInfo.")


def instructions(spirv: bytes) -> Iterator[tuple[int, "array[int]"]]:
    """The opcode and operand words of each instruction of a well-formed module."""
    words = array("I", spirv)
    at = 5
    while at < len(words):
        length, opcode = divmod(words[at], 1 << 16)
        yield opcode, words[at + 1 : at + length]
        at += length


def count_instructions(spirv: bytes) -> int:
    """Those between OpFunction and OpFunctionEnd, less line and debug information."""
    debug_sets = set()
    in_function = False
    count = 0
    for opcode, operands in instructions(spirv):
        if opcode == _OP_EXT_INST_IMPORT and operands[1:].tobytes().startswith(_DEBUG_SETS):
            debug_sets.add(operands[0])
        elif opcode in (_OP_FUNCTION, _OP_FUNCTION_END):
            in_function = opcode == _OP_FUNCTION
        elif in_function and opcode not in (_OP_LINE, _OP_NO_LINE):
            count += opcode not in (_OP_EXT_INST, _OP_EXT_INST_WITH_FORWARD_REFS) or operands[2] not in debug_sets
    return count
