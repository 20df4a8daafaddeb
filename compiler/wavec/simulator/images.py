"""Image instructions. A texel outside its image reads as undefined, and a write to one does nothing."""

from collections.abc import Iterator
from typing import Any, Final

import numpy as np

from wavec.backend import layout
from wavec.backend.program import ImageAccess, ImageType, Instruction, Program
from wavec.simulator import textures
from wavec.simulator.addresses import Locator, Place
from wavec.simulator.batch import Batch, Step
from wavec.simulator.operands import WORD
from wavec.simulator.quads import derivative, derivative_poison
from wavec.simulator.registers import TRUE, UNDEFINED_WORD, Value, blend, either, key_of
from wavec.simulator.state import Array, Image, Sampler
from wavec.simulator.transfers import count_lines, load, store
from wavec.spirv import op
from wavec.spirv.enums import Dim
from wavec.spirv.grammar import enumerant_name

_TEXEL_BYTES: Final = 16
_AXES: Final[dict[int, int]] = {Dim._1D: 1, Dim.Buffer: 1, Dim._3D: 3}
_DEFAULT_SAMPLER: Final = Sampler()
_IMPLICIT: Final = (op.ImageSampleImplicitLod, op.ImageSampleDrefImplicitLod, op.ImageQueryLod)
_GATHERS: Final = (op.ImageGather, op.ImageDrefGather)
_QUERIES: Final = (op.ImageQuerySize, op.ImageQuerySizeLod, op.ImageQueryLevels, op.ImageQuerySamples)
_BAD_DESCRIPTOR: Final = "an image or sampler whose descriptor is undefined, out of range or not bound"


def decode_image(instruction: Instruction, program: Program) -> Step:
    access = instruction.image
    assert access is not None
    keys = {
        name: [key_of(reg) for reg in instruction.sources[first : first + count]]
        for name, (first, count) in access.operands.items()
    }
    descriptor_keys = keys["image"] + keys.get("sampler", [])
    dests = [key_of(reg) for reg in instruction.dests]

    def step(batch: Batch) -> None:
        results = [UNDEFINED_WORD] * len(dests)
        for lanes, descriptor, image, sampler in _bound(batch, descriptor_keys, only_poisons=bool(dests)):
            found = _Request(batch, instruction.number, access, keys, descriptor, image, lanes).run(sampler)
            results = found if lanes is None else [blend(lanes, *pair) for pair in zip(found, results, strict=False)]
        for dest, (data, poison) in zip(dests, results, strict=False):
            batch.registers.write(dest, data, batch.registers.if_active(poison))

    return step


def _bound(batch: Batch, keys: list[int], only_poisons: bool) -> Iterator[tuple[Array | None, int, Image, Sampler]]:
    """Each image and sampler that is in use, with its lanes (None for all) and the image's descriptor."""
    registers, device = batch.registers, batch.device
    (images, poison), (samplers, sampler_poison) = registers[keys[0]], registers[keys[-1]]
    poison = either(poison, sampler_poison)
    uses: list[tuple[Array | None, int, int]]
    if images.size == 1 and samplers.size == 1 and poison is None:
        uses = [(None, images.item(), samplers.item())]
    else:
        usable = registers.active
        if poison is not None:
            batch.fault(f"{'a read of' if only_poisons else 'a write to'} {_BAD_DESCRIPTOR}", poison, only_poisons)
            usable = usable > poison
        pairs = registers.spread(images.astype(np.uint64) << 32 | samplers)
        uses = [(usable & (pairs == pair), *divmod(pair, 1 << 32)) for pair in np.unique(pairs[usable]).tolist()]
    for lanes, descriptor, sampler_descriptor in uses:
        image = device.look_up(batch.inputs.images, descriptor)
        sampler: Sampler | None = _DEFAULT_SAMPLER
        if device.binding(sampler_descriptor) in batch.inputs.samplers:
            sampler = device.look_up(batch.inputs.samplers, sampler_descriptor)
        if image is None or sampler is None:
            cause = f"{'a read of' if only_poisons else 'a write to'} {_BAD_DESCRIPTOR}"
            batch.fault(cause, TRUE if lanes is None else lanes, only_poisons)
        else:
            yield lanes, descriptor, image, sampler


def _texel_index(position: list[Any], extents: list[Any]) -> tuple[Any, Any]:
    """The index, which is 0 outside the extents, and whether it is outside. The first axis changes fastest."""
    index: Any = 0
    outside: Any = False
    for coordinate, extent in zip(position[::-1], extents[::-1], strict=True):
        index = index * extent + coordinate
        outside = outside | (coordinate < 0) | (coordinate >= extent)
    return np.where(outside, 0, index), outside


def _channel_count(image_type: ImageType) -> int:
    name = enumerant_name("ImageFormat", image_type.texel_format).lower()
    return sum(letter in name for letter in "rgba") or 4


class _Request:
    """One instruction's work on one image. Reading an operand adds its poison to the result's."""

    def __init__(
        self,
        batch: Batch,
        opcode: int,
        access: ImageAccess,
        keys: dict[str, list[int]],
        descriptor: int,
        image: Image,
        lanes: Array | None,
    ) -> None:
        self.batch = batch
        self.registers = batch.registers
        self.opcode = opcode
        self.type = access.image_type
        self.axes = _AXES.get(self.type.dim, 2)
        self.is_cube = self.type.dim == Dim.Cube
        self.keys = keys
        self.descriptor = descriptor
        self.image = image
        self.lanes = self.registers.active if lanes is None else lanes
        self.poison: Array | None = None

    def run(self, sampler: Sampler) -> list[Value]:
        if self.opcode in _QUERIES:
            components = self._query()
        elif self.opcode not in (op.ImageFetch, op.ImageRead, op.ImageWrite):
            components = self._sample(sampler)
        elif (region := self.batch.device.look_up(self.batch.device.images, self.descriptor)) is not None:
            return self._access_storage(region.start, region.can_change)
        else:
            components = self._fetch()
        shape = self.registers.shape
        return [(data.reshape(shape) if data.size > 1 else data.reshape(1, 1), self.poison) for data in components]

    def _operand(self, name: str, is_float: bool) -> Array:
        """Of shape (components, all lanes), and 64 bits wide."""
        keys = self.keys[name]
        data = np.empty((len(keys), *self.registers.shape), np.float64 if is_float else np.int64)
        for row, key in zip(data, keys, strict=True):
            word, poison = self.registers[key]
            row[...] = word.view(np.float32 if is_float else np.int32)
            self.poison = either(self.poison, poison)
        return data.reshape(len(keys), -1)

    def _undefined_where(self, flags: Array) -> None:
        if np.count_nonzero(flags):
            self.poison = either(self.poison, flags.reshape(self.registers.shape))

    def _level(self, texture: textures.Texture) -> Any:
        if "lod" not in self.keys:
            return np.zeros(1, np.intp)
        level, outside = _texel_index([self._operand("lod", False)[0]], [texture.level_count])
        self._undefined_where(outside)
        return level

    def _query(self) -> Any:
        texture = textures.texture_of(self.image, False)
        if self.opcode == op.ImageQueryLevels:
            return [np.array(texture.level_count, WORD)]
        if self.opcode == op.ImageQuerySamples:
            return [texture.sizes[2, :1].astype(WORD)]
        layers = np.array(texture.layers // 6 if self.is_cube else texture.layers, WORD)
        return [*texture.sizes[: self.axes, self._level(texture)].astype(WORD), layers]

    def _position(self) -> list[Any]:
        """x, y, z or sample, and layer."""
        coordinate = self._operand("coordinate", False)
        spatial = coordinate[: self.axes]
        if "offset" in self.keys:
            spatial = spatial + self._operand("offset", False)[: self.axes]
        if self.type.dim == Dim.SubpassData:
            spatial = spatial + np.reshape(self.batch.lanes.pixel, (2, -1))
        position = [*spatial, 0, 0][:3]
        if "sample" in self.keys:
            position[2] = self._operand("sample", False)[0]
        return [*position, coordinate[self.axes] if self.type.arrayed or self.is_cube else 0]

    def _fetch(self) -> Any:
        texture = textures.texture_of(self.image, False)
        level = self._level(texture)
        index, outside = _texel_index(self._position(), [*texture.sizes[:, level], texture.layers])
        self._undefined_where(outside)
        return np.ascontiguousarray(self._read_texels(texture, index + texture.starts[level]).T)

    def _read_texels(self, texture: textures.Texture, index: Array) -> Any:
        if self.batch.options.count_transactions:
            count_lines(self.batch, list(index.reshape(-1, *self.registers.shape) * _TEXEL_BYTES), self.lanes)
        return texture.texels.take(index, axis=0)

    def _access_storage(self, start: int, can_change: bool) -> list[Value]:
        index, outside = _texel_index(self._position(), list(self.image.levels[0].shape[3::-1]))
        shape = self.registers.shape
        bad = self.registers.if_active(either(self.poison, outside.reshape(shape) >= self.lanes))
        place = Place(self.batch.device.memory, start + index.reshape(shape) * _TEXEL_BYTES, bad, can_change)
        channels = _channel_count(self.type)
        is_float = self.type.kind == layout.FLOAT
        if self.opcode == op.ImageWrite:
            if self.poison is not None:
                self.batch.fault("a write to an image at an undefined coordinate", self.poison & self.lanes)
            texel = [self.registers[key] for key in self.keys["texel"][:channels]]
            store(self.batch, place, 4, texel, 4 if is_float else 0)
            return []
        absent = np.array([0, 0, 0, 1], np.float32 if is_float else WORD).view(WORD).reshape(4, 1, 1)
        return load(self.batch, place, 4, channels) + [(word, bad) for word in absent[channels:]]

    def _sample(self, sampler: Sampler) -> Any:
        texture = textures.texture_of(self.image, self.is_cube)
        coordinate = self._operand("coordinate", True)
        count = 3 if self.is_cube else self.axes
        position = coordinate[:count]
        gradients = None
        if self.opcode in _IMPLICIT and (texture.level_count > 1 or self.opcode == op.ImageQueryLod):
            self.poison = derivative_poison(self.registers, self.poison)
            rows = position.reshape(count, *self.registers.shape)
            gradients = [
                np.array([derivative(self.registers, opcode, row).ravel() for row in rows])
                for opcode in (op.DPdxCoarse, op.DPdyCoarse)
            ]
        elif "grad_x" in self.keys:
            gradients = [self._operand("grad_x", True), self._operand("grad_y", True)]

        layer: Any = 0
        if self.type.arrayed and len(coordinate) > count:
            layers = texture.layers // 6 if self.is_cube else texture.layers
            layer = np.fmin(np.fmax(np.rint(coordinate[count]), 0), layers - 1).astype(np.intp)
        if self.is_cube:
            face, local, position = textures.project_on_cube(position)
            layer = 6 * layer + face
            gradients = gradients and [textures.gradient_on_cube(face, local, each) for each in gradients]
        finite = np.isfinite(position.sum(axis=0))
        self._undefined_where(~finite)
        position = np.where(finite, position, 0).clip(-(2.0**32), 2.0**32)

        lod = self._lod(texture, gradients)
        if self.opcode == op.ImageQueryLod:
            level = textures.clamp_lod(texture, lod)
            return np.array([level if sampler.linear else np.ceil(level - 0.5) + 0, lod], np.float32).view(WORD)
        offset = self._operand("offset", False) if "offset" in self.keys else None
        if self.opcode in _GATHERS:
            return self._gather(texture, sampler, position, layer, offset)
        linear = sampler.linear and self.type.kind == layout.FLOAT
        taps = textures.footprint(
            texture, sampler, linear, position, layer, lod if texture.level_count > 1 else None, offset
        )
        texels = self._compared(sampler, self._read_texels(texture, taps.index))
        return textures.blend_texels(texels, taps.weight) if linear else np.ascontiguousarray(texels[0, 0].T)

    def _lod(self, texture: textures.Texture, gradients: list[Array] | None) -> Any:
        lod = np.zeros(self.lanes.size) if gradients is None else textures.level_of_detail(texture, *gradients)
        for name in ("lod", "bias"):
            if name in self.keys:
                lod = lod + self._operand(name, True)[0]
        return np.maximum(lod, self._operand("min_lod", True)[0]) if "min_lod" in self.keys else lod

    def _compared(self, sampler: Sampler, texels: Array) -> Any:
        return (
            textures.compare_depth(sampler, self._operand("dref", True)[0], texels) if "dref" in self.keys else texels
        )

    def _gather(self, texture: textures.Texture, sampler: Sampler, position: Array, layer: Any, offset: Any) -> Any:
        def square(offset: Array | None) -> Any:
            return textures.footprint(texture, sampler, True, position, layer, None, offset).index[:, 0]

        if "offsets" in self.keys:
            index = np.array([square(each)[0] for each in self._operand("offsets", False).reshape(4, 2, -1)])
        else:
            index = square(offset)[[2, 3, 1, 0]]
        texels = self._compared(sampler, self._read_texels(texture, index))
        channel: Any = 0
        if "component" in self.keys:
            channel, outside = _texel_index([self._operand("component", False)[0]], [4])
            self._undefined_where(outside)
        return np.ascontiguousarray(texels[:, np.arange(self.lanes.size), channel])


def decode_texel_address(instruction: Instruction) -> Locator:
    """For an atomic, which works on the first channel."""
    descriptor_key, *position_keys = map(key_of, instruction.sources[:5])

    def locate(batch: Batch) -> Place:
        registers, device = batch.registers, batch.device
        values = [registers[key] for key in position_keys]
        x, y, z, sample = (registers.spread(data).astype(np.intp) for data, _ in values)
        start, usable = np.zeros(registers.shape, np.intp), np.zeros(registers.shape, np.bool_)
        for lanes, descriptor, image, _ in _bound(batch, [descriptor_key], only_poisons=False):
            if (region := device.look_up(device.images, descriptor)) is not None:
                layers, depth, height, width, _ = image.levels[0].shape
                position = [x, y, sample, z] if layers > 1 else [x, y, z + sample, 0]
                index, outside = _texel_index(position, [width, height, depth, layers])
                inside = ~outside if lanes is None else lanes > outside
                start, usable = np.where(inside, region.start + index * _TEXEL_BYTES, start), usable | inside
        for _, poison in values:
            if poison is not None:
                batch.fault("an atomic on an image at an undefined coordinate", poison)
                usable = usable > poison
        return Place(device.memory, start, registers.if_active(~usable))

    return locate
