"""The inputs that follow from where an invocation is."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.faults import invocation_of
from wavec.simulator.engine.hashing import fraction, mixed
from wavec.simulator.engine.machine import Machine
from wavec.simulator.engine.native import f64, i64, single_bits, u64
from wavec.spirv.enums import BuiltIn


def _coordinate(m: Machine, index: i64, sizes: i64, axis: i64) -> i64:
    for earlier in range(axis):
        index //= m.sizes[sizes + earlier]
    return index % m.sizes[sizes + axis]


def quad_x(index: i64, quads_per_row: i64) -> i64:
    """Four consecutive lanes are a quad: top left, top right, bottom left, bottom right."""
    return (index >> 2) % quads_per_row * 2 + (index & 1)


def quad_y(index: i64, quads_per_row: i64) -> i64:
    return (index >> 2) // quads_per_row * 2 + (index >> 1 & 1)


def is_covered(m: Machine, invocation: i64) -> bool:
    return invocation < m.invocations and (not m.has_fates or m.covered[invocation] != 0)


def built_in_taint(m: Machine, built_in: i64) -> u64:
    """Every dispatch has a first workgroup."""
    is_local = built_in in (BuiltIn.LocalInvocationId, BuiltIn.LocalInvocationIndex)
    return m.size_taint if is_local or (built_in == BuiltIn.GlobalInvocationId and m.group == 0) else isa.SITUATION


def built_in_word(m: Machine, built_in: i64, word: i64, lane: i64) -> u64:
    if BuiltIn.SubgroupEqMask <= built_in <= BuiltIn.SubgroupLtMask:
        return _lane_mask(m, built_in, word, lane)
    if built_in == BuiltIn.FragCoord:
        return single_bits(_fragment_coordinate(m, word, invocation_of(m, lane)))
    return u64(_built_in_number(m, built_in, min(word, 2), lane)) & isa.OFFSET


def _built_in_number(m: Machine, built_in: i64, axis: i64, lane: i64) -> i64:
    position = m.position[lane]
    if built_in == BuiltIn.GlobalInvocationId:
        return _coordinate(m, m.group, 3, axis) * m.sizes[axis] + _coordinate(m, position, 0, axis)
    if built_in == BuiltIn.LocalInvocationId:
        return _coordinate(m, position, 0, axis)
    if built_in == BuiltIn.LocalInvocationIndex:
        return position
    if built_in == BuiltIn.WorkgroupId:
        return _coordinate(m, m.group, 3, axis)
    if built_in in (BuiltIn.WorkgroupSize, BuiltIn.NumWorkgroups):
        return m.sizes[axis if built_in == BuiltIn.WorkgroupSize else 3 + axis]
    if built_in == BuiltIn.SubgroupSize:
        return m.wave_size
    if built_in == BuiltIn.NumSubgroups:
        return m.wave_count
    if built_in == BuiltIn.SubgroupId:
        return m.wave
    if built_in == BuiltIn.SubgroupLocalInvocationId:
        return lane
    if built_in in (BuiltIn.HelperInvocation, BuiltIn.SampleMask):
        return 1 if is_covered(m, invocation_of(m, lane)) == (built_in == BuiltIn.SampleMask) else 0
    if built_in == BuiltIn.InvocationId:
        return position if m.placement == isa.IN_GROUPS else invocation_of(m, lane) % m.instances
    columns = 2 * m.quads_per_row
    if built_in == BuiltIn.LaunchIdKHR:
        index = invocation_of(m, lane)
        return m.pixel_x + index % columns if axis == 0 else m.pixel_y + index // columns if axis == 1 else 0
    if built_in == BuiltIn.LaunchSizeKHR:
        return m.pixel_x + columns if axis == 0 else m.pixel_y + m.invocations // columns + 1 if axis == 1 else 1
    return invocation_of(m, lane)  # The index of a vertex.


def _fragment_coordinate(m: Machine, axis: i64, fragment: i64) -> f64:
    centre = 0.0 if m.has_integer_pixels else 0.5
    if axis == 0:
        return f64(m.pixel_x + quad_x(fragment, m.quads_per_row)) + centre
    if axis == 1:
        return f64(m.pixel_y + quad_y(fragment, m.quads_per_row)) + centre
    if not m.invents:
        return 0.5 if axis == 2 else 1.0
    return fraction(mixed(m.seed, u64(4 * fragment + axis))) + (0.0 if axis == 2 else 0.5)


def _lane_mask(m: Machine, built_in: i64, word: i64, lane: i64) -> u64:
    low = lane + 1 if built_in == BuiltIn.SubgroupGtMask else lane if built_in < BuiltIn.SubgroupGtMask else 0
    high = lane if built_in == BuiltIn.SubgroupLtMask else lane + 1
    if built_in in (BuiltIn.SubgroupGeMask, BuiltIn.SubgroupGtMask):
        high = m.wave_size
    return bits_between(low, high, word)


def bits_between(low: i64, high: i64, word: i64) -> u64:
    """One word of the ballot of the lanes from `low` up to, but without, `high`."""
    below_high = (u64(1) << min(max(high - 32 * word, 0), 32)) - 1
    return below_high & ~((u64(1) << min(max(low - 32 * word, 0), 32)) - 1)
