"""More faults for the patched copies of wavec."""

from scripts.patched_wavec import PACKAGE, pack, slow_adce

__all__ = ["PACKAGE", "hungry_single_store", "pack", "slow_adce"]

_HUNGRY_SINGLE_STORE = """

_frugal_forward = _forward


def _forward(context, function):
    insts = [inst for block in function.blocks for inst in block.instructions()]
    later = {inst: dict.fromkeys(insts[place:]) for place, inst in enumerate(insts)}
    return _frugal_forward(context, function) and bool(later)
"""


def hungry_single_store():
    """A map for each instruction of all that follow it."""
    return "passes/memory/single_store.py", _HUNGRY_SINGLE_STORE
