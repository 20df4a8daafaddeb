"""Fills memory with numbers that suit its layout."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from wavec.backend import layout as kinds
from wavec.backend.layout import Layout
from wavec.simulator.state import Array
from wavec.verifier.input_needs import InputNeeds
from wavec.verifier.styles import Style

_LONG_ARRAY = 16
# Structs that hold one another several times have exponentially many parts. What is past this limit stays zero.
_MAX_OFFSETS = 1 << 23
_OFFSETS_PER_PART = 256

Field = tuple[int, int, bool]
"""A scalar's kind, its size, and whether it is bulk data."""


class Filler:
    """`allocate` gives the address of new memory for a pointee, which is None where only a number says so."""

    def __init__(self, style: Style, needs: InputNeeds, allocate: Callable[[Layout | None], int]) -> None:
        self._style = style
        self._needs = needs
        self._allocate = allocate
        self._offsets_left = _MAX_OFFSETS
        self._guesses_addresses = style.guesses_addresses and needs.uses_addresses

    def fill(self, random: Generator, layouts: list[Layout], size: int, rows: int = 1) -> Array:
        """Bytes of shape (rows, size). Each row has each of the layouts, the later ones over the earlier."""
        memory = np.zeros((rows, size), np.uint8)
        for layout in layouts:
            fields, pointers = self._find_scalars(layout, size, is_data=rows > 1)
            for field, offsets in fields.items():
                self._write(random, memory, field, offsets[0] if len(offsets) == 1 else np.concatenate(offsets))
            for pointee, starts in pointers:
                _scatter(memory, starts, np.full(rows * len(starts), self._allocate(pointee), np.uint64))
        return memory

    def _write(self, random: Generator, memory: Array, field: Field, starts: Array) -> None:
        kind, size, is_data = field
        count, style = len(memory) * len(starts), self._style
        if kind == kinds.FLOAT:
            values = style.floats(random, count, self._needs).astype(f"f{size}")
        elif kind == kinds.BOOL:
            values = random.integers(0, 2, count, np.uint32)
        else:
            values = (style.data if is_data else style.parameters)(random, count, self._needs).astype(f"u{size}")
        _scatter(memory, starts, values)

    def _find_scalars(
        self, layout: Layout, size: int, is_data: bool
    ) -> tuple[dict[Field, list[Array]], list[tuple[Layout | None, Array]]]:
        fields: dict[Field, list[Array]] = {}
        pointers: list[tuple[Layout | None, Array]] = []
        pending = [(layout, np.zeros(1, np.int64), is_data)]
        while pending and self._offsets_left > 0:
            part, starts, is_data = pending.pop()
            self._offsets_left -= _OFFSETS_PER_PART + len(starts)
            if part.kind == kinds.ADDRESS or (self._guesses_addresses and _could_be_address(part)):
                pointers.append((part.members[0] if part.kind == kinds.ADDRESS else None, starts))
            elif part.kind == kinds.STRUCT:
                pending += [
                    (member, starts + offset, is_data)
                    for member, offset in zip(reversed(part.members), reversed(part.offsets), strict=True)
                    if offset < size
                ]
            elif part.kind == kinds.ARRAY:
                stride = min(max(part.stride, 1), size + 1)
                count = min(part.count or size, -(-size // stride), size // len(starts) + 1)
                elements = (starts[:, None] + np.arange(0, max(count, 1) * stride, stride)).ravel()
                pending.append((part.members[0], elements, is_data or not 0 < part.count <= _LONG_ARRAY))
            elif part.size in (1, 2, 4, 8):
                fields.setdefault((part.kind, part.size, is_data), []).append(starts)
        return fields, pointers


def _could_be_address(layout: Layout) -> bool:
    if layout.kind == kinds.ARRAY:
        return layout.count == 2 and layout.size == 8 and layout.members[0].kind == kinds.UINT
    return layout.kind == kinds.UINT and layout.size == 8


def _scatter(memory: Array, starts: Array, values: Array) -> None:
    """Values that would not fit are left out."""
    rows, size = memory.shape
    width = values.itemsize
    if size >= width:
        at_any_byte = np.ndarray((rows, size - width + 1), values.dtype, memory.data, strides=(size, 1))
        fits = starts <= size - width
        at_any_byte[:, starts[fits]] = values.reshape(rows, -1)[:, fits]


def runtime_stride(layout: Layout) -> int:
    """The stride of the runtime array that ends a layout, or 0 if none does."""
    while layout.kind == kinds.STRUCT and layout.members:
        layout = layout.members[-1]
    return layout.stride if layout.kind == kinds.ARRAY and not layout.count else 0
