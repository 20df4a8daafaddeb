"""Lowers reductions and scans to ballots and shuffles.

The active lanes of a cluster form a list, in which each finds its predecessor from a ballot. A step combines a lane's
sum with its predecessor's and then skips to the predecessor's predecessor, so a list of n lanes takes log2(n) steps.
A lane at the head of the list reads itself, so no inactive lane is ever read.
"""

from typing import Final

from wavec.analysis.float_rules import REASSOCIATE
from wavec.analysis.subgroup_forms import cluster_of
from wavec.ir.core import Inst
from wavec.ir.operands import group_operation, group_value
from wavec.ir.types import UNKNOWN, bit_width, integer_value
from wavec.passes.subgroups import masks
from wavec.passes.subgroups.emitter import Emitter
from wavec.passes.subgroups.moves import read_lane, shuffle
from wavec.spirv import op
from wavec.spirv.enums import Decoration, Glsl, GroupOperation

_OPERATORS: Final = {
    op.GroupNonUniformIAdd: op.IAdd,
    op.GroupNonUniformFAdd: op.FAdd,
    op.GroupNonUniformIMul: op.IMul,
    op.GroupNonUniformFMul: op.FMul,
    op.GroupNonUniformBitwiseAnd: op.BitwiseAnd,
    op.GroupNonUniformBitwiseOr: op.BitwiseOr,
    op.GroupNonUniformBitwiseXor: op.BitwiseXor,
    op.GroupNonUniformLogicalAnd: op.LogicalAnd,
    op.GroupNonUniformLogicalOr: op.LogicalOr,
    op.GroupNonUniformLogicalXor: op.LogicalNotEqual,
}
_EXTREMES: Final = {
    op.GroupNonUniformSMin: Glsl.SMin,
    op.GroupNonUniformUMin: Glsl.UMin,
    op.GroupNonUniformFMin: Glsl.NMin,  # The group operations pass over a NaN, as NMin does and FMin does not.
    op.GroupNonUniformSMax: Glsl.SMax,
    op.GroupNonUniformUMax: Glsl.UMax,
    op.GroupNonUniformFMax: Glsl.NMax,
}
_FRACTION_BITS: Final = {16: 10, 32: 23, 64: 52}
_SHORT_LIST: Final = 8  # Up to here, going lane by lane takes hardly more shuffles than skipping does.


def identity(code: Emitter, inst: Inst) -> Inst:
    """What an exclusive scan gives its first lane."""
    opcode, width = inst.op, max(bit_width(inst.type), 1)
    sign = 1 << (width - 1)
    infinity = sign - (1 << _FRACTION_BITS.get(width, 0))
    bits = 0
    if opcode in (op.GroupNonUniformIMul, op.GroupNonUniformLogicalAnd):
        bits = 1
    elif opcode in (op.GroupNonUniformUMin, op.GroupNonUniformBitwiseAnd):
        bits = 2 * sign - 1
    elif opcode == op.GroupNonUniformSMin:
        bits = sign - 1
    elif opcode == op.GroupNonUniformSMax:
        bits = sign
    elif opcode == op.GroupNonUniformFMul:
        bits = infinity >> 1 & infinity
    elif opcode == op.GroupNonUniformFMin:
        bits = infinity
    elif opcode == op.GroupNonUniformFMax:
        bits = sign | infinity
    return code.splat(inst.result_type(), bits)


def from_shuffles(code: Emitter, inst: Inst) -> Inst:
    operation, cluster = group_operation(inst), cluster_of(inst)
    size = UNKNOWN if cluster is None else integer_value(cluster)
    length = code.wave_size if size == UNKNOWN else min(size, code.wave_size)
    is_exclusive = operation == GroupOperation.ExclusiveScan
    if length <= 1:
        return identity(code, inst) if is_exclusive else group_value(inst)
    members = masks.in_cluster(code, masks.active_lanes(code), cluster)
    previous = masks.extreme_lane(code, masks.scanned(code, members, GroupOperation.ExclusiveScan), True)
    has_previous = code.compare(op.INotEqual, previous, code.uint(-1))
    source = code.select(has_previous, previous, code.lane())
    value = total = group_value(inst)
    if _keeps_order(code, inst, length):
        for _ in range(length - 1):
            total = code.select(has_previous, _combine(code, inst, shuffle(code, total, source), value), value)
    else:
        has_partner, partner = has_previous, source
        for step in range((length - 1).bit_length()):
            if step:
                previous = shuffle(code, previous, partner)
                has_partner = code.compare(op.INotEqual, previous, code.uint(-1))
                partner = code.select(has_partner, previous, code.lane())
            total = code.select(has_partner, _combine(code, inst, shuffle(code, total, partner), total), total)
    if operation == GroupOperation.InclusiveScan:
        return total
    if is_exclusive:
        return code.select(has_previous, shuffle(code, total, source), identity(code, inst))
    last = masks.extreme_lane(code, members, True)
    return read_lane(code, total, last) if cluster is None else shuffle(code, total, last)


def _keeps_order(code: Emitter, inst: Inst, length: int) -> bool:
    """Whether to round as a sum from the first lane to the last does."""
    if inst.op != op.GroupNonUniformFAdd and inst.op != op.GroupNonUniformFMul:
        return False
    return length <= _SHORT_LIST or not code.context.float_rules().freedoms(inst) & REASSOCIATE


def _combine(code: Emitter, inst: Inst, earlier: Inst, later: Inst) -> Inst:
    if inst.op in _EXTREMES:
        return code.glsl(_EXTREMES[inst.op], [earlier, later])
    result = code.emit(_OPERATORS[inst.op], inst.result_type(), [earlier, later])
    if (result.op == op.FAdd or result.op == op.FMul) and inst.has_decoration(Decoration.NoContraction):
        code.module.annotate(op.Decorate, [result], [Decoration.NoContraction])
    return result


def from_ballots(code: Emitter, inst: Inst) -> Inst:
    """For booleans."""
    return code.join(inst.result_type(), [_of_flag(code, inst, flag) for flag in code.parts(group_value(inst))])


def _of_flag(code: Emitter, inst: Inst, flag: Inst) -> Inst:
    is_and, is_xor = inst.op == op.GroupNonUniformLogicalAnd, inst.op == op.GroupNonUniformLogicalXor
    if group_operation(inst) == GroupOperation.Reduce and not is_xor:
        return code.group(op.GroupNonUniformAll if is_and else op.GroupNonUniformAny, flag.result_type(), [flag])
    lanes = masks.ballot(code, code.negate(flag) if is_and else flag)
    lanes = masks.in_cluster(code, masks.scanned(code, lanes, group_operation(inst)), cluster_of(inst))
    if not is_xor:
        return masks.has_lanes(code, lanes, not is_and)
    return code.compare(op.INotEqual, code.with_number(op.BitwiseAnd, masks.count(code, lanes), 1), code.uint(0))
