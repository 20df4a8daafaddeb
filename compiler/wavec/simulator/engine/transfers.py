"""Loads and stores. A number of 64 bits goes in two pieces."""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.built_ins import built_in_taint, built_in_word
from wavec.simulator.engine.faults import CONTROL, fault, remark
from wavec.simulator.engine.inventions import invented
from wavec.simulator.engine.machine import MAX_PARAMETERS, Machine
from wavec.simulator.engine.native import i64, u64
from wavec.simulator.engine.near_memory import find_near, load_near, store_near
from wavec.simulator.engine.pages import entry_of, is_defined, locate, peek, poke, region_of, supply
from wavec.simulator.engine.races import read_races, write_races
from wavec.simulator.engine.rows import cell, field, lanes_to_run, mask_of, own_poison, poison_of, put, put_alike
from wavec.simulator.engine.values import advanced
from wavec.simulator.engine.waves import POLLS

_NOTED_OF_AN_ARRAY: Final = 3


def size_of(number_type: i64) -> i64:
    return 4 if number_type == isa.BOOL else (number_type & isa.WIDTH) + 7 >> 3


def address_in(m: Machine, lane: i64) -> u64:
    return advanced(cell(m, field(m, isa.A), lane), cell(m, field(m, isa.B), lane) + u64(field(m, isa.X)))


def address_head(m: Machine) -> u64:
    return m.heads[field(m, isa.A)] | m.heads[field(m, isa.B)]


def has_address(m: Machine, lane: i64, cause: i64, head: u64) -> bool:
    """It sets `spoiled`."""
    m.spoiled = 0
    if head & isa.POISONED:
        m.spoiled = max(poison_of(m, field(m, isa.A), lane), poison_of(m, field(m, isa.B), lane))
        if m.spoiled:
            m.region = region_of(m, cell(m, field(m, isa.A), lane))
            fault(m, cause, lane, head, m.spoiled)
    return m.spoiled == 0


def out_of_range(m: Machine, lane: i64, cause: i64, head: u64) -> None:
    m.spoiled = own_poison(m)
    if m.region != isa.NO_REGION * isa.REGION_WORDS:
        fault(m, cause, lane, head | (0 if m.region == isa.SHARED_REGION * isa.REGION_WORDS else isa.SITUATION), 0)


def is_watched(m: Machine, lane: i64) -> bool:
    return m.finds_races and m.regions[m.region + isa.TRAITS] & isa.CAN_RACE != 0 and m.is_live[lane] != 0


def parameter_taint(address: u64) -> u64:
    return u64(1) << isa.PARAMETER_SHIFT + ((address >> 2 & isa.OFFSET) + 17 * (address >> 32)) % isa.PARAMETER_BITS


def load(m: Machine) -> None:
    if m.count == 0:
        return
    head, flags = address_head(m), field(m, isa.Z)
    region = region_of(m, address_in(m, m.active[0]))
    is_shared = region == isa.SHARED_REGION * isa.REGION_WORDS
    is_uniform = not head & isa.VARIES and m.regions[region + isa.SHARING] == isa.EVERYONE and not is_shared
    if not is_uniform or (m.finds_races and m.regions[region + isa.TRAITS] & isa.CAN_RACE):
        head |= isa.VARIES
    if flags & isa.IS_ORDERED:
        m.state[POLLS] += 1
    if find_near(m, region, size_of(field(m, isa.Y)), head):
        load_near(m, size_of(field(m, isa.Y)), mask_of(field(m, isa.Y) & isa.WIDTH), head)
    else:
        for index in range(lanes_to_run(m, head)):
            lane = m.active[index]
            m.result[lane] = _read(m, lane, head) if has_address(m, lane, isa.LOAD_AT_UNDEFINED, head) else 0
            m.spoil[lane] = m.spoiled
        m.work += 14 * lanes_to_run(m, head)
    if m.regions[region + isa.CONTENT] == isa.COMPUTED:
        taint = built_in_taint(m, m.regions[region + isa.BUILT_IN]) | head
    elif is_shared:
        taint = m.shared_taint | head
    else:
        taint = u64(1) << isa.SOURCE_SHIFT + (flags >> isa.FLAG_BITS) | head & isa.VARIES
        if is_uniform and not m.spoil[m.active[0]] and m.invents and m.regions[region + isa.CONTENT] == isa.INVENTED:
            taint = (taint & isa.VARIES if flags & isa.IS_PARAMETER else taint) | _note_parameter(m)
    put_alike(m, field(m, isa.DEST), field(m, isa.MODE), taint)


def _note_parameter(m: Machine) -> u64:
    """A value that all lanes read is worth changing by itself. Of an array, only the first few are."""
    lane, flags = m.active[0], field(m, isa.Z)
    index = locate(m, address_in(m, lane), 1, lane)
    is_wanted = flags & isa.IS_PARAMETER != 0 or m.noted_counts[flags >> isa.FLAG_BITS] < _NOTED_OF_AN_ARRAY
    if m.status[index] & (isa.NOTED | isa.WRITTEN) == 0 and is_wanted and m.parameter_count < MAX_PARAMETERS:
        m.status[index] |= isa.NOTED
        m.noted_counts[flags >> isa.FLAG_BITS] += 0 if flags & isa.IS_PARAMETER else 1
        start = 3 * m.parameter_count
        m.parameters[start], m.parameters[start + 1] = m.address, u64(field(m, isa.Y))
        m.parameters[start + 2] = m.result[lane]
        m.parameter_count += 1
    return parameter_taint(m.address) if m.status[index] & isa.NOTED or flags & isa.IS_PARAMETER else 0


def _read(m: Machine, lane: i64, head: u64) -> u64:
    address, number_type = address_in(m, lane), field(m, isa.Y)
    size = size_of(number_type)
    piece = min(size, 4)
    region = region_of(m, address)
    bits = u64(0)
    for start in range(0, size, 4):
        if m.regions[region + isa.CONTENT] == isa.COMPUTED:
            word = i64(address & 0xFF) + start >> 2
            bits |= built_in_word(m, m.regions[region + isa.BUILT_IN], word, lane) << 8 * start
            continue
        index = locate(m, advanced(address, u64(start)), piece, lane)
        if index < 0:
            out_of_range(m, lane, isa.LOAD_OUT_OF_RANGE, head)
            return 0
        if not is_readable(m, index, piece, start):
            m.spoiled = own_poison(m)
        if is_watched(m, lane) and read_races(m, index, piece, lane, field(m, isa.Z) & isa.IS_ORDERED != 0, head):
            m.spoiled = own_poison(m)
        bits |= peek(m, index, piece) << 8 * start
    return min(bits, u64(1)) if number_type == isa.BOOL else bits & mask_of(number_type & isa.WIDTH)


def is_readable(m: Machine, index: i64, piece: i64, start: i64) -> bool:
    """Whether the piece at `start` in its number is defined, once it has been invented if need be."""
    if is_defined(m, index, piece):
        return True
    if m.regions[m.region + isa.CONTENT] != isa.INVENTED:
        return False
    bits = u64(0)
    if m.invents:
        flags = field(m, isa.Z)
        source = isa.SOURCES if flags & isa.IS_PARAMETER else (flags >> isa.FLAG_BITS) % isa.SOURCES
        bits = invented(m, m.address - u64(start), field(m, isa.Y), source)
    supply(m, index, piece, bits >> 8 * start)
    m.work += 20
    return is_defined(m, index, piece)


def stored_state(number_type: i64, poison: i64) -> i64:
    is_ieee = number_type & isa.IS_FLOAT != 0 and number_type & isa.FORMAT == number_type & isa.WIDTH
    float_size = size_of(number_type) if is_ieee else 0
    return isa.WRITTEN | (0 if poison else isa.DEFINED) | float_size << isa.FLOAT_SIZE_SHIFT


def has_effect(m: Machine, lane: i64) -> bool:
    """A helper changes only what is its own."""
    return m.is_live[lane] != 0 or m.regions[region_of(m, address_in(m, lane)) + isa.SHARING] == isa.INVOCATION


def store(m: Machine) -> None:
    head, source = address_head(m) | isa.VARIES, field(m, isa.C)
    size = size_of(field(m, isa.Y))
    if m.count and find_near(m, region_of(m, address_in(m, m.active[0])), size, head):
        store_near(m, size, mask_of(8 * size), stored_state(field(m, isa.Y), 0), head)
    else:
        for index in range(m.count):
            lane = m.active[index]
            if has_effect(m, lane) and has_address(m, lane, isa.STORE_AT_UNDEFINED, head):
                _write(m, lane, cell(m, source, lane), poison_of(m, source, lane), head)
        m.work += 24 * m.count
    if m.region == isa.SHARED_REGION * isa.REGION_WORDS:
        note_shared_write(m, m.heads[source] | head)


def note_shared_write(m: Machine, head: u64) -> None:
    m.shared_taint |= head & isa.TAINT | (isa.SITUATION if m.state[CONTROL] else 0)


def _write(m: Machine, lane: i64, bits: u64, poison: i64, head: u64) -> None:
    address, number_type = address_in(m, lane), field(m, isa.Y)
    size = size_of(number_type)
    piece = min(size, 4)
    for start in range(0, size, 4):
        index = locate(m, advanced(address, u64(start)), piece, lane)
        if index < 0:
            out_of_range(m, lane, isa.STORE_OUT_OF_RANGE, head)
            return
        part = bits >> 8 * start & mask_of(8 * piece)
        if is_watched(m, lane):
            changes = poison != 0 or peek(m, index, piece) != part or not is_defined(m, index, piece)
            is_coherent = field(m, isa.Z) & isa.IS_ORDERED != 0
            if write_races(m, index, piece, lane, is_coherent, changes, head | m.heads[field(m, isa.C)]):
                poison = own_poison(m)
        poke(m, index, piece, part, stored_state(number_type, poison))
    if poison and m.regions[m.region + isa.TRAITS] & isa.IS_RESULT and m.is_live[lane]:
        remark(m, isa.UNDEFINED_RESULT, m.heads[field(m, isa.C)] | head, poison)


def translate_descriptor(m: Machine) -> None:
    source = field(m, isa.A)
    for index in range(lanes_to_run(m, m.heads[source])):
        lane = m.active[index]
        descriptor = i64(cell(m, source, lane) & isa.OFFSET)
        is_known = descriptor // isa.ELEMENTS < field(m, isa.Y)
        region = m.lists[field(m, isa.X) + descriptor // isa.ELEMENTS] if is_known else 0
        m.result[lane] = isa.BOUND | u64(region << isa.REGION_SHIFT | descriptor % isa.ELEMENTS << isa.ELEMENT_SHIFT)
        m.spoil[lane] = poison_of(m, source, lane) if is_known else own_poison(m)
    put(m, field(m, isa.DEST), field(m, isa.MODE), m.heads[source])


def measure_buffer(m: Machine) -> None:
    source = field(m, isa.A)
    for index in range(lanes_to_run(m, m.heads[source])):
        lane = m.active[index]
        entry = entry_of(m, cell(m, source, lane))
        m.result[lane] = u64(m.entries[entry + isa.BYTES]) if entry >= 0 else 0
        m.spoil[lane] = poison_of(m, source, lane) if entry >= 0 else own_poison(m)
    put(m, field(m, isa.DEST), field(m, isa.MODE), m.heads[source] | isa.SITUATION)


def note_line(m: Machine, line: u64) -> None:
    """One instruction of one wave has touched it. `gathered` lists those so far, after their count."""
    for index in range(1, i64(m.gathered[0]) + 1):
        if m.gathered[index] == line:
            return
    m.gathered[0] += 1
    m.gathered[m.gathered[0]] = line
    m.lines += 1


def touch(m: Machine) -> None:
    m.gathered[0] = 0
    for index in range(m.count):
        lane = m.active[index]
        first = address_in(m, lane)
        for step in range(0, field(m, isa.Y) + isa.PAGE - 1, isa.PAGE):
            if locate(m, advanced(first, u64(min(step, field(m, isa.Y) - 1))), 1, lane) >= 0:
                note_line(m, m.address >> isa.PAGE_SHIFT)
