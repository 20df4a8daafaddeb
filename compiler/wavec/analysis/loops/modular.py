"""When a counter that wraps around first makes a comparison fail."""

from typing import Final

from wavec.analysis.loops.comparisons import EQUAL, GREATER, LESS, SIGNED, Comparison

NEVER: Final = 1 << 80
"""Later than any trip."""


def first_failure(comparison: Comparison, start: int, step: int, limit: int) -> int:
    """The first trip in which the comparison of `start + step * trip` with the bits of `limit` is false."""
    modulus = 1 << comparison.width
    first, count = _holding_run(comparison, limit)
    offset = (start - first) % modulus
    if offset >= count:
        return 0
    return NEVER if count == modulus else _first_multiple(step % modulus, modulus, count - offset, modulus - 1 - offset)


def latest_failure(comparison: Comparison, step: int, limit: int) -> int:
    """The same for the worst start, or `NEVER` if the counter could jump over all values that fail."""
    count = _holding_run(comparison, limit)[1]
    return -(-count // abs(step)) if 0 < abs(step) <= (1 << comparison.width) - count else NEVER


def loosest_limit(comparison: Comparison) -> int:
    """The end of the type's range towards which an ordering lets its left side go."""
    lowest = _lowest(comparison)
    return (lowest - 1 if comparison.relation & LESS else lowest) % (1 << comparison.width)


def _lowest(comparison: Comparison) -> int:
    return 1 << (comparison.width - 1) if comparison.kind == SIGNED else 0


def _holding_run(comparison: Comparison, limit: int) -> tuple[int, int]:
    """The values for which the comparison holds are one run around the circle: its first, and how many."""
    modulus, relation = 1 << comparison.width, comparison.relation
    below = (limit - _lowest(comparison)) % modulus
    count = (below if relation & LESS else 0) + (modulus - 1 - below if relation & GREATER else 0)
    if relation & EQUAL:
        return limit - below if relation & LESS else limit, count + 1
    return limit + 1 if relation & GREATER else limit - below, count


def _first_multiple(step: int, modulus: int, low: int, high: int) -> int:
    """The least t for which `step * t % modulus` is from `low` to `high`, both positive. Recurs as Euclid does."""
    if step == 0:
        return NEVER
    trips = -(-low // step)
    if trips * step <= high:
        return trips
    laps = _first_multiple(modulus % step, step, -high % step, -low % step)
    return NEVER if laps == NEVER else -(-(low + modulus * laps) // step)
