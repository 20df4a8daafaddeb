"""TODO: not written yet."""

from wavec.passes.context import PassContext


def lower_subgroups(context: PassContext) -> bool:
    return False
