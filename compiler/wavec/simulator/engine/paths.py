"""The control flow of SPIR-V itself: each lane has its own place, and those that are furthest behind run next.

Blocks are laid out in structured order, so lanes meet again at each merge block. Lanes in a call come first.
"""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.machine import MAX_DEPTH, Machine
from wavec.simulator.engine.native import i64
from wavec.simulator.engine.rows import cell, field
from wavec.simulator.engine.waves import DEPTH, FIRST_WAITING, RETURNS, drop_undecided, list_active

NOBODY: Final = 1 << 62


def rank_of(m: Machine, place: i64) -> i64:
    return MAX_DEPTH - m.state[DEPTH] << 32 | place


def go(m: Machine, place: i64) -> i64:
    """Send the active lanes there. Like the others here, it gives the place to run next, or -1 if all have ended."""
    rank = rank_of(m, place)
    if rank < m.state[FIRST_WAITING] and m.count:
        return place
    for index in range(m.count):
        m.waits_at[m.active[index]] = rank
    return resume(m)


def branch(m: Machine) -> i64:
    condition = field(m, isa.A)
    drop_undecided(m, condition, False)
    if not m.heads[condition] & isa.VARIES:
        return go(m, field(m, isa.X if cell(m, condition, 0) else isa.Y))
    taken = 0
    for index in range(m.count):
        taken += 1 if cell(m, condition, m.active[index]) else 0
    m.work += m.count
    if taken in (0, m.count):
        return go(m, field(m, isa.X if taken else isa.Y))
    for index in range(m.count):
        lane = m.active[index]
        m.waits_at[lane] = rank_of(m, field(m, isa.X if cell(m, condition, lane) else isa.Y))
    return resume(m)


def resume(m: Machine) -> i64:
    lowest = second = NOBODY
    for lane in range(m.width):
        if m.is_alive[lane]:
            rank = m.waits_at[lane]
            if rank < lowest:
                lowest, second = rank, lowest
            elif lowest < rank < second:
                second = rank
    for lane in range(m.width):
        m.is_active[lane] = m.is_alive[lane] if m.waits_at[lane] == lowest else 0
    list_active(m)
    m.work += 2 * m.width
    if lowest == NOBODY:
        return -1
    m.state[FIRST_WAITING], m.state[DEPTH] = second, MAX_DEPTH - (lowest >> 32)
    return lowest & isa.OFFSET


def call(m: Machine) -> i64:
    if m.state[DEPTH] == MAX_DEPTH - 1:
        m.ending = isa.OUT_OF_MEMORY
        return -1
    m.state[RETURNS + m.state[DEPTH]] = m.at // isa.WORDS + 1
    m.state[DEPTH] += 1
    return field(m, isa.X)


def return_from_call(m: Machine) -> i64:
    """A function has one such instruction, last of all, where its lanes meet."""
    m.state[DEPTH] -= 1
    return m.state[RETURNS + m.state[DEPTH]]
