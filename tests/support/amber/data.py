"""Amber's types and buffers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

_FORMAT = re.compile(r"((?:[RGBA](?:8|16|32|64))+)_(UNORM|SNORM|UINT|SINT|SFLOAT)")
_SCALARS = {"float": "f4", "float16": "f2", "double": "f8", "int": "i4", "uint": "u4"}
_SCALARS |= {f"{sign}int{8 * size}": f"{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)}
_STD140_ALIGNMENT = 16


class NotApplicableError(Exception):
    """The script needs what the simulator does not stand for, or checks no shader."""


class ExpectationError(Exception):
    """The script fails."""


def number(text: str) -> float:
    try:
        return int(text, 16) if "x" in text else int(text)
    except ValueError:
        return float(text)


def _aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


@dataclass(frozen=True)
class DataType:
    scalars: Sequence[tuple[int, str]]
    """The offset and the NumPy type of each."""
    stride: int
    alignment: int
    channels: str = "RGBA"
    scale: int = 0
    """What stands for 1, if it is normalised."""

    def places(self, start: int, count: int) -> list[tuple[int, np.dtype]]:
        """Of that many scalars."""
        pairs = (divmod(index, len(self.scalars)) for index in range(count))
        return [(start + item * self.stride + self.scalars[at][0], np.dtype(self.scalars[at][1])) for item, at in pairs]


def numeric_type(
    scalar: str, rows: int = 1, columns: int = 1, is_array: bool = False, is_std140: bool = False
) -> DataType:
    kind = _SCALARS[scalar]
    size = np.dtype(kind).itemsize
    column = size * (4 if rows == 3 else rows)
    if is_std140 and (is_array or columns > 1):
        column = _aligned(column, _STD140_ALIGNMENT)
    return DataType(
        [(x * column + y * size, kind) for x in range(columns) for y in range(rows)], columns * column, column
    )


def format_type(name: str) -> DataType:
    if not (match := _FORMAT.fullmatch(name)):
        raise NotApplicableError("depth, stencil, packed or sRGB formats")
    channels, size = re.sub(r"\d", "", match[1]), int(re.findall(r"\d+", name)[0]) // 8
    kind = {"UNORM": "u", "UINT": "u", "SFLOAT": "f"}.get(match[2], "i") + str(size)
    scalars, scale = [(at * size, kind) for at in range(len(channels))], np.iinfo(kind).max if "NORM" in name else 0
    return DataType(scalars, size * len(channels), size, channels, scale)


def struct_type(members: Sequence[tuple[DataType, int | None]], is_std140: bool) -> DataType:
    """A member may have its offset given."""
    scalars, end = [], 0
    for member, offset in members:
        start = _aligned(end, member.alignment) if offset is None else offset
        scalars += [(start + inner, kind) for inner, kind in member.scalars]
        end = start + member.stride
    alignment = max(_STD140_ALIGNMENT * is_std140, *(member.alignment for member, _ in members))
    return DataType(scalars, _aligned(end, alignment), alignment)


@dataclass
class Buffer:
    type: DataType
    data: bytearray = field(default_factory=bytearray)
    extent: tuple[int, int, int] | None = None

    def reserve(self, size: int) -> None:
        self.data += bytes(max(size - len(self.data), 0))

    def write(self, values: Sequence[float], start: int = 0, data_type: DataType | None = None) -> None:
        data_type = data_type or self.type
        self.reserve(start + -(-len(values) // len(data_type.scalars)) * data_type.stride)
        for (offset, kind), value in zip(data_type.places(start, len(values)), values, strict=True):
            self.data[offset : offset + kind.itemsize] = np.array(value).astype(kind).tobytes()

    def read(self, start: int, count: int, data_type: DataType | None = None) -> np.ndarray:
        places = (data_type or self.type).places(start, count)
        return np.array([np.frombuffer(self.data, kind, 1, offset)[0] for offset, kind in places], float)

    def _items(self) -> np.ndarray:
        (_, kind), count = self.type.scalars[0], len(self.data) // self.type.stride
        return np.frombuffer(self.data, kind, count * self.type.stride // int(kind[1])).reshape(count, -1)

    def _order(self) -> list[int]:
        return ["RGBA".index(channel) for channel in self.type.channels[: len(self.type.scalars)]]

    def texels(self) -> np.ndarray:
        """Each item as a shader reads it: four numbers of 32 bits."""
        items, scale = self._items()[:, : len(self._order())], self.type.scale
        texels = np.tile(np.array([0, 0, 0, 1], "f4" if scale else items.dtype.kind + "4"), (len(items), 1))
        texels[:, self._order()] = np.maximum(items / scale, -1) if scale else items
        return texels

    def store_texels(self, where: np.ndarray | slice, words: np.ndarray) -> None:
        items, scale = self._items(), self.type.scale
        values = words.view("f4" if scale else items.dtype.kind + "4")[:, self._order()]
        if items.dtype.kind != "f":
            limits = np.iinfo(items.dtype)
            values = np.clip(np.rint(values * float(scale or 1)), limits.min, limits.max)
        items[where, : len(self._order())] = values
