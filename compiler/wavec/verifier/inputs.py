"""Makes up the inputs of one run from a program's interface.

What a binding or a varying holds depends on the seed and on its key, not on where the program lists it.
"""

import math

import numpy as np
from numpy.random import Generator

from wavec.backend.layout import Layout
from wavec.backend.program import Program, Resource
from wavec.simulator.state import Array, Binding, Image, Inputs, VaryingKey, varying_key
from wavec.spirv.enums import ExecutionModel
from wavec.verifier.contents import Filler, runtime_stride
from wavec.verifier.images import image_for
from wavec.verifier.input_needs import InputNeeds
from wavec.verifier.styles import Style

_MAX_BUFFER_BYTES = 1 << 20
_MAX_BYTES_OF_ALL_BUFFERS = 1 << 23
_MAX_LARGE_IMAGES = 32  # Storage images are copied for each run, and any image may have to be made.
_MAX_LANES = 1024
_DESCRIPTORS = 3  # An array of descriptors repeats this many.
_HEAP_SET = -2
_MAX_HEAP_BUFFERS = 24
_SCREEN = (16, 32, 1)


def make_inputs(program: Program, needs: InputNeeds, style: Style, seed: int) -> Inputs:
    with np.errstate(all="ignore"):
        return _Maker(program, needs, style, seed).inputs()


class _Maker:
    def __init__(self, program: Program, needs: InputNeeds, style: Style, seed: int) -> None:
        self._program = program
        self._needs = needs
        self._style = style
        self._seed = seed
        self._filler = Filler(style, needs, self._allocate)
        self._heap: list[Layout | None] = []
        self._is_compute = program.model == ExecutionModel.GLCompute
        self._groups = _groups(program, style) if self._is_compute else (1, 1, 1)
        if self._is_compute:
            self._invocations = math.prod(self._groups) * math.prod(program.workgroup_size)
        else:  # Several waves, the last partly filled.
            self._invocations = max(program.target.wave_size, 32) * 2 + 4
        buffers = sum(_descriptors(resource) for resource in program.resources if resource.layout is not None)
        if needs.uses_addresses:
            buffers += _MAX_HEAP_BUFFERS
        self._max_bytes = min(_MAX_BUFFER_BYTES, _MAX_BYTES_OF_ALL_BUFFERS // max(buffers, 1))

    def inputs(self) -> Inputs:
        varyings, buffers = self._varyings(), self._buffers()
        addresses: dict[Binding, int] = {}
        for index, pointee in enumerate(self._heap):  # Filling one may add more.
            key = (_HEAP_SET, index)
            buffers[key] = [self._heap_buffer(key, pointee)]
            addresses[key] = _address(index)
        return Inputs(
            groups=self._groups,
            invocations=0 if self._is_compute else self._invocations,
            buffers=buffers,
            addresses=addresses,
            images=self._images(),
            cycle_descriptors=True,
            varyings=varyings,
        )

    def _random(self, *key: int) -> Generator:
        return np.random.default_rng([self._seed, *(part & 0xFFFFFFFF for part in key)])

    def _varyings(self) -> dict[VaryingKey, Array]:
        return {
            key: self._filler.fill(self._random(*key), [varying.layout], varying.layout.size, self._invocations)
            for varying in self._program.inputs
            if varying.built_in < 0 and not varying.layout.built_ins and (key := varying_key(varying))
        }

    def _buffers(self) -> dict[Binding, list[bytes]]:
        layouts: dict[Binding, list[Layout]] = {}
        counts: dict[Binding, int] = {}
        for resource in self._program.resources:
            if resource.layout is not None:
                layouts.setdefault(resource.key, []).append(resource.layout)
                counts[resource.key] = max(counts.get(resource.key, 0), _descriptors(resource))
        return {
            key: [self._buffer(self._random(*key, element), layouts[key]) for element in range(counts[key])]
            for key in sorted(layouts)
        }

    def _buffer(self, random: Generator, layouts: list[Layout]) -> bytes:
        size = max(layout.size + self._elements() * runtime_stride(layout) for layout in layouts)
        return self._filler.fill(random, layouts, min(size, self._max_bytes)).tobytes()

    def _elements(self) -> int:
        return max(4 * self._invocations, 256) * self._style.room

    def _allocate(self, pointee: Layout | None) -> int:
        """Null once there are enough, which also ends linked lists."""
        if len(self._heap) == _MAX_HEAP_BUFFERS or not self._needs.uses_addresses:
            return 0
        self._heap.append(pointee)
        return _address(len(self._heap) - 1)

    def _heap_buffer(self, key: Binding, pointee: Layout | None) -> bytes:
        random = self._random(*key)
        if pointee is None:
            words = self._style.data(random, min(4 * self._elements(), self._max_bytes // 4), self._needs)
            return words.astype(np.uint32).tobytes()
        if runtime_stride(pointee):
            return self._buffer(random, [pointee])
        # A pointer to one thing is often stepped through many.
        stride = max(-(-pointee.size // pointee.alignment) * pointee.alignment, 1)
        row = min(stride, self._max_bytes)
        return self._filler.fill(random, [pointee], row, min(self._elements(), self._max_bytes // row)).tobytes()

    def _images(self) -> dict[Binding, list[Image]]:
        extent = self._program.workgroup_size if self._is_compute else _SCREEN
        scale = math.isqrt(self._style.room)
        x, y, z = (max(length * groups, 16) * scale for length, groups in zip(extent, self._groups, strict=True))
        resources = [resource for resource in self._program.resources if resource.image_type is not None]
        reach = (x, y, z) if sum(map(_descriptors, resources)) <= _MAX_LARGE_IMAGES else (1, 1, 1)
        images: dict[Binding, list[Image]] = {}
        for resource in resources:
            assert resource.image_type is not None
            variant = self._seed + 3 * resource.key[0] + resource.key[1]
            images[resource.key] = [
                image_for(resource.image_type, variant + element, reach, self._needs.uses_mip_levels)
                for element in range(_descriptors(resource))
            ]
        return images


def _groups(program: Program, style: Style) -> tuple[int, int, int]:
    """A shader that ignores an axis would race with itself if it had several workgroups along it."""
    size, count = program.workgroup_size, style.groups
    if count == 1 or math.prod(size) * count > _MAX_LANES:
        return (1, 1, 1)
    if math.prod(size) == 1:
        return (4 * count, 1, 1)
    return (count, count if size[1] > 1 and math.prod(size) * count**2 <= _MAX_LANES else 1, 1)


def _descriptors(resource: Resource) -> int:
    return min(resource.count or _DESCRIPTORS, _DESCRIPTORS)


def _address(index: int) -> int:
    """Both halves differ from buffer to buffer, and a carry out of the low half is near."""
    return (index + 1 << 33) - 256 * (index + 1)
