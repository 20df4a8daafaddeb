"""Lays an interface and its inputs out as the engine's tables."""

import math
from array import array
from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.inputs import Image, Inputs, Invention, Sampler
from wavec.simulator.interface import Interface, Region
from wavec.spirv.enums import Dim

_ENDLESS: Final = 1 << 31
_DEFAULT_SAMPLER: Final = Sampler()
_MADE_UP_SAMPLERS: Final = (
    _DEFAULT_SAMPLER,
    Sampler(linear=False, wrapping=isa.MIRROR, passing=isa.GREATER),
    Sampler(wrapping=isa.MIRROR, passing=isa.LESS),
    Sampler(linear=False, passing=isa.GREATER | isa.EQUAL),
    Sampler(wrapping=isa.CLAMP),
)
_SAMPLES: Final = 4


class Tables:
    def __init__(self, interface: Interface, inputs: Inputs, invocations: int) -> None:
        self._inputs = inputs
        self._invocations = invocations
        self._entries: list[int] = []
        self._given: list[bytes] = []
        self._given_size = 0
        self.given_pages = 0
        words: list[int] = []
        for region in interface.regions:
            first = len(self._entries) // isa.ENTRY_WORDS
            content = self._add_entries(region)
            count = len(self._entries) // isa.ENTRY_WORDS - first
            traits = region.traits | (0 if content == isa.GIVEN else isa.REPEATS)
            words += [region.sharing, content, traits, region.descriptors, first, count, region.built_in, 0]
        self.regions, self.entries = array("q", words).tobytes(), array("q", self._entries).tobytes()
        self.given = b"".join(self._given)
        mapped = [
            (address, interface.buffer(binding, 1, True).address) for binding, address in inputs.addresses.items()
        ]
        self.address_map = array("Q", [word for pair in sorted(mapped, reverse=True) for word in pair]).tobytes()

    def _add_entries(self, region: Region) -> int:
        """Gives what it holds."""
        inputs, invention = self._inputs, self._inputs.invention
        if region.number <= isa.NO_REGION:
            return region.content
        if region.is_handle:
            return self._add_images(region)
        if region.binding is not None and region.binding in inputs.buffers:
            for data in inputs.buffers[region.binding]:
                self._add(len(data), data)
            return isa.GIVEN
        if region.name in inputs.varyings:
            rows = self._invocations if region.sharing != isa.EVERYONE else 1
            self._add(region.size, inputs.varyings[region.name].ljust(rows * region.size, b"\0"))
            return isa.GIVEN
        if region.tail is not None and invention is not None:
            self._add(min(region.tail[0] + invention.array_length * region.tail[1], _ENDLESS))
        elif region.binding is None or invention is not None:
            self._add(region.size or _ENDLESS)
        return region.content

    def _add_images(self, region: Region) -> int:
        inputs, invention = self._inputs, self._inputs.invention
        assert region.binding is not None
        samplers = inputs.samplers.get(region.binding, ())
        if region.dim < 0 and samplers:
            for sampler in samplers:
                self._add(0, sampler=sampler)
            return isa.GIVEN
        if region.dim >= 0 and region.binding in inputs.images:
            for element, image in enumerate(inputs.images[region.binding]):
                if len(image.texels) != _image_bytes(image):
                    raise ValueError(f"the texels of {region.name} do not fill its extent")
                self._add(len(image.texels), image.texels, image, samplers[element] if samplers else _DEFAULT_SAMPLER)
            return isa.GIVEN
        if invention is not None:
            sampler = _MADE_UP_SAMPLERS[(invention.seed + region.number) % len(_MADE_UP_SAMPLERS)]
            self._add(_ENDLESS, image=_made_up_image(region, invention), sampler=sampler)
        elif region.dim < 0:
            self._add(0)
        return region.content

    def _add(
        self, size: int, data: bytes = b"", image: Image | None = None, sampler: Sampler = _DEFAULT_SAMPLER
    ) -> None:
        form = (1, 1, 1, 1, 0) if image is None else (*image.extent, image.levels)
        self._entries += [self._given_size, size, *form, sampler.linear, sampler.wrapping, sampler.passing]
        if data:
            self._given.append(data)
            self._given_size += len(data)
            self.given_pages += len(data) // isa.PAGE + 1


def _image_bytes(image: Image) -> int:
    sizes = [math.prod(max(size >> level, 1) for size in image.extent[:3]) for level in range(image.levels)]
    return sum(sizes) * image.extent[3] * isa.TEXEL_BYTES


def _made_up_image(region: Region, invention: Invention) -> Image | None:
    size, layers = invention.image_size, 5 if region.is_arrayed else 1
    if region.dim < 0:
        return None
    if region.dim in (Dim._1D, Dim.Buffer):
        extent = (size * size, 1, 1, layers)
    elif region.dim == Dim.Cube:
        extent = (size, size, 1, 6 * layers)
    else:
        extent = (
            size,
            size - size // 4,
            _SAMPLES if region.is_multisampled else size // 2 if region.dim == Dim._3D else 1,
            layers,
        )
    has_levels = not (region.is_storage or region.is_multisampled or region.dim == Dim.Buffer)
    return Image(b"", extent, invention.image_levels if has_levels else 1)
