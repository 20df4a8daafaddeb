"""The texture unit: levels of detail, addressing and filtering, by Vulkan's formulas and in double precision."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.floats import larger, smaller
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import (
    as_signed,
    ceil,
    divided,
    f64,
    floor,
    i64,
    isfinite,
    log2,
    rint,
    single_bits,
    single_of,
    u64,
)
from wavec.simulator.engine.rows import cell, own_poison, poison_of
from wavec.simulator.engine.texels import (
    BLEND,
    CHANNELS,
    IMAGE_ENTRY,
    LEVEL,
    NEAR,
    ON_FACE,
    POSITION,
    SAMPLER_ENTRY,
    SPOT,
    VECTOR,
    WEIGHT,
    described,
    extent_of,
    face_of,
    read_on_cube,
    read_texel,
    turn_to_face,
    wrapped,
)
from wavec.spirv import op


def has_operand(m: Machine, which: i64) -> bool:
    return described(m, which) >= 0


def operand_bits(m: Machine, which: i64, lane: i64) -> u64:
    """0 if it is absent. Its poison is added to `spoiled`."""
    row = max(described(m, which), 0)
    m.spoiled = max(m.spoiled, poison_of(m, row, lane))
    return cell(m, row, lane) & isa.OFFSET


def integer_operand(m: Machine, which: i64, lane: i64) -> i64:
    return as_signed(operand_bits(m, which, lane), 32)


def _float_operand(m: Machine, which: i64, lane: i64) -> f64:
    return single_of(operand_bits(m, which, lane))


def level_count(m: Machine) -> i64:
    return m.entries[m.integers[IMAGE_ENTRY] + isa.LEVELS]


def sample(m: Machine, opcode: i64, lane: i64) -> None:
    """Leaves the result in `CHANNELS`."""
    face = _find_position(m, lane)
    lod = _level_of_detail(m, opcode, face, lane)
    level = smaller(larger(lod, 0.0), f64(level_count(m) - 1))
    filters = m.entries[m.integers[SAMPLER_ENTRY] + isa.FILTERS] != 0
    if opcode == op.ImageQueryLod:
        m.integers[CHANNELS] = i64(single_bits(level if filters else ceil(level - 0.5) + 0.0))
        m.integers[CHANNELS + 1] = i64(single_bits(lod))
    elif opcode in (op.ImageGather, op.ImageDrefGather):
        _gather_channel(m, lane)
    elif filters and described(m, isa.TEXEL_TYPE) & isa.IS_FLOAT:
        for channel in range(4):
            m.numbers[BLEND + channel] = 0.0
        _blend_level(m, lane, i64(level), 1.0 - (level - floor(level)))
        if level != floor(level):
            _blend_level(m, lane, i64(level) + 1, level - floor(level))
        for channel in range(4):
            m.integers[CHANNELS + channel] = i64(single_bits(m.numbers[BLEND + channel]))
    else:
        _find_footprint(m, lane, i64(ceil(level - 0.5)), 0.0, isa.SHIFT)
        _read_tap(m, lane, 0)


def _point_along(m: Machine, which: i64, lane: i64) -> None:
    for axis in range(3):
        m.numbers[VECTOR + axis] = _float_operand(m, which + axis, lane)


def _find_position(m: Machine, lane: i64) -> i64:
    """Sets `POSITION` and the layer, and gives a cube's face."""
    axes, is_cube = described(m, isa.AXES), described(m, isa.IS_CUBE)
    face = layer = 0
    if described(m, isa.IS_ARRAYED):
        last = extent_of(m, 3, 0) // (6 if is_cube else 1) - 1
        layer = i64(smaller(larger(rint(_float_operand(m, isa.COORDINATE + axes + is_cube, lane)), 0.0), f64(last)))
    if is_cube:
        _point_along(m, isa.COORDINATE, lane)
        face = face_of(m)
        turn_to_face(m, face)
    for axis in range(axes):
        if is_cube:
            position = 0.5 * divided(m.numbers[ON_FACE + axis], m.numbers[ON_FACE + 2]) + 0.5
        else:
            position = _float_operand(m, isa.COORDINATE + axis, lane)
        if not isfinite(position):
            position, m.spoiled = 0.0, own_poison(m)
        m.numbers[POSITION + axis] = min(max(position, -4294967296.0), 4294967296.0)
    m.integers[SPOT + 2], m.integers[SPOT + 1] = 0, 0
    m.integers[SPOT + 3] = 6 * layer + face if is_cube else layer
    return face


def _level_of_detail(m: Machine, opcode: i64, face: i64, lane: i64) -> f64:
    lod = 0.0
    if has_operand(m, isa.GRAD_X) and (
        level_count(m) > 1 or opcode == op.ImageQueryLod or not described(m, isa.IS_IMPLICIT)
    ):
        major = m.numbers[ON_FACE + 2]
        longest = max(_span(m, isa.GRAD_X, face, major, lane), _span(m, isa.GRAD_Y, face, major, lane))
        lod = 0.5 * log2(longest) if longest > 0.0 else divided(-1.0, 0.0)
    lod += _float_operand(m, isa.LOD, lane) + _float_operand(m, isa.BIAS, lane)
    return larger(lod, _float_operand(m, isa.MIN_LOD, lane)) if has_operand(m, isa.MIN_LOD) else lod


def _span(m: Machine, gradient: i64, face: i64, major: f64, lane: i64) -> f64:
    """Its squared length in texels."""
    _point_along(m, gradient, lane)
    turn_to_face(m, face)
    total = 0.0
    for axis in range(described(m, isa.AXES)):
        slope = m.numbers[VECTOR + axis]
        if described(m, isa.IS_CUBE):
            tilt = (2.0 * m.numbers[POSITION + axis] - 1.0) * m.numbers[ON_FACE + 2]
            slope = 0.5 * divided(m.numbers[ON_FACE + axis] - tilt, major)
        slope *= f64(extent_of(m, axis, 0))
        total += slope * slope
    return total


def _find_footprint(m: Machine, lane: i64, level: i64, inset: f64, shift: i64) -> None:
    m.integers[LEVEL] = level
    for axis in range(described(m, isa.AXES)):
        scaled = m.numbers[POSITION + axis] * f64(extent_of(m, axis, level)) - inset
        m.integers[NEAR + axis] = i64(floor(scaled)) + integer_operand(m, shift + axis, lane)
        m.numbers[WEIGHT + axis] = scaled - floor(scaled)


def _read_tap(m: Machine, lane: i64, tap: i64) -> None:
    """The bits of `tap` say along which axes it is the further texel."""
    wrapping = m.entries[m.integers[SAMPLER_ENTRY] + isa.WRAPPING]
    for axis in range(described(m, isa.AXES)):
        spot, size = m.integers[NEAR + axis] + (tap >> axis & 1), extent_of(m, axis, m.integers[LEVEL])
        if not 0 <= spot < size and not described(m, isa.IS_CUBE):
            if wrapping == isa.MIRROR:
                spot = min(wrapped(spot, 2 * size), wrapped(-1 - spot, 2 * size))
            else:
                spot = wrapped(spot, size) if wrapping == isa.REPEAT else min(max(spot, 0), size - 1)
        m.integers[SPOT + axis] = spot
    if described(m, isa.IS_CUBE):
        read_on_cube(m)
    else:
        read_texel(m)
    if has_operand(m, isa.DREF):
        reference, depth = _float_operand(m, isa.DREF, lane), single_of(u64(m.integers[CHANNELS]))
        outcome = isa.LESS if reference < depth else isa.EQUAL if reference == depth else isa.GREATER
        passes = m.entries[m.integers[SAMPLER_ENTRY] + isa.COMPARISON] & outcome
        m.integers[CHANNELS] = i64(single_bits(1.0 if passes else 0.0))


def _blend_level(m: Machine, lane: i64, level: i64, share: f64) -> None:
    _find_footprint(m, lane, level, 0.5, isa.SHIFT)
    for tap in range(1 << described(m, isa.AXES)):
        weight = share
        for axis in range(described(m, isa.AXES)):
            weight *= m.numbers[WEIGHT + axis] if tap >> axis & 1 else 1.0 - m.numbers[WEIGHT + axis]
        _read_tap(m, lane, tap)
        for channel in range(4):
            m.numbers[BLEND + channel] += weight * single_of(u64(m.integers[CHANNELS + channel]))


def _gather_channel(m: Machine, lane: i64) -> None:
    channel = integer_operand(m, isa.COMPONENT, lane)
    if not 0 <= channel < 4:
        channel, m.spoiled = 0, own_poison(m)
    has_shifts = has_operand(m, isa.SHIFTS)
    for corner in range(4):
        _find_footprint(m, lane, 0, 0.5, isa.SHIFTS + 2 * corner if has_shifts else isa.SHIFT)
        _read_tap(m, lane, 0 if has_shifts else 0x0132 >> 4 * corner & 3)  # Anticlockwise from the bottom left.
        m.numbers[BLEND + corner] = f64(m.integers[CHANNELS + channel])
    for corner in range(4):
        m.integers[CHANNELS + corner] = i64(m.numbers[BLEND + corner])
