"""Makes up an input when it is first read, to suit the type that it is read as."""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.formats import INFINITY_BITS, NAN_BITS, encode
from wavec.simulator.engine.hashing import fraction, mixed
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import as_unsigned, double_of, floor, i64, u64
from wavec.simulator.engine.rows import mask_of

_LOW_HALF_NEAR_CARRY: Final = 0xFFFFFF00


def invented(m: Machine, address: u64, number_type: i64, source: i64) -> u64:
    """`source` picks the draw."""
    random = mixed(m.seed, address)
    width = number_type & isa.WIDTH
    if number_type == isa.BOOL:
        return random >> 40 & 1
    if number_type & isa.IS_ADDRESS or (width == 64 and m.guesses_addresses and not number_type & isa.IS_FLOAT):
        return (1 + (random >> 44)) << 33 | _LOW_HALF_NEAR_CARRY
    draw = source * isa.DRAW_WORDS
    chance = fraction(random >> 40)
    if chance < m.draws[draw + isa.EDGE_SHARE]:
        return _edge(random, number_type)
    hints = (2 * source + (1 if number_type & isa.IS_FLOAT else 0)) * isa.HINTS
    if chance >= 1.0 - m.draws[draw + isa.HINT_SHARE] and m.hints[hints]:
        hint = m.hints[hints + 1 + i64((random >> 8 & 0xFFFF) % m.hints[hints])]
        bits = encode(double_of(hint), number_type) if number_type & isa.IS_FLOAT else hint
        return _beside(bits, random, number_type)
    if number_type & isa.IS_FLOAT:
        value = fraction(random) * m.draws[draw + isa.FLOAT_SPAN]
        step = m.draws[draw + isa.FLOAT_STEP]
        return encode(m.draws[draw + isa.FLOAT_LOW] + (floor(value / step) * step if step else value), number_type)
    return _integer(m, draw, address, random, width) & mask_of(width)


def _integer(m: Machine, draw: i64, address: u64, random: u64, width: i64) -> u64:
    way = i64(m.draws[draw + isa.INTEGERS])
    if way == isa.NOISE:
        return mixed(random, 1)
    if way == isa.FLOAT_BITS:
        noise = mixed(random, 1)
        return noise if width < 16 else noise & 0x03FF03FF03FF03FF | 0x3C003C003C003C00
    choices = u64(m.draws[draw + isa.CHOICES])
    place = (address & isa.OFFSET) * 8 // u64(width) + (address >> isa.ELEMENT_SHIFT & isa.ELEMENTS - 1)
    choice = i64((place if way == isa.ASCENDING else random & isa.OFFSET) % choices)
    return as_unsigned(i64(m.draws[draw + isa.LOW]) + choice * i64(m.draws[draw + isa.STEP]))


def _beside(bits: u64, random: u64, number_type: i64) -> u64:
    """The number itself half of the time, and otherwise one of its neighbours."""
    width = number_type & isa.WIDTH
    if random & 1:
        return bits & mask_of(width)
    if not number_type & isa.IS_FLOAT:
        return (bits + 1 if random & 2 else bits - 1) & mask_of(width)
    if bits & mask_of(width - 1) == 0:
        return encode(0.001 if random & 2 else -0.001, number_type)
    distance = u64(1) << (width >> 1 if random & 4 else 0)
    return (bits + distance if random & 2 else bits - distance) & mask_of(width)


def _edge(random: u64, number_type: i64) -> u64:
    width = number_type & isa.WIDTH
    top = u64(1) << width - 1
    which = (random & 0xFFFF) % 7
    if not number_type & isa.IS_FLOAT:
        return which if which < 2 else top + 2 - which if which < 4 else mask_of(width) + 4 - which if which < 6 else 2
    sign = top if random >> 16 & 1 else 0
    infinity = encode(double_of(INFINITY_BITS), number_type)
    if which < 2:
        return sign
    if which == 2:
        return encode(double_of(NAN_BITS), number_type)
    if which == 3:
        return sign | encode(1.0, number_type)
    smallest_normal = infinity & 0 - infinity
    return sign | (infinity if which == 4 else infinity - 1 if which == 5 else smallest_normal)
