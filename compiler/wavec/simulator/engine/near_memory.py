"""A short cut for shared and scratch memory, where most of a kernel's accesses go and nothing needs looking up."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import i64, u64, u64s_from
from wavec.simulator.engine.pages import is_defined, peek, poke
from wavec.simulator.engine.races import read_races, reads_safely, write_races
from wavec.simulator.engine.rows import cell, field, own_poison, poison_of, spread


def find_near(m: Machine, region: i64, size: i64, head: u64) -> bool:
    """Whether every active lane has a good address in that region. If so, `indexes` has their places in the pool."""
    is_shared = region == isa.SHARED_REGION * isa.REGION_WORDS
    if head & isa.POISONED or size > 4 or not (is_shared or region == isa.SCRATCH_REGION * isa.REGION_WORDS):
        return False
    width, active, indexes = m.width, m.active, m.indexes
    spread(m, field(m, isa.A))
    spread(m, field(m, isa.B))
    bases, offsets = u64s_from(m.cells, field(m, isa.A) * width), u64s_from(m.cells, field(m, isa.B) * width)
    added, top = u64(field(m, isa.X)), bases[active[0]] >> 32
    last = (m.shared_bytes if is_shared else m.scratch_bytes) - size
    stride = 0 if is_shared else m.scratch_bytes + 7 & ~7
    start = 0 if is_shared else m.scratch_start + m.wave * width * stride
    for index in range(m.count):
        lane = active[index]
        offset = i64(bases[lane] + offsets[lane] + added & isa.OFFSET)
        if offset > last or offset & size - 1 or bases[lane] >> 32 != top:
            return False
        indexes[lane] = start + lane * stride + offset
    m.region, m.address = region, top << 32
    m.work += 4 * m.count
    return True


def load_near(m: Machine, size: i64, mask: u64, head: u64) -> None:
    is_watched = m.finds_races and m.region == isa.SHARED_REGION * isa.REGION_WORDS
    is_coherent, poison, start = field(m, isa.Z) & isa.IS_ORDERED != 0, own_poison(m), m.address
    active, indexes, result, spoil = m.active, m.indexes, m.result, m.spoil
    for index in range(m.count):
        lane = active[index]
        place = indexes[lane]
        result[lane] = peek(m, place, size) & mask
        spoil[lane] = 0 if is_defined(m, place, size) else poison
        if is_watched and not reads_safely(m, place, size):
            m.address = start + u64(place)
            m.work += 6
            if read_races(m, place, size, lane, is_coherent, head):
                spoil[lane] = poison


def store_near(m: Machine, size: i64, mask: u64, state: i64, head: u64) -> None:
    """`state` is that of a defined value."""
    is_watched = m.finds_races and m.region == isa.SHARED_REGION * isa.REGION_WORDS
    is_coherent, source, start = field(m, isa.Z) & isa.IS_ORDERED != 0, field(m, isa.C), m.address
    for index in range(m.count):
        lane = m.active[index]
        place, bits, is_good = m.indexes[lane], cell(m, source, lane) & mask, poison_of(m, source, lane) == 0
        if is_watched:
            m.address = start + u64(place)
            changes = not is_good or peek(m, place, size) != bits or not is_defined(m, place, size)
            if write_races(m, place, size, lane, is_coherent, changes, head | m.heads[source]):
                is_good = False
        poke(m, place, size, bits, state if is_good else state & ~isa.DEFINED)
    m.work += (12 if is_watched else 2) * m.count
