"""A wave's state between its turns, and which of its lanes are active."""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.faults import fault, note_control
from wavec.simulator.engine.machine import MAX_DEPTH, Machine
from wavec.simulator.engine.native import i64, i64s_from, u32s_from, u64s_from
from wavec.simulator.engine.rows import field

# The words of a wave's state. The first two belong to `faults`.
PHASE: Final = 2
SLOT: Final = 3  # Which set of rows it has.
RESUMES_AT: Final = 4
STEPS: Final = 5
POLLS: Final = 6  # Reads of coherent memory in this turn.
WAVE_BARRIER: Final = 7  # The clock at its last barrier of any scope.
SHARED_FENCE: Final = 8
DEVICE_FENCE: Final = 9
MET_AT: Final = 10
DEPTH: Final = 11
FIRST_WAITING: Final = 12
RETURNS: Final = 13
WAVE_WORDS: Final = RETURNS + MAX_DEPTH
LANE_COLUMNS: Final = 8

# Phases.
NEW: Final = 0
READY: Final = 1
AT_BARRIER: Final = 2
MEETING: Final = 3
DONE: Final = 4


def lane_column(m: Machine, wave: i64, column: i64) -> i64:
    return (wave * LANE_COLUMNS + column) * m.width


def is_active_in(m: Machine, wave: i64, lane: i64) -> bool:
    return m.lane_table[lane_column(m, wave, 1) + lane] != 0


def enter_wave(m: Machine, wave: i64) -> None:
    m.wave = wave
    m.state = i64s_from(m.waves, wave * WAVE_WORDS)
    view_rows(m, wave)
    m.active = i64s_from(m.lane_table, lane_column(m, wave, 0))
    m.is_active = i64s_from(m.lane_table, lane_column(m, wave, 1))
    m.is_alive = i64s_from(m.lane_table, lane_column(m, wave, 2))
    m.is_live = i64s_from(m.lane_table, lane_column(m, wave, 3))
    m.waits_at = i64s_from(m.lane_table, lane_column(m, wave, 4))
    m.position = i64s_from(m.lane_table, lane_column(m, wave, 5))
    m.faults = i64s_from(m.lane_table, lane_column(m, wave, 6))
    m.emitted = i64s_from(m.lane_table, lane_column(m, wave, 7))


def view_rows(m: Machine, wave: i64) -> None:
    first = m.waves[wave * WAVE_WORDS + SLOT] * m.row_count
    m.heads = u64s_from(m.all_heads, first)
    m.cells = u64s_from(m.all_cells, first * m.width)
    m.poison = u32s_from(m.all_poison, first * m.width)


def is_beside(m: Machine, wave: i64) -> bool:
    """Whether that wave has met this one, so that its rows are of the same moment."""
    if wave == m.wave:
        return True
    return wave < m.wave_count and m.waves[wave * WAVE_WORDS + MET_AT] == m.state[MET_AT] != 0


def list_active(m: Machine) -> None:
    """After `is_active` or `is_alive` has changed."""
    count = alive = 0
    active, is_active, is_alive = m.active, m.is_active, m.is_alive
    for lane in range(m.width):  # Without a branch, which the processor could not predict.
        alive += is_alive[lane]
        active[count] = lane
        count += is_active[lane]
    if count == 0:
        active[0] = 0
    m.count, m.alive_count, m.is_whole = count, alive, count == alive
    m.work += m.width


def drop_lane(m: Machine, lane: i64) -> None:
    m.is_active[lane] = m.is_alive[lane] = 0


def stop(m: Machine) -> None:
    for index in range(m.count):
        lane = m.active[index]
        if field(m, isa.X) == isa.TRAPPED:
            fault(m, isa.UNREACHABLE, lane, isa.VARIES, 0)
        elif field(m, isa.X) == isa.KILLED:
            m.is_live[lane] = 0
        drop_lane(m, lane)
    list_active(m)


def drop_undecided(m: Machine, row: i64, is_for_all: bool) -> None:
    """Before a branch on `row`. If it `is_for_all`, the first active lane decides."""
    head = m.heads[row]
    note_control(m, head)
    if head & isa.POISONED:
        start = row * m.width
        for index in range(m.count):
            lane = m.active[index]
            poison = m.poison[start + ((m.active[0] if is_for_all else lane) if head & isa.VARIES else 0)]
            if poison:
                fault(m, isa.UNDEFINED_BRANCH, lane, head | isa.VARIES, poison)
                drop_lane(m, lane)
        list_active(m)
