"""Image instructions. A texel outside a given image reads as undefined, and a write outside any image does nothing."""

from wavec.simulator.engine import isa
from wavec.simulator.engine.built_ins import quad_x, quad_y
from wavec.simulator.engine.faults import fault, invocation_of
from wavec.simulator.engine.machine import MAX_LANES, Machine
from wavec.simulator.engine.native import i64, u64
from wavec.simulator.engine.pages import entry_of, region_of
from wavec.simulator.engine.rows import cell, field, lanes_to_run, own_poison, poison_of, put
from wavec.simulator.engine.sampling import has_operand, integer_operand, level_count, sample
from wavec.simulator.engine.texels import (
    CHANNELS,
    IMAGE_ENTRY,
    LEVEL,
    OPERANDS,
    SAMPLER_ENTRY,
    SPOT,
    described,
    extent_of,
    is_invented,
    read_texel,
    source_of_image,
    texel_number,
)
from wavec.spirv import op


def _begin_request(m: Machine) -> u64:
    """Gives the head of all the operands."""
    m.integers[OPERANDS], m.gathered[0] = field(m, isa.X), 0
    head = u64(isa.VARIES if described(m, isa.AXES) == 0 else 0)
    for which in range(isa.HANDLE, isa.IMAGE_WORDS):
        head |= m.heads[max(described(m, which), 0)]
    return head


def _bind(m: Machine, lane: i64, cause: i64, head: u64) -> bool:
    handle = described(m, isa.HANDLE)
    sampler = described(m, isa.SAMPLER) if has_operand(m, isa.SAMPLER) else handle
    m.address = cell(m, handle, lane) >> isa.ELEMENT_SHIFT << isa.ELEMENT_SHIFT
    m.region = region_of(m, m.address)
    image = m.integers[IMAGE_ENTRY] = entry_of(m, m.address)
    m.integers[SAMPLER_ENTRY] = entry_of(m, cell(m, sampler, lane))
    m.spoiled = max(poison_of(m, handle, lane), poison_of(m, sampler, lane))
    if m.spoiled or image < 0 or m.integers[SAMPLER_ENTRY] < 0 or level_count(m) == 0:
        fault(m, cause, lane, head | isa.SITUATION, m.spoiled)
        m.spoiled = own_poison(m)
    return m.spoiled == 0


def _find_level(m: Machine, lane: i64) -> None:
    level = integer_operand(m, isa.LOD, lane)
    m.integers[LEVEL] = min(max(level, 0), level_count(m) - 1)
    if m.integers[LEVEL] != level and not is_invented(m):
        m.spoiled = own_poison(m)


def _find_spot(m: Machine, lane: i64) -> None:
    """An image of no axes is read at the fragment."""
    axes = described(m, isa.AXES)
    for axis in range(3):
        m.integers[SPOT + axis] = 0
    for axis in range(axes):
        m.integers[SPOT + axis] = integer_operand(m, isa.COORDINATE + axis, lane)
        m.integers[SPOT + axis] += integer_operand(m, isa.SHIFT + axis, lane)
    if axes == 0:
        m.integers[SPOT] = m.pixel_x + quad_x(invocation_of(m, lane), m.quads_per_row)
        m.integers[SPOT + 1] = m.pixel_y + quad_y(invocation_of(m, lane), m.quads_per_row)
    m.integers[SPOT + 2] += integer_operand(m, isa.SAMPLE, lane)
    has_layer = described(m, isa.IS_ARRAYED) or described(m, isa.IS_CUBE)
    m.integers[SPOT + 3] = integer_operand(m, isa.COORDINATE + axes, lane) if has_layer else 0
    _find_level(m, lane)


def _query(m: Machine, opcode: i64, lane: i64) -> None:
    _find_level(m, lane)
    axes = described(m, isa.AXES)
    for axis in range(axes):
        m.integers[CHANNELS + axis] = extent_of(m, axis, m.integers[LEVEL])
    m.integers[CHANNELS + axes] = extent_of(m, 3, 0) // (6 if described(m, isa.IS_CUBE) else 1)
    if opcode in (op.ImageQueryLevels, op.ImageQuerySamples):
        m.integers[CHANNELS] = level_count(m) if opcode == op.ImageQueryLevels else extent_of(m, 2, 0)


def image(m: Machine) -> None:
    head, opcode = _begin_request(m), field(m, isa.Y)
    results = 2 * isa.MAX_MATRIX  # Past the lines that `gathered` lists.
    for index in range(lanes_to_run(m, head)):
        lane = m.active[index]
        if _bind(m, lane, isa.READ_OF_UNBOUND, head):
            if opcode in (op.ImageFetch, op.ImageRead):
                _find_spot(m, lane)
                if not read_texel(m):
                    m.spoiled = own_poison(m)
            elif op.ImageQuerySizeLod <= opcode <= op.ImageQuerySamples and opcode != op.ImageQueryLod:
                _query(m, opcode, lane)
            else:
                sample(m, opcode, lane)
        m.spoil[lane] = m.spoiled
        for channel in range(4):
            m.gathered[results + channel * MAX_LANES + lane] = u64(m.integers[CHANNELS + channel])
    m.work += 60 * lanes_to_run(m, head)
    head = head & isa.VARIES | isa.SITUATION | u64(1) << isa.SOURCE_SHIFT + source_of_image(m)
    for channel in range(4):
        for index in range(lanes_to_run(m, head)):
            m.result[m.active[index]] = m.gathered[results + channel * MAX_LANES + m.active[index]]
        put(m, field(m, isa.DEST) + channel, isa.ANY, head)


def texel_address(m: Machine) -> None:
    head, only_reads = _begin_request(m), field(m, isa.Y) != 0
    for index in range(lanes_to_run(m, head)):
        lane = m.active[index]
        m.result[lane], m.spoil[lane] = isa.BOUND | isa.NO_REGION << isa.REGION_SHIFT, 0
        if _bind(m, lane, isa.READ_OF_UNBOUND if only_reads else isa.WRITE_TO_UNBOUND, head):
            _find_spot(m, lane)
            number = texel_number(m, only_reads and is_invented(m))
            if number >= 0:
                m.result[lane] = m.address + u64(number * isa.TEXEL_BYTES & isa.OFFSET)
            m.spoil[lane] = m.spoiled
    m.work += 40 * lanes_to_run(m, head)
    put(m, field(m, isa.DEST), field(m, isa.MODE), head | isa.SITUATION)
