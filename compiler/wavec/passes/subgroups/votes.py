"""Lowers votes."""

from wavec.analysis.subgroup_forms import form_of
from wavec.ir.core import Inst
from wavec.ir.operands import voted_value
from wavec.ir.types import is_op, scalar_of
from wavec.passes.subgroups import masks
from wavec.passes.subgroups.emitter import Emitter
from wavec.spirv import op


def of_one_value(code: Emitter, inst: Inst) -> Inst:
    """The result of a vote in which all lanes hold the same operand. A NaN is not equal even to itself."""
    value = voted_value(inst)
    if form_of(inst) != op.GroupNonUniformAllEqual:
        return value
    if not is_op(scalar_of(value.type), op.TypeFloat):
        return code.pool.boolean(True)
    return code.all_parts(code.compare(op.FOrdEqual, value, value))


def from_ballot(code: Emitter, inst: Inst) -> Inst:
    """Any and all, of a subgroup or a quad. Inactive lanes are zeros in a ballot, so `all` looks for a dissenter."""
    form, value = form_of(inst), voted_value(inst)
    is_any = form == op.GroupNonUniformAny or form == op.GroupNonUniformQuadAnyKHR
    in_quad = form == op.GroupNonUniformQuadAllKHR or form == op.GroupNonUniformQuadAnyKHR
    lanes = masks.ballot(code, value if is_any else code.negate(value))
    return masks.has_lanes(code, masks.in_cluster(code, lanes, code.uint(4) if in_quad else None), is_any)


def all_equal(code: Emitter, inst: Inst) -> Inst:
    value = voted_value(inst)
    scalar = scalar_of(value.type)
    equal = op.FOrdEqual if is_op(scalar, op.TypeFloat) else op.IEqual if is_op(scalar, op.TypeInt) else op.LogicalEqual
    first = code.group(op.GroupNonUniformBroadcastFirst, value.result_type(), [value])
    return code.group(op.GroupNonUniformAll, inst.result_type(), [code.all_parts(code.compare(equal, value, first))])
