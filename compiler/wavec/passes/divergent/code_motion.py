"""TODO: not written yet."""

from wavec.passes.context import PassContext


def move_code(context: PassContext) -> bool:
    return False
