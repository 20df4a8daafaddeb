"""The control flow of a wave program: one place for the wave, and masks of its lanes."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.faults import fault
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import copy_u64s, i64, u64, u64s_from
from wavec.simulator.engine.rows import cell, field, poison_of, spread
from wavec.simulator.engine.waves import drop_lane, drop_undecided, list_active


def takes_jump(m: Machine, kind: i64) -> bool:
    if kind == isa.JUMP_IF_NO_LANES:
        return m.count == 0
    if kind == isa.JUMP_IF:
        drop_undecided(m, field(m, isa.A), True)
    if m.count == 0 and field(m, isa.X) * isa.WORDS <= m.at:
        return False  # No lane is left to end the loop.
    return kind == isa.JUMP or cell(m, field(m, isa.A), m.active[0]) == u64(field(m, isa.Y))


def change_mask(m: Machine, kind: i64) -> None:
    source, dest = field(m, isa.A), field(m, isa.DEST)
    if kind == isa.SPLIT:
        drop_undecided(m, source, False)
    elif m.heads[source] & isa.POISONED:
        for lane in range(m.width):
            if m.is_alive[lane] and poison_of(m, source, lane):
                fault(m, isa.UNDEFINED_MASK, lane, isa.VARIES, 0)
                drop_lane(m, lane)
    spread(m, source)
    named, is_active, is_alive, saved = u64s_from(m.cells, source * m.width), m.is_active, m.is_alive, m.result
    for lane in range(m.width):
        was_active, is_named = is_active[lane], is_alive[lane] & i64(named[lane] != 0)
        if kind == isa.SPLIT:
            saved[lane], is_active[lane] = u64(was_active & 1 - is_named), was_active & is_named
        elif kind == isa.SWAP:
            saved[lane], is_active[lane] = u64(was_active), is_named
        elif kind == isa.JOIN:
            is_active[lane] = was_active | is_named
        else:
            saved[lane], is_active[lane] = u64(was_active | is_named), 0
    if kind != isa.JOIN:
        copy_u64s(m.cells, dest * m.width, saved, 0, m.width)
        m.heads[dest] = isa.VARIES
    m.work += 2 * m.width
    list_active(m)
