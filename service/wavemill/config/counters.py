"""What this machine can count executed instructions with."""

import os
import shutil
from functools import cache
from typing import NamedTuple

from wavemill.model.errors import RequestError

_VARIABLE = "WAVEMILL_COUNTER"
_CHOICES = ("auto", "hardware", "valgrind", "none")
INSTRUCTIONS = (0, 1)
"""The type and the config of that event, for `perf_event_open`."""


class Counters(NamedTuple):
    event: tuple[int, int] | None
    valgrind: str | None
    """Its path."""


def wanted_counter() -> str:
    choice = os.environ.get(_VARIABLE, "").strip().lower() or "auto"
    if choice not in _CHOICES:
        raise RequestError(f"{_VARIABLE}: {choice[:80]!r} is none of {', '.join(_CHOICES)}")
    return choice


def counters_here() -> Counters:
    choice = wanted_counter()
    has_hardware = choice in ("auto", "hardware") and _counts(INSTRUCTIONS)
    valgrind = shutil.which("valgrind") if choice in ("auto", "valgrind") else None
    return Counters(INSTRUCTIONS if has_hardware else None, valgrind and os.path.abspath(valgrind))


@cache
def _counts(event: tuple[int, int]) -> bool:
    """Some virtual machines open the counter, and it then stays at zero."""
    from wavec.serve.counting import EventCounter  # Brings in ctypes.

    try:
        counter = EventCounter(event)
    except OSError:
        return False
    try:
        return bool(counter.read())
    finally:
        counter.close()
