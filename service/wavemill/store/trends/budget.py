"""How much a request may do of the work that is otherwise left to the background."""

import math
import time

_SECONDS_FOR_EACH_JOB = 50e-6


class Budget:
    def __init__(self, seconds: float = math.inf) -> None:
        self._deadline = time.monotonic() + seconds
        self.put_off = 0
        """How many pieces of work did not fit."""

    def allows(self, jobs: int = 0) -> bool:
        """Whether there is time left to read that many jobs."""
        fits = time.monotonic() + jobs * _SECONDS_FOR_EACH_JOB < self._deadline
        self.put_off += not fits
        return fits
