"""Compares the pages of two runs. Only what the first one defines counts."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.formats import decode
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import fabs, i64, u64
from wavec.simulator.engine.pages import element_of, region_of
from wavec.simulator.engine.rows import mask_of


def holds_results(m: Machine, address: u64) -> bool:
    """What a discarded fragment wrote does not count, and nor does a vertex that was never emitted."""
    region = region_of(m, address)
    if not m.regions[region + isa.TRAITS] & isa.IS_RESULT:
        return False
    if m.regions[region + isa.SHARING] != isa.INVOCATION or not m.has_fates:
        return True
    fate = m.fates[element_of(address)] if element_of(address) < m.invocations else 0
    if m.regions[region + isa.TRAITS] & isa.IS_EMITTED:
        return i64(address & isa.OFFSET) >> isa.VERTEX_SHIFT < fate >> isa.FATE_BITS
    return fate & isa.KEPT != 0


def count_written(m: Machine, start: i64, state: i64) -> i64:
    count = 0
    for byte in range(start, start + isa.PAGE):
        count += 1 if m.status[byte] & (isa.WRITTEN | isa.DEFINED) == state else 0
    return count


def compare_page(m: Machine, address: u64, expected: i64, actual: i64) -> None:
    """Each is where the page starts, or -1 if that run lacks it."""
    region = region_of(m, address)
    minds_strays = m.regions[region + isa.CONTENT] != isa.UNDEFINED or m.regions[region + isa.TRAITS] & isa.IS_LOG != 0
    byte = 0
    while byte < isa.PAGE and m.found_count < m.found_limit:
        wanted = i64(m.expected_status[expected + byte]) if expected >= 0 else 0
        got = i64(m.status[actual + byte]) if actual >= 0 else 0
        if wanted & isa.WRITTEN:
            is_right = not wanted & isa.DEFINED or (
                got & isa.DEFINED != 0 and m.data[actual + byte] == m.expected_data[expected + byte]
            )
        elif got & isa.WRITTEN and minds_strays:
            is_kept = got & isa.DEFINED != 0 and got & isa.SUPPLIED != 0
            is_right = is_kept and m.data[actual + byte] == m.supplied[actual + byte]
        else:
            is_right = True
        byte = byte + 1 if is_right else _note_difference(m, address, expected, actual, byte, wanted, got)


def _note_difference(m: Machine, address: u64, expected: i64, actual: i64, byte: i64, wanted: i64, got: i64) -> i64:
    """Of the whole number that holds the byte. Gives the byte after it."""
    float_size = (wanted if wanted & isa.WRITTEN else got) >> isa.FLOAT_SIZE_SHIFT & 15
    size = float_size if float_size else 4
    first = byte & -size
    before, after = u64(0), u64(0)
    is_whole = wanted & isa.WRITTEN != 0 and got & isa.DEFINED != 0
    for step in range(size):
        if expected >= 0 and m.expected_status[expected + first + step] & isa.DEFINED:
            before |= u64(m.expected_data[expected + first + step]) << 8 * step
            is_whole = is_whole and i64(m.expected_status[expected + first + step]) & 63 == wanted & 63
        if actual >= 0 and m.status[actual + first + step] & isa.DEFINED:
            after |= u64(m.data[actual + first + step]) << 8 * step
    if not (float_size and is_whole and m.ulps and _are_close(before, after, 8 * size, m.ulps)):
        start = m.found_count * isa.DIFFERENCE_WORDS
        m.found[start], m.found[start + 1] = address + u64(first), u64(size)
        m.found[start + 2], m.found[start + 3] = before, u64(wanted)
        m.found[start + 4], m.found[start + 5] = after, u64(got)
        m.found_count += 1
    return first + size


def _are_close(before: u64, after: u64, width: i64, ulps: i64) -> bool:
    magnitude = before & mask_of(width - 1)
    spacing = decode(magnitude + 1 & mask_of(width), width) - decode(magnitude, width)
    return fabs(decode(before, width) - decode(after, width)) <= spacing * ulps
