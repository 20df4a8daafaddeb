"""TODO: not written yet."""

from wavec.passes.context import PassContext


def propagate_array_copies(context: PassContext) -> bool:
    return False
