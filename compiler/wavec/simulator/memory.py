"""Bytes with a state each, and the device memory that holds every buffer and storage image of a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, TypeVar

import numpy as np

from wavec.backend.program import DESCRIPTOR_SHIFT, Program
from wavec.simulator.races import History
from wavec.simulator.state import DEFINED, Array, Binding, Contents, Inputs

Entry = TypeVar("Entry")

IN_EACH_BYTE: Final = {1: 0x01, 2: 0x0101, 4: 0x01010101}
"""By size: multiplies a byte's state into that of a piece."""
LINE_BYTES: Final = 64


class Memory:
    """Accessed in aligned pieces of 1, 2 or 4 bytes; `data` and `state` have a view for each."""

    def __init__(self, size: int, is_defined: bool, name: str = "") -> None:
        self.name = name  # Empty if no two invocations share it.
        self.data = _views(np.zeros(padded(size), np.uint8))
        self.state = _views(
            np.full(padded(size), DEFINED, np.uint8) if is_defined else np.zeros(padded(size), np.uint8)
        )
        self.may_be_undefined = not is_defined
        self.history = History(padded(size)) if name else None

    def contents(self, start: int, size: int) -> Contents:
        return Contents(self.data[1][start : start + size], self.state[1][start : start + size])


def _views(array: Array) -> dict[int, Array]:
    return {1: array, 2: array.view(np.uint16), 4: array.view(np.uint32)}


def padded(size: int, unit: int = 8) -> int:
    return -(-size // unit) * unit


@dataclass(frozen=True)
class Region:
    start: int
    size: int
    can_change: bool


class Device:
    def __init__(self, program: Program, inputs: Inputs) -> None:
        self._resources = program.resources
        self._cycles = inputs.cycle_descriptors
        self._end = 0
        self._initial: list[tuple[int, Array]] = []
        changing = {resource.key for resource in program.resources if resource.is_writable} | set(inputs.addresses)
        self.buffers = {
            key: [self._place(np.frombuffer(data, np.uint8), key in changing) for data in entries]
            for key, entries in inputs.buffers.items()
        }
        stored = {resource.key for resource in program.resources if resource.image_type and resource.image_type.storage}
        self.images = {
            key: [self._place(np.ravel(image.levels[0]).view(np.uint8), key in changing) for image in entries]
            for key, entries in inputs.images.items()
            if key in stored
        }
        self.memory = Memory(self._end, True, "a buffer or image")
        while self._initial:
            start, data = self._initial.pop()
            self.memory.data[1][start : start + data.size] = data
        # Row by row: address, start and size. The first catches addresses below all others.
        mapped = [(address, self.buffers[key][0]) for key, address in inputs.addresses.items()]
        rows = sorted((address, region.start, region.size) for address, region in mapped)
        self.address_map = np.array([(0, 0, 0), *rows], np.uint64).T

    def _place(self, data: Array, can_change: bool) -> Region:
        region = Region(self._end, data.size, can_change)
        self._initial.append((self._end, data))
        self._end += padded(data.size, LINE_BYTES)
        return region

    def binding(self, descriptor: int) -> Binding | None:
        index = descriptor >> DESCRIPTOR_SHIFT
        return self._resources[index].key if index < len(self._resources) else None

    def look_up(self, table: Mapping[Binding, Sequence[Entry]], descriptor: int) -> Entry | None:
        """None if the descriptor is out of range, or nothing is bound there."""
        key = self.binding(descriptor)
        if key is None or not (entries := table.get(key)):
            return None
        element = descriptor & (1 << DESCRIPTOR_SHIFT) - 1
        if 0 < self._resources[descriptor >> DESCRIPTOR_SHIFT].count <= element:
            return None
        return entries[element % len(entries)] if self._cycles or element < len(entries) else None

    def contents(self, table: Mapping[Binding, Sequence[Region]]) -> dict[Binding, list[Contents]]:
        return {
            key: [self.memory.contents(region.start, region.size) for region in regions]
            for key, regions in table.items()
        }
