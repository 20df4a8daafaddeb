"""The passes by name."""

from collections.abc import Sequence

from wavec.errors import UsageError
from wavec.passes.context import PassContext

PASS_NAMES: tuple[str, ...] = ()


class Step:
    name = ""

    def is_due(self, context: PassContext) -> bool:
        return True

    def run(self, context: PassContext) -> bool:
        return False


def check_passes(passes: Sequence[str] | None) -> None:
    for name in passes or ():
        raise UsageError(f"unknown pass {name!r}")


def plan(passes: Sequence[str] | None) -> list[Step]:
    check_passes(passes)
    return []
