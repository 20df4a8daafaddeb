"""Lowers the operations that move values between lanes, down to broadcasts of 32-bit scalars if need be."""

from wavec.analysis.subgroup_forms import cluster_of, form_of, operands_of
from wavec.ir.core import Inst
from wavec.ir.operands import group_index, group_value, voted_value
from wavec.ir.types import lane_count
from wavec.passes.subgroups import masks
from wavec.passes.subgroups.emitter import Emitter
from wavec.passes.subgroups.features import CORE_VERSION
from wavec.spirv import op
from wavec.spirv.opcode_traits import IS_CONSTANT


def shuffle(code: Emitter, value: Inst, lane: Inst) -> Inst:
    if code.module.version < CORE_VERSION:
        return _pick_a_broadcast(code, op.GroupNonUniformBroadcast, value, lane, code.wave_size)
    return code.group(op.GroupNonUniformShuffle, value.result_type(), [value, lane])


def read_lane(code: Emitter, value: Inst, lane: Inst) -> Inst:
    """A shuffle in which all lanes name the same lane. SPIR-V 1.3 and 1.4 broadcast only from a constant one."""
    if CORE_VERSION <= code.module.version < 0x10500:
        return shuffle(code, value, lane)
    return code.group(op.GroupNonUniformBroadcast, value.result_type(), [value, lane])


def read_first(code: Emitter, inst: Inst) -> Inst:
    return read_lane(code, voted_value(inst), masks.extreme_lane(code, masks.active_lanes(code), False))


def to_broadcasts(code: Emitter, inst: Inst) -> Inst:
    """For a shuffle or a quad broadcast."""
    value, lane = group_value(inst), group_index(inst)
    if inst.op == op.GroupNonUniformQuadBroadcast:
        count = 4 if code.context.machine.wave_size >= 4 else code.wave_size
        return _pick_a_broadcast(code, inst.op, value, code.as_uint(lane), count)
    if IS_CONSTANT[lane.op]:
        return code.group(op.GroupNonUniformBroadcast, value.result_type(), [value, lane])
    return _pick_a_broadcast(code, op.GroupNonUniformBroadcast, value, code.as_uint(lane), code.wave_size)


def _pick_a_broadcast(code: Emitter, form: int, value: Inst, lane: Inst, count: int) -> Inst:
    """What an inactive lane broadcasts is undefined, but only a lane that asked for it gets it."""
    result = code.group(form, value.result_type(), [value, code.uint(0)])
    for index in range(1, count):
        read = code.group(form, value.result_type(), [value, code.uint(index)])
        result = code.select(code.compare(op.IEqual, lane, code.uint(index)), read, result)
    return result


def to_shuffle(code: Emitter, inst: Inst) -> Inst:
    """For a relative shuffle, a rotation or a quad operation."""
    opcode, lane, operand = inst.op, code.lane(), code.as_uint(group_index(inst))
    if opcode == op.GroupNonUniformShuffleXor:
        source = code.binary(op.BitwiseXor, lane, operand)
    elif opcode == op.GroupNonUniformShuffleUp:
        source = code.binary(op.ISub, lane, operand)
    elif opcode == op.GroupNonUniformShuffleDown:
        source = code.binary(op.IAdd, lane, operand)
    elif opcode == op.GroupNonUniformQuadSwap:
        source = code.binary(op.BitwiseXor, lane, code.with_number(op.IAdd, operand, 1))
    elif opcode == op.GroupNonUniformQuadBroadcast:
        source = code.binary(op.BitwiseOr, code.with_number(op.BitwiseAnd, lane, ~3), operand)
    else:
        source = _rotated(code, code.binary(op.IAdd, lane, operand), cluster_of(inst))
    return shuffle(code, group_value(inst), source)


def _rotated(code: Emitter, moved: Inst, cluster: Inst | None) -> Inst:
    if cluster is None:
        return code.with_number(op.BitwiseAnd, moved, code.wave_size - 1)
    last_place = code.with_number(op.ISub, code.as_uint(cluster), 1)
    first = code.binary(op.BitwiseAnd, code.lane(), code.with_number(op.BitwiseXor, last_place, -1))
    return code.binary(op.BitwiseOr, first, code.binary(op.BitwiseAnd, moved, last_place))


def boolean_as_integer(code: Emitter, inst: Inst) -> Inst:
    value = operands_of(inst)[0]
    words = code.shaped_like(value, code.uint_type())
    zero = code.splat(words, 0)
    return code.compare(op.INotEqual, code.again(inst, code.select(value, code.splat(words, 1), zero), words), zero)


def by_component(code: Emitter, inst: Inst) -> Inst:
    """For a move, a reduction or an all-equal vote."""
    parts = code.parts(operands_of(inst)[0])
    if form_of(inst) != op.GroupNonUniformAllEqual:
        return code.join(inst.result_type(), [code.again(inst, part, part.result_type()) for part in parts])
    result = code.again(inst, parts[0], inst.result_type())
    for part in parts[1:]:
        result = code.binary(op.LogicalAnd, result, code.again(inst, part, inst.result_type()))
    return result


def by_halves(code: Emitter, inst: Inst) -> Inst:
    if lane_count(inst.type) > 1:
        return by_component(code, inst)
    word = code.uint_type()
    pair = code.pool.vector_type(word, 2)
    halves = code.parts(code.emit(op.Bitcast, pair, [operands_of(inst)[0]]))
    moved = code.join(pair, [code.again(inst, half, word) for half in halves])
    return code.emit(op.Bitcast, inst.result_type(), [moved])
