"""Finds the simplest single instruction that builds a vector, from where each of its lanes comes.

construct(extract(v, 2), extract(v, 0))    becomes    shuffle(v, v, 2, 0)
"""

from typing import Final

from wavec.analysis.float_rules import NO_INF, NO_NAN, NO_SIGNED_ZERO, ORDINARY
from wavec.ir.arithmetic import from_float
from wavec.ir.constants import IS_KNOWN, arithmetic_width, lane_bits
from wavec.ir.core import Inst
from wavec.ir.operands import (
    composite_of,
    element_count,
    element_type,
    first_vector,
    inserted_into,
    inserted_value,
    outer_index,
    second_vector,
)
from wavec.ir.structure import has_structure
from wavec.ir.types import lane_count, lane_of_parts
from wavec.passes.context import PassContext
from wavec.passes.fold.composites import UNDEFINED_LANE, has_countable_lanes
from wavec.spirv import op

# A lane is a scalar (with `_WHOLE`), a lane of some vector, or undefined.
_WHOLE: Final = -1
_UNDEFINED: Final = -2
_MAX_STEPS: Final = 16
_FINITE: Final = ORDINARY | NO_NAN | NO_INF | NO_SIGNED_ZERO

Lane = tuple[Inst, int]


def simplify_vector(context: PassContext, inst: Inst) -> Inst | None:
    """For a vector made by `OpCompositeConstruct`, `OpCompositeInsert` or `OpVectorShuffle`."""
    if not has_countable_lanes(inst):
        return None
    result_type = inst.result_type()
    lanes = [_trace(context, inst, lane) for lane in range(element_count(result_type))]
    vectors: list[Inst] = []
    scalars = constants = 0
    for source, lane in lanes:
        if lane >= 0 and source not in vectors:
            vectors.append(source)
        elif lane == _WHOLE:
            scalars += 1
            constants += IS_KNOWN[source.op]
    if not vectors and not scalars:
        return context.pool().undef(result_type)
    if not vectors and scalars == constants:
        return context.pool().composite(result_type, _constant_lanes(context, result_type, lanes))
    if len(vectors) == 1 and not scalars and vectors[0].type is result_type and _is_run(lanes, 0, vectors[0]):
        return vectors[0]
    parts = _as_parts(context, result_type, lanes)
    if parts is not None:
        return _become(inst, op.CompositeConstruct, parts, [])
    if scalars == constants and len(vectors) + (constants > 0) <= 2:
        return _become_shuffle(context, inst, lanes, vectors, constants > 0)
    return None


def simplify_dot(context: PassContext, dot: Inst) -> bool:
    """A dot product with a unit basis vector becomes an extract, if the other lanes may be taken to be finite."""
    for slot in range(2):
        basis, vector = dot.args[slot], dot.args[1 - slot]
        if basis.op != op.ConstantComposite or basis.result_type().op != op.TypeVector:
            continue
        width, lanes = arithmetic_width(basis.result_type()), lane_bits(basis)
        if not width or lanes is None or element_type(vector.result_type()) is not dot.type:
            continue
        nonzero = [lane for lane in range(len(lanes)) if lanes[lane] & ~(1 << (width - 1))]
        if len(nonzero) != 1 or lanes[nonzero[0]] != from_float(1.0, width):
            continue
        if context.float_rules().freedoms(dot) & _FINITE == _FINITE:
            dot.rewrite(op.CompositeExtract, [vector], nonzero)
            return True
    return False


def _trace(context: PassContext, value: Inst, lane: int) -> Lane:
    for _ in range(_MAX_STEPS):
        opcode = value.op
        if opcode == op.Undef:
            return value, _UNDEFINED
        if lane == _WHOLE:
            if opcode != op.CompositeExtract or composite_of(value).result_type().op != op.TypeVector:
                break
            value, lane = composite_of(value), outer_index(value)
        elif opcode == op.CompositeInsert and outer_index(value) == lane:
            value, lane = inserted_value(value), _WHOLE
        elif opcode == op.CompositeInsert:
            value = inserted_into(value)
        elif opcode == op.VectorShuffle and has_countable_lanes(value):
            lane, first = value.literals[lane], lane_count(first_vector(value).type)
            if lane == UNDEFINED_LANE:
                return value, _UNDEFINED
            value, lane = (first_vector(value), lane) if lane < first else (second_vector(value), lane - first)
        elif opcode == op.CompositeConstruct and has_countable_lanes(value):
            value, lane = lane_of_parts(value.args, lane)
            lane = lane if value.result_type().op == op.TypeVector else _WHOLE
        elif IS_KNOWN[opcode]:
            value, lane = context.pool().member(value, lane), _WHOLE
        else:
            break
    return value, lane


def _is_run(lanes: list[Lane], start: int, vector: Inst) -> bool:
    """Whether all of `vector` stands in order from `lanes[start]` on."""
    count = lane_count(vector.type)
    if start + count > len(lanes):
        return False
    for offset in range(count):
        source, lane = lanes[start + offset]
        if lane != _UNDEFINED and (source is not vector or lane != offset):
            return False
    return True


def _as_parts(context: PassContext, result_type: Inst, lanes: list[Lane]) -> list[Inst] | None:
    """The lanes as scalars and whole vectors, if they can be put so."""
    parts: list[Inst] = []
    position = 0
    while position < len(lanes):
        source, lane = lanes[position]
        if lane >= 0 and not (lane == 0 and _is_run(lanes, position, source)):
            return None
        parts.append(context.pool().undef(element_type(result_type)) if lane == _UNDEFINED else source)
        position += lane_count(source.type) if lane == 0 else 1
    return parts


def _constant_lanes(context: PassContext, result_type: Inst, lanes: list[Lane]) -> list[Inst]:
    return [source if lane == _WHOLE else context.pool().scalar(element_type(result_type), 0) for source, lane in lanes]


def _become_shuffle(
    context: PassContext, inst: Inst, lanes: list[Lane], vectors: list[Inst], has_constants: bool
) -> Inst | None:
    first, second = vectors[0], vectors[-1]
    if has_constants:
        second = context.pool().composite(inst.result_type(), _constant_lanes(context, inst.result_type(), lanes))
    base = lane_count(first.type)
    indexes: list[int] = []
    for position in range(len(lanes)):
        source, lane = lanes[position]
        if lane == _UNDEFINED:
            indexes.append(UNDEFINED_LANE)
        else:
            indexes.append(base + position if lane == _WHOLE else lane if source is first else base + lane)
    return _become(inst, op.VectorShuffle, [first, second], indexes)


def _become(inst: Inst, opcode: int, args: list[Inst], literals: list[int]) -> Inst | None:
    if has_structure(inst, opcode, inst.type, args, literals):
        return None
    inst.rewrite(opcode, args, literals)
    return inst
