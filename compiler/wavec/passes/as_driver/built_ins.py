"""Replaces the built-in inputs that the pipeline fixes by their values."""

from wavec.analysis.divergence.inputs import InputStrides
from wavec.analysis.divergence.scopes import SUBGROUP
from wavec.ir.core import Inst
from wavec.ir.edit import replace
from wavec.ir.operands import decoration_value, element_type, first_index
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import UNKNOWN, integer_value
from wavec.passes.context import PassContext
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration


def fix_built_ins(context: PassContext) -> bool:
    module, wave_size = context.module, context.machine.wave_size
    shape = InputStrides(module, wave_size, SUBGROUP).workgroup_shape()
    known = {BuiltIn.SubgroupSize: [wave_size]}
    if shape is not None:
        lanes = shape[0] * shape[1] * shape[2]
        known[BuiltIn.LocalInvocationId] = [0 if size == 1 else UNKNOWN for size in shape]
        known[BuiltIn.LocalInvocationIndex] = [0 if lanes == 1 else UNKNOWN]
    changed = False
    for variable in list(module.globals):
        mark = variable.decoration(Decoration.BuiltIn) if variable.op == op.Variable else None
        if mark is None or decoration_value(mark) not in known:
            continue
        values = known[decoration_value(mark)]
        for user in variable.users():
            if not is_access_chain(user):
                changed |= _fix_load(context, user, values)
            elif len(user.args) == 2 and 0 <= (axis := integer_value(first_index(user))) < len(values):
                for load in user.users():
                    changed |= _fix_load(context, load, [values[axis]])
    return changed


def _fix_load(context: PassContext, load: Inst, values: list[int]) -> bool:
    if load.op != op.Load or all(value == UNKNOWN for value in values):
        return False
    pool, module, result = context.pool(), context.module, load.result_type()
    if len(values) == 1:
        replace(load, pool.scalar(result, values[0]))
        return True
    scalar, whole = element_type(result), module.new_before(load, op.Load, result, [load.args[0]])
    parts = [
        module.new_before(load, op.CompositeExtract, scalar, [whole], [axis])
        if values[axis] == UNKNOWN
        else pool.scalar(scalar, values[axis])
        for axis in range(len(values))
    ]
    load.rewrite(op.CompositeConstruct, parts)
    return True
