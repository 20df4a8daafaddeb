"""Loads and stores."""

from collections.abc import Sequence

import numpy as np

from wavec.backend import layout
from wavec.backend.program import Instruction, Program
from wavec.simulator import races
from wavec.simulator.addresses import Place, buffer_regions, decode_address
from wavec.simulator.batch import Batch, Step
from wavec.simulator.memory import IN_EACH_BYTE, LINE_BYTES
from wavec.simulator.operands import WORD
from wavec.simulator.registers import UNDEFINED_WORD, Value, either, key_of
from wavec.simulator.state import DEFINED, FLOAT_SIZE_SHIFT, WRITTEN, Array


def decode_load(instruction: Instruction, program: Program) -> Step:
    assert instruction.access is not None
    piece = min(instruction.access.size, 4)
    dests = [key_of(reg) for reg in instruction.dests]
    is_combined = instruction.access.is_combined
    locate = decode_address(instruction, piece * len(dests), reports=not is_combined)

    def step(batch: Batch) -> None:
        place = locate(batch)
        if is_combined and place.bad is not None:
            places = [decode_address(instruction, piece, skipped=piece * at)(batch) for at in range(len(dests))]
            values = [load(batch, each, piece, 1)[0] for each in places]
        else:
            values = load(batch, place, piece, len(dests))
        for dest, (data, poison) in zip(dests, values, strict=True):
            batch.registers.write(dest, data, poison)

    return step


def decode_store(instruction: Instruction, program: Program) -> Step:
    access = instruction.access
    assert access is not None
    piece = min(access.size, 4)
    sources = [key_of(reg) for reg in instruction.sources[access.address_sources() :]]
    locate = decode_address(instruction, piece * len(sources))
    float_size = access.size if access.kind == layout.FLOAT else 0
    return lambda batch: store(batch, locate(batch), piece, [batch.registers[key] for key in sources], float_size)


def decode_buffer_size(instruction: Instruction, program: Program) -> Step:
    dest, source = key_of(instruction.dests[0]), key_of(instruction.sources[0])

    def step(batch: Batch) -> None:
        descriptor, poison = batch.registers[source]
        size = np.atleast_2d(buffer_regions(batch, descriptor)[1])
        batch.registers.write(dest, size.astype(WORD), either(poison, batch.registers.if_active(size < 0)))

    return step


def load(batch: Batch, place: Place, piece: int, count: int) -> list[Value]:
    memory, registers = place.memory, batch.registers
    lanes = registers.active if place.bad is None else registers.active > place.bad
    if not np.count_nonzero(lanes):
        return [UNDEFINED_WORD] * count
    index = place.start >> (piece >> 1)
    defined = DEFINED * IN_EACH_BYTE[piece]
    values: list[Value] = []
    for step in range(count):
        poison = place.bad
        if memory.may_be_undefined:
            poison = either(poison, registers.if_active(memory.state[piece][step:].take(index) & defined != defined))
        values.append((memory.data[piece][step:].take(index).astype(WORD, copy=False), poison))
    if memory.name:
        count_transactions(batch, place, lanes, piece * count)
        if place.can_change and is_seeking_races(batch):
            lanes = lanes & batch.live
            look_for_race(batch, races.READ, place, lanes, piece, [None] * count)
    return values


def store(batch: Batch, place: Place, piece: int, values: Sequence[Value], float_size: int) -> None:
    memory, registers = place.memory, batch.registers
    lanes = batch.effective_lanes() if memory.name else registers.active
    if place.bad is not None:
        lanes = lanes > place.bad
    count = np.count_nonzero(lanes)
    if not count:
        return

    def of_lanes(array: Array) -> Array:
        array = registers.spread(array)
        return array.ravel() if count == lanes.size else array[lanes]

    index = of_lanes(place.start) >> (piece >> 1)
    seeks_races = bool(memory.name) and is_seeking_races(batch)
    changes: list[Array | None] = []
    undefined = stored_state(piece, float_size)
    defined = undefined | DEFINED * IN_EACH_BYTE[piece]
    for step, (data, poison) in enumerate(values):
        target = memory.data[piece][step:]
        data = of_lanes(data).astype(target.dtype, copy=False)
        if seeks_races:
            changes.append(target[index] != data)
        target[index] = data
        if seeks_races and np.count_nonzero(target[index] != data):
            _report_race(batch, place, races.WRITE, races.WRITE)
        memory.state[piece][step:][index] = (
            defined if poison is None else np.where(of_lanes(poison), undefined, defined)
        )
        memory.may_be_undefined |= poison is not None
    count_transactions(batch, place, lanes, piece * len(values))
    if seeks_races:
        look_for_race(batch, races.WRITE, place, lanes, piece, changes)


def stored_state(piece: int, float_size: int) -> int:
    """Of a piece that holds an undefined value."""
    return (WRITTEN | float_size << FLOAT_SIZE_SHIFT) * IN_EACH_BYTE[piece]


def is_seeking_races(batch: Batch) -> bool:
    return batch.options.detect_races and not batch.outcome.race


def look_for_race(
    batch: Batch, kind: str, place: Place, lanes: Array, piece: int, changes: Sequence[Array | None]
) -> None:
    """`changes` has an entry for each piece."""
    history = place.memory.history
    assert history is not None
    accessors = batch.accessors(lanes)
    start = batch.registers.spread(place.start)[lanes]
    size = batch.race_place_size
    for step, changed in enumerate(changes):
        for byte in range(step * piece, (step + 1) * piece, size):
            if earlier := history.race(kind, (start + byte) // size, size, accessors, changed):
                _report_race(batch, place, kind, earlier)
                return


def _report_race(batch: Batch, place: Place, kind: str, earlier: str) -> None:
    if not batch.outcome.race:
        batch.outcome.race = f"one invocation's {kind} races with another's {earlier} in {place.memory.name}"


def count_transactions(batch: Batch, place: Place, lanes: Array, length: int) -> None:
    if batch.options.count_transactions and place.memory is batch.device.memory:
        starts = [place.start + step for step in range(0, length - 1, LINE_BYTES)]
        count_lines(batch, [*starts, place.start + (length - 1)], lanes)


def count_lines(batch: Batch, touched: Sequence[Array], lanes: Array) -> None:
    """`touched` holds byte offsets."""
    lines = np.concatenate([np.where(lanes, byte // LINE_BYTES, -1) for byte in touched], axis=1)
    lines.sort(axis=1)
    distinct = np.count_nonzero(lines[:, 1:] != lines[:, :-1]) + np.count_nonzero(lines[:, 0] >= 0)
    batch.outcome.memory_transactions += int(distinct)
