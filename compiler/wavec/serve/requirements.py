"""What a module asks of a device. It is no part of `interface` because it loads the grammar."""

from typing import NamedTuple

from wavec.spirv import op
from wavec.spirv.grammar import enumerant_name, implied_capabilities
from wavec.spirv.words import HEADER_WORDS, MAGIC, decode_string, module_words, version_text

HEAD_BYTES = 16_384
"""Enough to declare every capability and extension that there is."""

_LITTLE_ENDIAN = MAGIC.to_bytes(4, "little")
_DECLARING = (op.Capability.to_bytes(2, "little"), op.Extension.to_bytes(2, "little"))


class Requirements(NamedTuple):
    version: str
    capabilities: set[str]
    """Those that it declares."""
    implied: set[str]
    extensions: set[str]


def declare_the_same(one: bytes, other: bytes) -> bool:
    """A quick test on the bytes, which most pairs pass. Where it fails, their requirements may still be equal."""
    start = end = 4 * HEADER_WORDS
    while one[end : end + 2] in _DECLARING:
        end += 4 * max(1, int.from_bytes(one[end + 2 : end + 4], "little"))
    end += 2  # The next opcode shows that the other declares no more.
    return one.startswith(_LITTLE_ENDIAN) and one[:8] == other[:8] and one[start:end] == other[start:end]


def read_requirements(head: bytes) -> Requirements:
    """From the first `HEAD_BYTES` of a valid module."""
    words = module_words(head)
    found = Requirements(version_text(words[1]), set(), set(), set())
    position = HEADER_WORDS
    while position + 1 < len(words):
        length, opcode = divmod(words[position], 1 << 16)
        if opcode == op.Capability:
            capability = words[position + 1]
            found.capabilities.add(enumerant_name("Capability", capability))
            found.implied.update(enumerant_name("Capability", each) for each in implied_capabilities(capability))
        elif opcode == op.Extension:
            found.extensions.add(decode_string(words, position + 1))
        else:
            break
        position += length
    return found
