"""How long one request may spend on what has not been worked out yet."""

import math
import time


class Budget:
    def __init__(self, seconds: float = math.inf) -> None:
        self._seconds = seconds
        self._deadline: float | None = None
        self.put_off = 0
        """How many pieces of work did not fit."""

    def allows(self) -> bool:
        """The clock starts with the first piece of work, so that every request makes progress."""
        now = time.monotonic()
        self._deadline = self._deadline or now + self._seconds
        fits = now <= self._deadline
        self.put_off += not fits
        return fits
