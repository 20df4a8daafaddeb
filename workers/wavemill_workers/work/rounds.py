"""What the timing of compilers and that of drivers share."""

import math

_MIN_ROUND_SECONDS = 0.3
_MAX_REPEATS = 9


class LeaseLostError(Exception):
    pass


def repeats_for(seconds: float) -> int:
    """A short round repeats its shaders, since its processes cost about this much to start."""
    return min(_MAX_REPEATS, math.ceil(_MIN_ROUND_SECONDS / max(seconds, 1e-6)))
