"""Comparisons of a lane id that come out the same for a whole workgroup, because its size divides the bound.

With 64 invocations, `gl_GlobalInvocationID.x >= 1024` is one, and so is the test of `for (i = id; i < 256; i += 64)`.
So is a comparison with the same id on both sides, as in `for (i = id; i < end + id; i += step)`, if neither wraps.
"""

from __future__ import annotations

from math import gcd
from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.operands import composite_of, last_index, outer_index, pointer_of
from wavec.ir.pointers import is_access_chain, root_of
from wavec.ir.types import UNKNOWN, decorated_number, integer_value, is_op
from wavec.linter.rows import identity
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration

_MAX_DEPTH: Final = 5
# The slot of the operand that may hold the id, such that the comparison is `id < bound` or its opposite.
_ID_SLOT: Final = {
    **dict.fromkeys([op.ULessThan, op.SLessThan, op.UGreaterThanEqual, op.SGreaterThanEqual], 0),
    **dict.fromkeys([op.UGreaterThan, op.SGreaterThan, op.ULessThanEqual, op.SLessThanEqual], 1),
}


@final
class _Form:
    """A multiple of `granule` that depends only on `terms`, plus a number below `width` that depends on the lane."""

    def __init__(self, granule: int, width: int, terms: list[Inst]) -> None:
        self.granule = granule
        self.width = width
        self.terms = terms


def deciding_values(comparison: Inst, shape: list[int]) -> list[Inst] | None:
    """If it has a lane id that cannot affect its result, the values that can."""
    slot = _ID_SLOT.get(comparison.op)
    if slot is None or not is_op(comparison.type, op.TypeBool):
        return None
    lanes, bound = _form(comparison.args[slot], shape, 0), _form(comparison.args[1 - slot], shape, 0)
    if lanes.width == 1 or bound.width > 1:
        return None
    return lanes.terms + bound.terms if lanes.width <= gcd(lanes.granule, bound.granule) else None


def without_common_offset(comparison: Inst) -> list[Inst] | None:
    """If both sides are sums with some terms in common, the other terms."""
    if comparison.op not in _ID_SLOT or comparison.args[1].op not in (op.IAdd, op.Bitcast):
        return None
    counter = _start_and_step(comparison.args[0])
    left = _terms(comparison.args[0] if counter is None else counter[0], 0)
    right = _terms(comparison.args[1], 0)
    unmatched = [identity(term) for term in right]
    remaining: list[Inst] = []
    for term in left:
        if identity(term) in unmatched:
            slot = unmatched.index(identity(term))
            unmatched.pop(slot)
            right.pop(slot)
        else:
            remaining.append(term)
    if len(remaining) == len(left):
        return None
    return remaining + right + ([] if counter is None else [counter[1]])


def _terms(value: Inst, depth: int) -> list[Inst]:
    is_sum = value.op == op.IAdd or (value.op == op.Bitcast and is_op(value.args[0].type, op.TypeInt))
    return [term for arg in value.args for term in _terms(arg, depth + 1)] if is_sum and depth < _MAX_DEPTH else [value]


def _start_and_step(phi: Inst) -> tuple[Inst, Inst] | None:
    if phi.op == op.Phi and len(phi.args) == 4 and phi.parent().is_loop_header():
        for slot in (0, 2):
            following = phi.args[slot]
            if following.op == op.IAdd and phi in following.args:
                return phi.args[2 - slot], following.args[1 if following.args[0] is phi else 0]
    return None


def _form(value: Inst, shape: list[int], depth: int) -> _Form:
    number, args = integer_value(value), value.args
    if number != UNKNOWN:
        return _Form(number, 1, [])
    if depth == _MAX_DEPTH:
        return _Form(1, 1, [value])
    if value.op == op.Bitcast and is_op(args[0].type, op.TypeInt):
        return _form(args[0], shape, depth + 1)
    if value.op == op.IAdd:
        return _sum(_form(args[0], shape, depth + 1), _form(args[1], shape, depth + 1))
    if value.op == op.IMul:
        left, right = _form(args[0], shape, depth + 1), _form(args[1], shape, depth + 1)
        if left.width == 1 and right.width == 1:
            return _Form(left.granule * right.granule, 1, left.terms + right.terms)
    elif (counter := _start_and_step(value)) is not None:
        start, step = _form(counter[0], shape, depth + 1), _form(counter[1], shape, depth + 1)
        if step.width == 1 and start.width > 1:
            return _sum(start, step)
    return _lane_id(value, shape) or _Form(1, 1, [value])


def _sum(first: _Form, second: _Form) -> _Form:
    return _Form(gcd(first.granule, second.granule), first.width + second.width - 1, first.terms + second.terms)


def _lane_id(value: Inst, shape: list[int]) -> _Form | None:
    load, axis = (composite_of(value), outer_index(value)) if value.op == op.CompositeExtract else (value, UNKNOWN)
    if load.op != op.Load:
        return None
    pointer = pointer_of(load)
    if is_access_chain(pointer):
        axis = integer_value(last_index(pointer))
    built_in = decorated_number(root_of(pointer), Decoration.BuiltIn)
    if built_in == BuiltIn.LocalInvocationIndex:
        return _Form(0, shape[0] * shape[1] * shape[2], [])
    if (built_in == BuiltIn.LocalInvocationId or built_in == BuiltIn.GlobalInvocationId) and 0 <= axis < 3:
        return _Form(shape[axis] if built_in == BuiltIn.GlobalInvocationId else 0, shape[axis], [])
    return None
