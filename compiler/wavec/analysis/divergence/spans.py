"""A set of spans, from which those that leave a range can be taken in logarithmic time each."""

from bisect import bisect_left
from typing import Final, final

_TAKEN: Final = -1


@final
class Spans:
    """Span `i` runs from `starts[i]` to `ends[i]`."""

    def __init__(self, starts: list[int], ends: list[int]) -> None:
        self._order = sorted(range(len(starts)), key=starts.__getitem__)
        self._starts = [starts[span] for span in self._order]
        # A binary tree of the furthest end below each node. The leaves are its second half.
        furthest = [_TAKEN] * len(starts) + [ends[span] for span in self._order]
        for node in range(len(starts) - 1, 0, -1):
            furthest[node] = max(furthest[2 * node], furthest[2 * node + 1])
        self._furthest = furthest

    def take(self, first: int, stop: int, beyond: int) -> list[int]:
        """Remove and return the spans that start in `range(first, stop)` and end past `beyond`."""
        furthest, leaves = self._furthest, len(self._order)
        low, high = leaves + bisect_left(self._starts, first), leaves + bisect_left(self._starts, stop)
        nodes: list[int] = []
        while low < high:
            if low & 1:
                nodes.append(low)
            if high & 1:
                nodes.append(high - 1)
            low, high = (low + 1) >> 1, high >> 1
        taken: list[int] = []
        while nodes:
            node = nodes.pop()
            if furthest[node] <= beyond:
                continue
            if node < leaves:
                nodes.append(2 * node)
                nodes.append(2 * node + 1)
                continue
            taken.append(self._order[node - leaves])
            furthest[node] = _TAKEN
            while node > 1:
                node >>= 1
                furthest[node] = max(furthest[2 * node], furthest[2 * node + 1])
        return taken
