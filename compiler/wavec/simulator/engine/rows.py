"""Reading and writing rows.

A row whose lanes all agree keeps its value in lane 0 alone, and an instruction on such rows runs for one lane. This is
found out as the code runs, so no analysis is trusted. An instruction leaves its results in `result` and `spoil`.
"""

from wavec.simulator.engine import isa
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import copy_u64s, fill_u64s, i64, u64


def field(m: Machine, which: i64) -> i64:
    """Of the current instruction."""
    return m.code[m.at + which]


def own_poison(m: Machine) -> i64:
    return m.at // isa.WORDS + 1


def mask_of(width: i64) -> u64:
    return 0xFFFFFFFFFFFFFFFF >> 64 - width


def cell(m: Machine, row: i64, lane: i64) -> u64:
    return m.cells[row * m.width + (lane if m.heads[row] & isa.VARIES else 0)]


def poison_of(m: Machine, row: i64, lane: i64) -> i64:
    head = m.heads[row]
    return i64(m.poison[row * m.width + (lane if head & isa.VARIES else 0)]) if head & isa.POISONED else 0


def lanes_to_run(m: Machine, head: u64) -> i64:
    return m.count if head & isa.VARIES or m.count == 0 else 1


def spread(m: Machine, row: i64) -> None:
    """Make the data of every lane valid."""
    if not m.heads[row] & isa.VARIES:
        fill_u64s(m.cells, row * m.width, m.width, m.cells[row * m.width])


def ignores_others(m: Machine, mode: i64) -> bool:
    return m.is_whole or mode in (isa.ANY, isa.ALL)


def put(m: Machine, row: i64, mode: i64, head: u64) -> None:
    """Write the results of the `lanes_to_run`."""
    count = lanes_to_run(m, head)
    m.work += 2 * count
    spoiled, spoil, active = 0, m.spoil, m.active
    for index in range(count):
        spoiled |= i64(spoil[active[index]])
    put_as(m, row, mode, head & (isa.TAINT | isa.VARIES) | (isa.POISONED if spoiled else 0))


def put_alike(m: Machine, row: i64, mode: i64, head: u64) -> None:
    """The same, for results that are often equal although they might not be."""
    if head & isa.VARIES and m.count:
        first = m.active[0]
        index = 1
        while index < m.count and m.spoil[m.active[index]] == m.spoil[first]:
            if m.result[m.active[index]] != m.result[first] and not m.spoil[first]:  # Undefined bits must not count.
                break
            index += 1
        if index == m.count:
            head &= isa.TAINT
    put(m, row, mode, head)


def put_as(m: Machine, row: i64, mode: i64, head: u64) -> None:
    """`head` is exact, and `spoil` counts only if that says so."""
    start = row * m.width
    first = m.active[0]
    if mode == isa.FIRST or (not head & isa.VARIES and ignores_others(m, mode)):
        m.cells[start] = m.result[first]
        if head & isa.POISONED and m.spoil[first]:
            m.poison[start] = m.spoil[first]
            m.heads[row] = head & isa.TAINT | isa.POISONED
        else:
            m.heads[row] = head & isa.TAINT
    elif ignores_others(m, mode):
        copy_u64s(m.cells, start, m.result, 0, m.width)
        if head & isa.POISONED:
            for lane in range(m.width):
                m.poison[start + lane] = m.spoil[lane]
        m.heads[row] = head
    else:
        if mode == isa.SPOIL:
            forget(m, row)
        _merge(m, row, head)


def forget(m: Machine, row: i64) -> None:
    m.heads[row] = isa.POISONED
    m.cells[row * m.width] = 0
    m.poison[row * m.width] = own_poison(m)


def open_lanes(m: Machine, row: i64, head: u64) -> None:
    """Get a row ready to take values with this head, lane by lane."""
    old = m.heads[row]
    start = row * m.width
    spread(m, row)
    if (old | head) & isa.POISONED and not (old & isa.POISONED and old & isa.VARIES):
        poison = poison_of(m, row, 0)
        for lane in range(m.width):
            m.poison[start + lane] = poison
    m.heads[row] = old | head | isa.VARIES


def _merge(m: Machine, row: i64, head: u64) -> None:
    start = row * m.width
    first = m.active[0]
    if not (m.heads[row] | head) & (isa.VARIES | isa.POISONED) and m.cells[start] == m.result[first]:
        m.heads[row] |= head
        return
    open_lanes(m, row, head)
    m.work += m.count + 8
    for index in range(m.count):
        lane = m.active[index]
        m.cells[start + lane] = m.result[lane if head & isa.VARIES else first]
    if m.heads[row] & isa.POISONED:
        for index in range(m.count):
            lane = m.active[index]
            m.poison[start + lane] = m.spoil[lane if head & isa.VARIES else first] if head & isa.POISONED else 0


def move(m: Machine, dest: i64, mode: i64, source: i64, taint: u64) -> None:
    head = m.heads[source] | taint
    if not head & (isa.VARIES | isa.POISONED):
        m.result[m.active[0]] = m.cells[source * m.width]
        put_as(m, dest, mode, head)
    elif not head & isa.POISONED and (m.is_whole or mode == isa.ALL) and mode != isa.FIRST:
        copy_u64s(m.cells, dest * m.width, m.cells, source * m.width, m.width)
        m.heads[dest] = head
        m.work += m.width >> 2
    else:
        for index in range(lanes_to_run(m, head)):
            lane = m.active[index]
            m.result[lane] = cell(m, source, lane)
            m.spoil[lane] = poison_of(m, source, lane)
        put_alike(m, dest, mode, head)
