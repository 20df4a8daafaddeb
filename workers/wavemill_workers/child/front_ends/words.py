"""Just enough of SPIR-V's binary form to amend what a front end has made."""

from array import array
from collections.abc import Iterator, Sequence

HEADER_WORDS = 5


def instructions(words: Sequence[int]) -> Iterator[tuple[int, int, Sequence[int]]]:
    """The position of each, its opcode and its operands."""
    position = HEADER_WORDS
    while position < len(words):
        end = position + max(1, words[position] >> 16)
        yield position, words[position] & 0xFFFF, words[position + 1 : end]
        position = end


def text_of(operands: Sequence[int]) -> str:
    return array("I", operands).tobytes().partition(b"\0")[0].decode(errors="replace")


def minor_version(spirv: bytes) -> int:
    return array("I", spirv[4:8])[0] >> 8 & 0xFF
