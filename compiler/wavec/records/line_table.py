"""The source lines of a module, kept beside it so that they do not make equal code differ."""

import json
import zlib
from bisect import bisect_right
from dataclasses import replace
from typing import NamedTuple, TypeVar

from wavec.records.diagnostic import Diagnostic
from wavec.records.findings import Cause, Finding
from wavec.records.remarks import Remark

Placed = TypeVar("Placed", Cause, Diagnostic, Finding, Remark)


class LineTable(NamedTuple):
    size: int
    """Of the module, in words."""
    first_function: int
    names: list[str]
    """From each of the `offsets` on, a file, as an index of `names`, and a line apply. Line 0 is none."""
    offsets: list[int]
    files: list[int]
    lines: list[int]

    def encode(self) -> bytes:
        return zlib.compress(json.dumps(self, separators=(",", ":")).encode(), 1)

    @classmethod
    def decode(cls, data: bytes) -> "LineTable":
        return cls(*json.loads(zlib.decompress(data)))

    def place(self, offset: int | None, size: int) -> tuple[str | None, int | None]:
        """In a module of `size` words. Fixing constants shortens the declarations, and only moves the functions."""
        if offset is None or (size != self.size and offset + self.size - size < self.first_function):
            return None, None
        index = bisect_right(self.offsets, offset + self.size - size) - 1
        return (self.names[self.files[index]], self.lines[index]) if index >= 0 and self.lines[index] else (None, None)

    def locate(self, item: Placed, size: int) -> Placed:
        file, line = self.place(item.offset, size)
        return item if line is None else replace(item, source_file=file, source_line=line)
