"""More faults for the patched copies of wavec."""

from scripts.patched_wavec import PACKAGE, pack, slow_adce

__all__ = ["PACKAGE", "drag", "hungry_single_store", "pack", "slow_adce"]

_HUNGRY_SINGLE_STORE = """

_frugal_forward = _forward


def _forward(context, function):
    insts = [inst for block in function.blocks for inst in block.instructions()]
    later = {inst: dict.fromkeys(insts[place:]) for place, inst in enumerate(insts)}
    return _frugal_forward(context, function) and bool(later)
"""

_DRAG = """

_end = PhaseRecorder.end


def _dragging_end(self, instructions=None):
    now = time.thread_time()
    share = {share} if {phase!r} in (None, self._name) and not self._profile_memory else 0
    until = now + self._owed + (now - self._clock) * share
    while now < until:
        now = time.thread_time()
    self._owed = until - now  # What one spin overpays counts towards the next.
    _end(self, instructions)


PhaseRecorder._owed = 0
PhaseRecorder.end = _dragging_end
"""


def hungry_single_store():
    """A map for each instruction of all that follow it."""
    return "passes/memory/single_store.py", _HUNGRY_SINGLE_STORE


def drag(phase, percent):
    """Makes one phase, or all with None, that much slower. `phases.py` is interpreted in a compiled copy too."""
    return "driver/phases.py", _DRAG.format(phase=phase, share=percent / 100)
