"""Turns an instruction's address into places in a memory, and reports the lanes whose address is bad."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from wavec.backend import program as isa
from wavec.backend.program import PUSH_CONSTANTS, Instruction
from wavec.errors import InternalError
from wavec.simulator.batch import Batch
from wavec.simulator.memory import Memory, Region
from wavec.simulator.operands import reader
from wavec.simulator.registers import TRUE, Value, either, key_of
from wavec.simulator.state import Array, Binding

_SPACE_NAMES: Final = {
    isa.SHARED: "shared memory",
    isa.SCRATCH: "a local variable",
    isa.INPUT: "the inputs",
    isa.OUTPUT: "the outputs",
}
_UNBOUND: Final = Region(0, -1, False)


@dataclass(slots=True)
class Place:
    memory: Memory
    start: Array
    """In bytes. It is 0 in a lane that is `bad`, and in range in every lane unless all the active ones are bad."""
    bad: Array | None
    """None if no active lane is."""
    can_change: bool = True


Locator = Callable[[Batch], Place]


def binding_name(binding: Binding) -> str:
    return "the push constants" if binding == PUSH_CONSTANTS else f"set {binding[0]}, binding {binding[1]}"


def decode_address(instruction: Instruction, length: int, skipped: int = 0, reports: bool = True) -> Locator:
    """For `length` bytes of an access, after those that are `skipped`. Bad lanes are a fault if it `reports`."""
    access, sources = instruction.access, instruction.sources
    assert access is not None
    space = access.space
    misalignment = min(access.size, 4) - 1
    verb = {isa.LOAD: "a load from", isa.STORE: "a store to"}.get(instruction.op, "an atomic on")

    def check(batch: Batch, memory: Memory, base: Any, size: Any, offset: Value, name: Callable[[], str]) -> Place:
        start, poison = offset[0].astype(np.intp), offset[1]
        bad = start > size - length
        if misalignment and np.count_nonzero(start & misalignment):
            bad = bad | (start & misalignment != 0)
        if poison is None and not np.count_nonzero(bad):
            return Place(memory, start + base, None)
        if not reports:
            bad = bad if poison is None else bad | poison
            return Place(memory, np.where(bad, 0, start + base), batch.registers.if_active(bad))
        only_poisons = instruction.op == isa.LOAD
        if poison is not None:
            batch.fault(f"{verb} {name()} at an undefined address", poison, only_poisons)
        outside = bad if poison is None else bad > poison
        if batch.registers.if_active(outside) is not None:
            batch.fault(f"{verb} {name()} that is out of range or misaligned", outside, only_poisons)
        bad = bad if poison is None else bad | poison
        if length > memory.data[1].size:
            return Place(memory, start, TRUE)
        return Place(memory, np.where(bad, 0, start + base), batch.registers.if_active(bad))

    if space == isa.PHYSICAL:
        read_address = reader(sources, "u", 64)

        def physical(batch: Batch) -> Place:
            address, poison = read_address(batch.registers)
            address = address + (access.offset + skipped) % (1 << 64)
            table = batch.device.address_map
            first, base, size = table[:, table[0].searchsorted(address, side="right") - 1]
            offset = np.minimum(address - first, 1 << 62), poison
            memory = batch.device.memory
            return check(batch, memory, base.astype(np.intp), size.astype(np.intp), offset, lambda: "a device address")

        return physical

    last = sources[isa.ADDRESS_SOURCES[space] - 1]
    offset_key, added = key_of(last), (access.offset + skipped) & 0xFFFFFFFF
    base_key = key_of(sources[2]) if access.has_base else None

    def read_offset(batch: Batch) -> Value:
        offset, poison = batch.registers[offset_key]
        if base_key is not None:
            base, unknown = batch.registers[base_key]
            offset, poison = offset + base, either(poison, unknown)
        return offset + added if added else offset, poison

    if space == isa.BUFFER:
        descriptor_key = key_of(sources[0])

        def in_buffer(batch: Batch) -> Place:
            descriptor, unknown = batch.registers[descriptor_key]
            base, size, can_change = buffer_regions(batch, descriptor)
            offset, poison = read_offset(batch)

            def name() -> str:
                binding = batch.device.binding(
                    int(batch.registers.spread(descriptor).flat[batch.registers.active.argmax()])
                )
                return "a buffer" if binding is None or unknown is not None else binding_name(binding)

            place = check(batch, batch.device.memory, base, size, (offset, either(poison, unknown)), name)
            place.can_change = can_change
            return place

        return in_buffer

    if space not in _SPACE_NAMES:
        raise InternalError(f"address space {space} cannot be simulated, but its program does not say so")
    fixed = last.number + added & 0xFFFFFFFF if last.file == isa.CONSTANT else -1

    def in_batch(batch: Batch) -> Place:
        memory, base = batch.space(space)
        if 0 <= fixed <= batch.sizes[space] - length and not fixed & misalignment:
            return Place(memory, base + fixed, None)
        return check(batch, memory, base, batch.sizes[space], read_offset(batch), lambda: _SPACE_NAMES[space])

    return in_batch


def buffer_regions(batch: Batch, descriptor: Array) -> tuple[Any, Any, bool]:
    """The start and the size, as numbers or for each lane, and whether any can change. No buffer has size -1."""
    device = batch.device
    if descriptor.size == 1:
        region = device.look_up(device.buffers, descriptor.item()) or _UNBOUND
        return region.start, region.size, region.can_change
    distinct, which = np.unique(descriptor, return_inverse=True)
    regions = [device.look_up(device.buffers, each) or _UNBOUND for each in distinct.tolist()]
    start, size = np.array([(region.start, region.size) for region in regions]).T[:, which]
    return start, size, any(region.can_change for region in regions)
