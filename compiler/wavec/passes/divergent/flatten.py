"""TODO: not written yet."""

from wavec.passes.context import PassContext


def flatten_branches(context: PassContext) -> bool:
    return False
