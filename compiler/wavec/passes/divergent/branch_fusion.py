"""TODO: not written yet."""

from wavec.passes.context import PassContext


def fuse_branches(context: PassContext) -> bool:
    return False
