"""A wave program's accesses to memory and to images."""

from __future__ import annotations

from bisect import bisect_right
from typing import final

from wavec.backend import layout as kinds
from wavec.backend import program as wave
from wavec.backend.program import Access, ImageAccess, ImageType, Instruction, Program, Reg, Resource, Varying
from wavec.simulator.code import ZERO, Code
from wavec.simulator.device.images import ImageRequest
from wavec.simulator.engine import isa
from wavec.simulator.interface import Region, Slot
from wavec.simulator.number_types import U32, CannotRunError
from wavec.simulator.wave.registers import Registers, type_in_memory
from wavec.spirv import op
from wavec.spirv.enums import Dim


@final
class Accesses:
    def __init__(self, code: Code, program: Program, registers: Registers) -> None:
        self._code = code
        self._registers = registers
        self._regions = [self._resource(resource).number for resource in program.resources]
        self._listed = code.listed(self._regions)
        self._offsets = [[varying.offset for varying in each] for each in (program.inputs, program.outputs)]
        self._varyings = [[self._varying(varying) for varying in each] for each in (program.inputs, program.outputs)]
        self._added = 0

    def _resource(self, resource: Resource) -> Region:
        interface, image, layout = self._code.interface, resource.image_type, resource.layout
        if image is not None:
            return interface.image(
                resource.key, resource.count, image.dim, image.arrayed, image.multisampled, image.storage
            )
        if layout is None:
            return interface.sampler(resource.key)
        return interface.buffer(resource.key, resource.count, resource.is_writable)

    def _varying(self, varying: Varying) -> Region:
        block = varying.layout
        while block.kind == kinds.ARRAY:
            block = block.members[0]
        location, component, index = varying.slot
        slot = Slot(
            storage=varying.storage,
            built_in=block.built_ins[min(block.built_ins)] if block.built_ins else varying.built_in,
            is_block=bool(block.built_ins),
            location=location,
            component=component,
            index=index,
            is_flat=varying.is_flat,
        )
        region = self._code.interface.varying(self._code.model, slot, varying.layout.size)
        self._code.note_varying(region)
        return region

    def descriptor(self, reg: Reg) -> int:
        index = reg.number >> wave.DESCRIPTOR_SHIFT
        if reg.file == wave.CONSTANT and index < len(self._regions):
            element = reg.number % isa.ELEMENTS
            return self._code.constant(
                isa.BOUND | self._regions[index] << isa.REGION_SHIFT | element << isa.ELEMENT_SHIFT
            )
        return self._code.value(isa.DESCRIPTOR, self._registers.row(reg), x=self._listed, y=len(self._regions))

    def pointer(self, space: int, regs: list[Reg]) -> int:
        """The address for a pointer that is a value."""
        if space == wave.PHYSICAL:
            return self._registers.read(regs, [64])[0]
        if space != wave.BUFFER and space != wave.SHARED:
            raise CannotRunError("it passes a pointer to an input or a descriptor to the device")
        base = self.descriptor(regs[0]) if space == wave.BUFFER else self._start_of(isa.SHARED_REGION)
        return self._code.scaled_address(base, self._registers.row(regs[1]), 1)

    def _start_of(self, region: int) -> int:
        return self._code.constant(isa.BOUND | region << isa.REGION_SHIFT)

    def _address(self, instruction: Instruction, access: Access) -> list[int]:
        """A base and an offset. It leaves the constant part in `_added`."""
        code, registers, sources, space = self._code, self._registers, instruction.sources, access.space
        self._added = access.offset & isa.OFFSET
        if space == wave.BUFFER:
            offset = registers.row(sources[1])
            offset = code.same(op.IAdd, U32, offset, registers.row(sources[2])) if access.has_base else offset
            return [self.descriptor(sources[0]), offset]
        if space == wave.PHYSICAL:
            self._added = 0
            return [registers.read(sources, [64])[0], code.constant(access.offset % (1 << 64))]
        if space == wave.SHARED or space == wave.SCRATCH:
            region = isa.SHARED_REGION if space == wave.SHARED else isa.SCRATCH_REGION
            return [self._start_of(region), registers.row(sources[0])]
        if access.image_type is not None:
            return [self._texel_address(sources, access.image_type), ZERO]
        side = space - wave.INPUT
        which = max(bisect_right(self._offsets[side], access.offset) - 1, 0)
        self._added -= self._offsets[side][which]
        return [self._start_of(self._varyings[side][which].number), registers.row(sources[0])]

    def _texel_address(self, sources: list[Reg], image: ImageType) -> int:
        request = self._request(image)
        x, y, z, sample = [self._registers.row(reg) for reg in sources[1:5]]
        coordinate = [x, z] if image.dim == Dim._1D else [x, y, z]
        request.operands = {"image": [self.descriptor(sources[0])], "coordinate": coordinate, "sample": [sample]}
        return request.texel_address(False)

    def transfer(self, instruction: Instruction, access: Access) -> None:
        code, registers = self._code, self._registers
        base, offset = self._address(instruction, access)
        number_type, size, added = type_in_memory(access.kind, access.size), access.size, self._added
        data = instruction.sources[access.address_sources() :]
        widths = [8 * size] * (len(instruction.dests or data) // (2 if size == 8 else 1))
        flags = 0 if access.is_plain else isa.IS_ORDERED
        if code.counts_lines and access.space in (wave.BUFFER, wave.PHYSICAL, wave.TEXEL):
            code.emit(isa.TOUCH, a=base, b=offset, x=added, y=size * max(len(widths), 1))
        if instruction.op == wave.ATOMIC:
            operands = registers.read(data, [8 * size] * (len(data) // (2 if size == 8 else 1)))
            old = code.atomic([base, offset], added, number_type, flags, instruction.number, operands)
            if instruction.dests:
                registers.write_last(instruction.dests, old, 8 * size)
        elif instruction.op == wave.STORE:
            for position, row in enumerate(registers.read(data, widths)):
                code.store(base, offset, added + position * size, number_type, flags, row, access.space != wave.SCRATCH)
        else:
            rows = [code.load(base, offset, added + at * size, number_type, flags) for at in range(len(widths))]
            if len(rows) == 1:
                registers.write_last(instruction.dests, rows[0], 8 * size)
            else:
                registers.write(instruction.dests, rows, widths)

    def _request(self, image: ImageType) -> ImageRequest:
        texel_type = type_in_memory(image.kind, 4)
        return ImageRequest(self._code, image.dim, image.arrayed, image.storage, image.texel_format, texel_type)

    def image(self, instruction: Instruction, access: ImageAccess) -> None:
        request = self._request(access.image_type)
        request.is_ordered = not access.is_plain
        for name, (first, count) in access.operands.items():
            regs = instruction.sources[first : first + count]
            is_handle = name == "image" or name == "sampler"
            request.operands[name] = [self.descriptor(reg) if is_handle else self._registers.row(reg) for reg in regs]
        rows = request.run(instruction.number, len(instruction.dests))
        self._registers.write(instruction.dests, rows, [32] * len(rows))
