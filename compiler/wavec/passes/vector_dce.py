"""TODO: not written yet."""

from wavec.ir.core import Function
from wavec.passes.context import PassContext


def eliminate_dead_components(context: PassContext, function: Function) -> bool:
    return False
