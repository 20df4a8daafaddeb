"""Modules as 32-bit words: the header, and strings."""

import sys
from array import array
from typing import Final

from wavec.errors import malformed
from wavec.spirv.foreign import not_a_binary

MAGIC: Final = 0x07230203
HEADER_WORDS: Final = 5
MAX_INSTRUCTION_WORDS: Final = 0xFFFF
MAX_ID_BOUND: Final = 0x3FFFFF

SPIRV_1_0: Final = 0x10000
SPIRV_1_3: Final = 0x10300
SPIRV_1_4: Final = 0x10400
SPIRV_1_6: Final = 0x10600

_SWAPPED_MAGIC: Final = 0x03022307


def module_words(data: bytes) -> list[int]:
    """The words of a binary of either byte order, once its header is seen to be sound."""
    if not data:
        raise malformed("binary.empty", 0, "the file is empty")
    words = array("I", data[: len(data) & ~3])
    if words and words[0] == _SWAPPED_MAGIC:
        words.byteswap()
    if not words or words[0] != MAGIC:
        raise not_a_binary(data)
    if len(data) & 3:
        raise malformed("binary.truncated", len(words), f"the size, {len(data)} bytes, is not a whole number of words")
    if len(words) < HEADER_WORDS:
        raise malformed("binary.truncated", len(words), "the file ends inside the header")
    version = words[1]
    if version & 0xFF or not SPIRV_1_0 <= version <= SPIRV_1_6:
        raise malformed("binary.version", 1, f"the version word {version:#010x} is not SPIR-V 1.0 to 1.6")
    return words.tolist()


def to_bytes(words: list[int]) -> bytes:
    packed = array("I", words)
    if sys.byteorder == "big":
        packed.byteswap()
    return packed.tobytes()


def version_text(version: int) -> str:
    return f"{version >> 16}.{version >> 8 & 0xFF}"


def decode_string(words: list[int], start: int = 0) -> str:
    """The string that starts at `words[start]`. Bytes that are not UTF-8 survive `encode_string`."""
    end = string_end(words, start, len(words))
    return to_bytes(words[start:end]).partition(b"\0")[0].decode("utf-8", "surrogateescape")


def encode_string(text: str) -> list[int]:
    data = text.encode("utf-8", "surrogateescape") + b"\0"
    return [int.from_bytes(data[i : i + 4], "little") for i in range(0, len(data), 4)]


def string_end(words: list[int], start: int, limit: int) -> int:
    """The position after the word that holds the string's NUL, or `limit + 1` if there is none."""
    while start < limit:
        word = words[start]
        start += 1
        if word < 0x1000000 or not word & 0xFF or not word & 0xFF00 or not word & 0xFF0000:
            return start
    return limit + 1
