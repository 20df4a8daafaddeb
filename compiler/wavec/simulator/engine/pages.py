"""Finds an address in the pool. Small pages are made when first touched, so a buffer can be of any size."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.faults import invocation_of
from wavec.simulator.engine.hashing import mixed
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import copy_u8s, fill_u8s, fill_u64s, i64, u64


def region_of(m: Machine, address: u64) -> i64:
    """Where its words start."""
    number = i64(address >> isa.REGION_SHIFT) & isa.REGIONS - 1 if address & isa.BOUND else isa.DEVICE_REGION
    return (number if number < m.region_count else isa.NO_REGION) * isa.REGION_WORDS


def element_of(address: u64) -> i64:
    return i64(address >> isa.ELEMENT_SHIFT & isa.ELEMENTS - 1)


def entry_of(m: Machine, address: u64) -> i64:
    """Where the words of its buffer or image start; -1 if nothing is bound there."""
    region = region_of(m, address)
    element, count = element_of(address), m.regions[region + isa.ENTRY_COUNT]
    if m.regions[region + isa.SHARING] != isa.EVERYONE:
        element = 0
    if 0 < m.regions[region + isa.LENGTH] <= element:
        return -1
    if element >= count:
        if count == 0 or not m.regions[region + isa.TRAITS] & isa.REPEATS:
            return -1
        element = 0 if count == 1 else element % count
    return (m.regions[region + isa.FIRST_ENTRY] + element) * isa.ENTRY_WORDS


def locate(m: Machine, address: u64, size: i64, lane: i64) -> i64:
    """-1 if it is out of range or misaligned. It sets `region`, and `address` to the one name of this place."""
    if not address & isa.BOUND:
        address = _mapped(m, address)
    region = m.region = region_of(m, address)
    offset = i64(address & isa.OFFSET)
    m.address = address
    if offset & size - 1:
        return -1
    if region == isa.SHARED_REGION * isa.REGION_WORDS:
        return offset if offset + size <= m.shared_bytes else -1
    if region == isa.SCRATCH_REGION * isa.REGION_WORDS:
        start = m.scratch_start + (m.wave * m.width + lane) * (m.scratch_bytes + 7 & ~7)
        return start + offset if offset + size <= m.scratch_bytes else -1
    if region == isa.DEVICE_REGION:
        if not m.invents or address >> 16 == 0:
            return -1
    else:
        entry = entry_of(m, address)
        if entry < 0 or offset + size > m.entries[entry + isa.BYTES]:
            return -1
        if m.regions[region + isa.SHARING] != isa.EVERYONE:
            m.address = _own_address(m, address, lane)
    if m.address >> isa.PAGE_SHIFT != m.last_key:
        m.last_page = page_for(m, m.address)
        m.last_key = m.address >> isa.PAGE_SHIFT
    return m.last_page + i64(m.address & isa.PAGE - 1)


def _own_address(m: Machine, address: u64, lane: i64) -> u64:
    sharing = m.regions[m.region + isa.SHARING]
    owner = m.group if sharing == isa.GROUP else invocation_of(m, lane) & (~3 if sharing == isa.QUAD else ~0)
    offset = address & isa.OFFSET
    if m.regions[m.region + isa.TRAITS] & isa.IS_EMITTED:
        offset = offset + u64(m.emitted[lane] << isa.VERTEX_SHIFT) & isa.OFFSET
    element = u64(owner & isa.ELEMENTS - 1) << isa.ELEMENT_SHIFT
    return address >> isa.REGION_SHIFT << isa.REGION_SHIFT | element | offset


def _mapped(m: Machine, address: u64) -> u64:
    """The map is in falling order."""
    for index in range(m.mapped_count):
        start = m.address_map[2 * index]
        if address >= start:
            return m.address_map[2 * index + 1] + (address - start) if address - start <= isa.OFFSET else address
    return address


def find_page(m: Machine, address: u64) -> i64:
    """The slot of the table that holds it, or that is free for it."""
    key = address >> isa.PAGE_SHIFT
    slot = mixed(key, 0) & m.table_mask
    while m.page_table[slot] and m.page_keys[m.page_table[slot] - 1] != key:
        slot = slot + 1 & m.table_mask
    return i64(slot)


def page_for(m: Machine, address: u64) -> i64:
    """Where it starts in the pool. When that is full the run ends, and until then it has a spare page."""
    slot = find_page(m, address)
    if m.page_table[slot]:
        return m.pages_start + (i64(m.page_table[slot]) - 1) * isa.PAGE
    start = m.pages_start + m.page_count * isa.PAGE
    if m.page_count == m.page_limit:
        m.ending = isa.OUT_OF_MEMORY
    else:
        m.page_keys[m.page_count] = address >> isa.PAGE_SHIFT
        m.page_count += 1
        m.page_table[slot] = m.page_count
    _clear_page(m, start, address)
    return start


def _clear_page(m: Machine, start: i64, address: u64) -> None:
    region = region_of(m, address)
    m.work += 60
    fill_u8s(m.data, start, isa.PAGE, 0)
    fill_u8s(m.status, start, isa.PAGE, 0)
    if m.regions[region + isa.TRAITS] & isa.CAN_RACE:
        forget_accesses(m, start, isa.PAGE)
    entry = entry_of(m, address)
    if m.regions[region + isa.CONTENT] == isa.GIVEN and entry >= 0:
        offset, size = i64(address & isa.OFFSET) & -isa.PAGE, m.entries[entry + isa.BYTES]
        row = 0 if m.regions[region + isa.SHARING] == isa.EVERYONE else min(element_of(address), m.invocations - 1)
        length = max(min(size - offset, isa.PAGE), 0)
        copy_u8s(m.data, start, m.given, m.entries[entry + isa.START] + row * size + offset, length)
        fill_u8s(m.status, start, length, isa.DEFINED | isa.SUPPLIED)
    copy_u8s(m.supplied, start, m.data, start, isa.PAGE)


def forget_accesses(m: Machine, start: i64, size: i64) -> None:
    if m.finds_races:
        fill_u64s(m.writes, start >> m.granule_shift, size >> m.granule_shift, 0)
        fill_u64s(m.reads, start >> m.granule_shift, size >> m.granule_shift, 0)


def peek(m: Machine, index: i64, size: i64) -> u64:
    return u64(m.data32[index >> 2] if size == 4 else m.data16[index >> 1] if size == 2 else m.data[index])


def peek_status(m: Machine, index: i64, size: i64) -> u64:
    return u64(m.status32[index >> 2] if size == 4 else m.status16[index >> 1] if size == 2 else m.status[index])


def in_each_byte(state: i64, size: i64) -> u64:
    return u64(state) * (0x01010101 >> 32 - 8 * size)


def is_defined(m: Machine, index: i64, size: i64) -> bool:
    return peek_status(m, index, size) & in_each_byte(isa.DEFINED, size) == in_each_byte(isa.DEFINED, size)


def poke(m: Machine, index: i64, size: i64, bits: u64, state: i64) -> None:
    states = peek_status(m, index, size) & in_each_byte(isa.SUPPLIED | isa.NOTED, size) | in_each_byte(state, size)
    if size == 4:
        m.data32[index >> 2], m.status32[index >> 2] = bits, states
    elif size == 2:
        m.data16[index >> 1], m.status16[index >> 1] = bits, states
    else:
        m.data[index], m.status[index] = bits, states


def supply(m: Machine, index: i64, size: i64, bits: u64) -> None:
    """Give a first value to those of the bytes that have had none."""
    for byte in range(size):
        if not m.status[index + byte]:
            m.data[index + byte] = m.supplied[index + byte] = bits >> 8 * byte & 0xFF
            m.status[index + byte] = isa.DEFINED | isa.SUPPLIED
