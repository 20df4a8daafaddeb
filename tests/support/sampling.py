"""How much of its input a test takes."""

import os

FULL = bool(os.environ.get("WAVEMILL_FULL"))


def seeds(usual: int, full: int) -> int:
    """How many random programs to try."""
    return int(os.environ.get("WAVEMILL_SEEDS", full if FULL else usual))
