"""Which shaders Valgrind has time for."""

import json
from collections.abc import Mapping, Sequence

from wavemill.model.digests import digest_of
from wavemill.model.figures import JobKey

_FIXED_SECONDS = 1.0
"""To start a program, or to write out a child's counts."""
_SLOWDOWN = 35
_LARGEST_SHARE = 0.2
"""No one shader gets more of the budget, if others would then go without."""
_AFFORDABLE_SECONDS = 10


def seconds_to_count(seconds: float, *, is_program: bool) -> float:
    """Of a compile that takes `seconds`. One in a child is done twice, since the first warms it up."""
    return _FIXED_SECONDS + seconds * _SLOWDOWN * (1 if is_program else 2)


def within_budget(shaders: Sequence[JobKey], costs: Mapping[int, float], seconds: float) -> list[int]:
    """They are taken in the order of their names' hashes, so the next gate finds nearly the same ones counted."""
    chosen, left = [], seconds
    for shader in sorted(costs, key=lambda shader: digest_of(json.dumps(shaders[shader]).encode())):
        if costs[shader] <= min(left, max(_AFFORDABLE_SECONDS, seconds * _LARGEST_SHARE, seconds / len(costs))):
            chosen.append(shader)
            left -= costs[shader]
    return sorted(chosen)
