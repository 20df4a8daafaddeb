"""Where the parts of a value lie in memory."""

from __future__ import annotations

from typing import Final, final

UINT: Final = 0
SINT: Final = 1
FLOAT: Final = 2
BOOL: Final = 3  # Held in memory as a 32-bit 0 or 1.
ADDRESS: Final = 4  # A 64-bit pointer.
OPAQUE: Final = 5  # 32 bits that stand for a handle, or for something the simulator does not model.
ARRAY: Final = 6  # Vectors and matrices too: a row-major matrix differs only in its strides.
STRUCT: Final = 7


@final
class Layout:
    """Sizes, strides and offsets are in bytes. Layouts are shared, and a pointee may lead back to its pointer."""

    def __init__(self, kind: int, size: int) -> None:
        self.kind = kind
        self.size = size  # A runtime array adds nothing to it.
        self.alignment = size
        self.words = 2 if size == 8 else 1  # The registers that a value of it takes.
        self.members: list[Layout] = []  # Of a struct; or the one element of an array; or an address's pointee.
        self.offsets: list[int] = []
        self.stride = 0
        self.count = 0  # The length of an array; 0 for a runtime array.
        self.bits = 8 * size  # Of a number, which may have fewer than a byte.
        self.encoding = -1  # A float's FPEncoding, if it has one.
        self.parameters: list[
            int
        ] = []  # The constants that declare a cooperative matrix, or a tensor's layout or view.
        self.names: list[str] = []  # A struct's member names, empty where the module has none.
        self.built_ins: dict[int, int] = {}  # A struct's built-in members, by member index.
