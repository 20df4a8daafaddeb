"""Keeps constant indexes valid: one that passes made negative, on a path that may never run, would not be."""

from wavec.ir.operands import is_signed
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import UNKNOWN, bit_width, integer_value
from wavec.passes.context import PassContext
from wavec.spirv import op


def unsign_negative_indexes(context: PassContext) -> None:
    """The same bits in an unsigned type are allowed, and just as far out of range."""
    for constant in context.module.globals:
        if constant.op != op.Constant or not constant.literals[-1] >> 31 or integer_value(constant) == UNKNOWN:
            continue
        if is_signed(constant.result_type()):
            for user in constant.users():
                if is_access_chain(user):
                    pool = context.pool()
                    twin = pool.scalar(pool.unsigned_type(bit_width(constant.type)), integer_value(constant))
                    user.set_args([twin if arg is constant else arg for arg in user.args])
