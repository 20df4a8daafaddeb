"""TODO: not written yet."""

from wavec.passes.context import PassContext


def fold_subgroups(context: PassContext) -> bool:
    return False
