"""Runs one group: starts its waves, gives them turns, and lets them past barriers."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.built_ins import is_covered, quad_x, quad_y
from wavec.simulator.engine.faults import invocation_of, remark, tally_faults
from wavec.simulator.engine.machine import MAX_DEPTH, Machine
from wavec.simulator.engine.native import fill_u8s, fill_u64s, i64
from wavec.simulator.engine.pages import forget_accesses
from wavec.simulator.engine.paths import NOBODY
from wavec.simulator.engine.turns import take_turn
from wavec.simulator.engine.waves import (
    AT_BARRIER,
    DEPTH,
    DONE,
    FIRST_WAITING,
    MEETING,
    MET_AT,
    NEW,
    PHASE,
    READY,
    RESUMES_AT,
    RETURNS,
    SHARED_FENCE,
    SLOT,
    WAVE_BARRIER,
    WAVE_WORDS,
    enter_wave,
    list_active,
)


def run_group(m: Machine, group: i64) -> None:
    m.group, m.clock, m.group_barrier, m.settled, m.shared_taint = group, 0, 0, 0, 0
    fill_u8s(m.data, 0, m.scratch_start, 0)
    fill_u8s(m.status, 0, m.scratch_start, isa.DEFINED if m.shared_is_zeroed else 0)
    forget_accesses(m, 0, m.scratch_start)
    m.work += m.scratch_start
    for wave in range(m.wave_count):
        for word in range(RETURNS):
            m.waves[wave * WAVE_WORDS + word] = 0
    slot = 0
    is_running: bool = True
    while is_running and m.ending == isa.RAN:
        is_running = False
        for turn in range(m.wave_count):
            wave = m.wave_count - 1 - turn if m.backwards else turn
            phase = m.waves[wave * WAVE_WORDS + PHASE]
            if phase <= READY and m.ending == isa.RAN:
                if phase == NEW:
                    _start_wave(m, wave, slot)
                _run_wave(m, wave)
                slot += 1 if phase == NEW and m.state[PHASE] != DONE else 0  # Or the next wave takes these rows.
                is_running |= m.state[PHASE] == READY
        is_running = is_running or _release_meeting(m) or _release_barrier(m)
    m.group_start += m.wave_count * m.width


def _start_wave(m: Machine, wave: i64, slot: i64) -> None:
    m.waves[wave * WAVE_WORDS + SLOT] = slot
    enter_wave(m, wave)
    m.state[FIRST_WAITING] = NOBODY
    if slot == m.slots_used:
        m.slots_used += 1
        fill_u64s(m.heads, 0, m.row_count, 0)
        for row in range(m.row_count):
            m.cells[row * m.width] = 0
        for constant in range(0, 3 * m.constant_count, 3):
            row = i64(m.constants[constant])
            m.heads[row], m.cells[row * m.width] = m.constants[constant + 1], m.constants[constant + 2]
            m.poison[row * m.width] = 1
        m.work += 4 * m.constant_count + (m.row_count >> 2)
    for lane in range(m.width):
        position = wave * m.wave_size + lane
        is_inside = position < m.group_size
        if m.placement == isa.IN_SQUARES and is_inside:
            quads = max(m.sizes[0] >> 1, 1)
            position = quad_y(position, quads) * m.sizes[0] + quad_x(position, quads)
        m.position[lane], m.faults[lane], m.emitted[lane] = position, 0, 0
        is_present: bool = is_inside and is_covered(m, invocation_of(m, lane))
        m.is_live[lane] = 1 if is_present else 0
        for corner in range(4 if m.placement == isa.IN_QUADS else 0):
            is_present |= is_covered(m, invocation_of(m, lane) & ~3 | corner)
        m.is_active[lane] = m.is_alive[lane] = 1 if is_present else 0
    scratch = m.width * (m.scratch_bytes + 7 & ~7)
    fill_u8s(m.status, m.scratch_start + wave * scratch, scratch, 0)
    m.work += 10 * m.width + (scratch >> 4)


def _run_wave(m: Machine, wave: i64) -> None:
    enter_wave(m, wave)
    list_active(m)
    if m.alive_count == 0 and m.state[PHASE] == NEW:
        m.state[PHASE] = DONE
        return
    take_turn(m)
    if m.state[PHASE] != DONE and m.ending == isa.RAN:
        return
    for lane in range(m.width):
        if m.faults[lane]:
            tally_faults(m, lane)
        invocation = invocation_of(m, lane)
        if m.has_fates and invocation < m.invocations and m.position[lane] < m.group_size:
            fate = (isa.KEPT if m.is_live[lane] else 0) | (isa.FAULTED if m.faults[lane] >> isa.HARMFUL else 0)
            m.fates[invocation] = fate | m.emitted[lane] << isa.FATE_BITS


def _waiting_place(m: Machine, wave: i64) -> i64:
    return MAX_DEPTH - m.waves[wave * WAVE_WORDS + DEPTH] << 40 | m.waves[wave * WAVE_WORDS + RESUMES_AT]


def _release_meeting(m: Machine) -> bool:
    """Those that are furthest behind go first, so that waves which have parted meet again."""
    lowest = NOBODY
    for wave in range(m.wave_count):
        if m.waves[wave * WAVE_WORDS + PHASE] == MEETING:
            lowest = min(lowest, _waiting_place(m, wave))
    m.work += m.wave_count
    for wave in range(m.wave_count):
        if m.waves[wave * WAVE_WORDS + PHASE] == MEETING and _waiting_place(m, wave) == lowest:
            m.waves[wave * WAVE_WORDS + PHASE], m.waves[wave * WAVE_WORDS + MET_AT] = READY, m.work
    return lowest != NOBODY


def _release_barrier(m: Machine) -> bool:
    first = -1
    is_partial: bool = False
    m.clock += 1
    is_fenced: bool = True
    for wave in range(m.wave_count):
        is_fenced = is_fenced and m.waves[wave * WAVE_WORDS + SHARED_FENCE] == m.waves[wave * WAVE_WORDS + WAVE_BARRIER]
        if m.waves[wave * WAVE_WORDS + PHASE] == AT_BARRIER:
            first = wave if first < 0 else first
            is_partial |= _waiting_place(m, wave) != _waiting_place(m, first)
            m.waves[wave * WAVE_WORDS + PHASE], m.waves[wave * WAVE_WORDS + WAVE_BARRIER] = READY, m.clock
        else:
            is_partial = True
    m.group_barrier = m.clock
    if is_fenced and not is_partial:
        m.settled = m.clock
    if first >= 0 and is_partial:
        m.at = m.waves[first * WAVE_WORDS + RESUMES_AT] - isa.WORDS
        remark(m, isa.PARTIAL_BARRIER, isa.SITUATION, 0)
    return first >= 0
