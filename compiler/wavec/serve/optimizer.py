"""The optimiser alone, for a process that compiles one shader and ends.

`wavec.optimize` gives the same bytes, but first loads the back end and the lint, which takes as long again.
"""

from collections.abc import Sequence

from wavec.driver.job import Job
from wavec.errors import NewerModuleError
from wavec.targets.environment import parse_environment


def optimize(spirv: bytes, env: str, passes: Sequence[str]) -> tuple[bytes, str | None]:
    """The output, and why it is not optimised if it is the input."""
    try:
        return Job(parse_environment(env), passes).run(spirv).spirv, None
    except NewerModuleError as newer:
        return spirv, newer.reason
