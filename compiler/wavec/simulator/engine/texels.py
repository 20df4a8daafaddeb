"""Reads single texels. `integers` holds the request, at the places named here."""

from typing import Final

from wavec.simulator.engine import isa
from wavec.simulator.engine.inventions import invented
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import divided, f64, fabs, floor, i64, single_bits, single_of, u64
from wavec.simulator.engine.pages import region_of
from wavec.simulator.engine.transfers import note_line

SPOT: Final = 0  # x, y, z or sample, and layer.
LEVEL: Final = 4
IMAGE_ENTRY: Final = 5
SAMPLER_ENTRY: Final = 6
OPERANDS: Final = 7
CHANNELS: Final = 8  # The texel that was read.
NEAR: Final = 16  # The first texel of a footprint, by axis.
# And `numbers` these.
ON_FACE: Final = 0  # s, t and the major axis.
VECTOR: Final = 3
_CORNER: Final = 6
POSITION: Final = 10
WEIGHT: Final = 13
BLEND: Final = 16
NUMBER_COUNT: Final = 20


def described(m: Machine, which: i64) -> i64:
    return m.lists[m.integers[OPERANDS] + which]


def extent_of(m: Machine, axis: i64, level: i64) -> i64:
    extent = m.entries[m.integers[IMAGE_ENTRY] + isa.EXTENT + axis]
    return extent if axis == 3 else max(extent >> level, 1)


def is_invented(m: Machine) -> bool:
    """Such an image has a texel at any coordinate, as a device may. `address` is the image's."""
    return m.regions[region_of(m, m.address) + isa.CONTENT] == isa.INVENTED


def source_of_image(m: Machine) -> i64:
    return isa.SOURCES - 1 - region_of(m, m.address) // isa.REGION_WORDS % isa.SOURCES


def wrapped(value: i64, size: i64) -> i64:
    return value % size if value >= 0 else size - 1 - (-1 - value) % size


def texel_number(m: Machine, wraps: bool) -> i64:
    """Among those of all levels; -1 if it lies outside."""
    level = m.integers[LEVEL]
    number = 0
    for axis in range(3, -1, -1):
        extent, spot = extent_of(m, axis, level), m.integers[SPOT + axis]
        if not 0 <= spot < extent:
            if not wraps:
                return -1
            spot = wrapped(spot, extent)
        number = number * extent + spot
    for finer in range(level):
        number += extent_of(m, 0, finer) * extent_of(m, 1, finer) * extent_of(m, 2, finer) * extent_of(m, 3, finer)
    return number


def read_texel(m: Machine) -> bool:
    number = texel_number(m, is_invented(m))
    if number < 0:
        return False
    offset = number * isa.TEXEL_BYTES
    if m.counts_lines:
        note_line(m, m.address + u64(offset) >> isa.PAGE_SHIFT)
    for channel in range(4):
        if is_invented(m):
            address = m.address + u64(offset + 4 * channel & isa.OFFSET)
            bits = invented(m, address, described(m, isa.TEXEL_TYPE), source_of_image(m))
        else:
            bits = 0
            for byte in range(4):
                bits |= (
                    u64(m.given[m.entries[m.integers[IMAGE_ENTRY] + isa.START] + offset + 4 * channel + byte])
                    << 8 * byte
                )
        m.integers[CHANNELS + channel] = i64(bits)
    m.work += 60
    return True


def face_of(m: Machine) -> i64:
    """That of a cube at which `VECTOR` points."""
    x, y, z = fabs(m.numbers[VECTOR]), fabs(m.numbers[VECTOR + 1]), fabs(m.numbers[VECTOR + 2])
    major = 2 if z >= x and z >= y else 1 if y >= x else 0
    return 2 * major + (1 if m.numbers[VECTOR + major] < 0.0 else 0)


def turn_to_face(m: Machine, face: i64) -> None:
    x, y, z = m.numbers[VECTOR], m.numbers[VECTOR + 1], m.numbers[VECTOR + 2]
    m.numbers[ON_FACE] = -z if face == 0 else z if face == 1 else -x if face == 5 else x
    m.numbers[ON_FACE + 1] = z if face == 2 else -z if face == 3 else -y
    m.numbers[ON_FACE + 2] = m.numbers[VECTOR + (face >> 1)] * (-1.0 if face & 1 else 1.0)


def _cross_edge(m: Machine, size: i64) -> None:
    """Move a spot that is just off its face to the next one."""
    face = m.integers[SPOT + 3] % 6
    s, t = f64(2 * m.integers[SPOT] + 1) / f64(size) - 1.0, f64(2 * m.integers[SPOT + 1] + 1) / f64(size) - 1.0
    major = -1.0 if face & 1 else 1.0
    m.numbers[VECTOR] = major if face < 2 else -s if face == 5 else s
    m.numbers[VECTOR + 1] = major if face >> 1 == 1 else -t
    m.numbers[VECTOR + 2] = major if face >= 4 else -s * major if face < 2 else t * major
    other = face_of(m)
    turn_to_face(m, other)
    m.integers[SPOT + 3] += other - face
    for axis in range(2):
        position = 0.5 * divided(m.numbers[ON_FACE + axis], m.numbers[ON_FACE + 2]) + 0.5
        m.integers[SPOT + axis] = min(max(i64(floor(position * f64(size))), 0), size - 1)


def read_on_cube(m: Machine) -> None:
    """Beyond a corner lies the mean of the three texels that meet there."""
    size = extent_of(m, 0, m.integers[LEVEL])
    x, y, layer = min(max(m.integers[SPOT], -1), size), min(max(m.integers[SPOT + 1], -1), size), m.integers[SPOT + 3]
    inner_x, inner_y = min(max(x, 0), size - 1), min(max(y, 0), size - 1)
    is_corner = x != inner_x and y != inner_y and described(m, isa.TEXEL_TYPE) & isa.IS_FLOAT != 0
    for tap in range(3 if is_corner else 1):
        m.integers[SPOT] = inner_x if is_corner and tap != 0 else x
        m.integers[SPOT + 1] = inner_y if is_corner and tap != 1 else y
        if m.integers[SPOT] != inner_x or m.integers[SPOT + 1] != inner_y:
            _cross_edge(m, size)
        read_texel(m)
        m.integers[SPOT + 3] = layer
        for channel in range(4 if is_corner else 0):
            third = single_of(u64(m.integers[CHANNELS + channel])) / 3.0
            m.numbers[_CORNER + channel] = third + (m.numbers[_CORNER + channel] if tap else 0.0)
            m.integers[CHANNELS + channel] = i64(single_bits(m.numbers[_CORNER + channel]))
