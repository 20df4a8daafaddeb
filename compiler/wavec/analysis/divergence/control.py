"""Where the lanes that a divergent branch parts can meet again.

A wave runs the blocks in structured order, so lanes that take a forward edge wait at its end until the wave gets there.
Call an edge *parked* if other lanes can run meanwhile. That is so for

- each edge of a divergent branch but the nearest, and
- each edge that starts under a parked edge and ends past it, such as a break after a divergent continue.

A block is a divergent join if a parked edge and a later edge both lead to it. A loop is divergent if one of its exits
is parked, and that exit then spans the whole loop. Lanes that return or are killed meet no others in this function.
"""

from typing import Final, final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import Construct, constructs_of
from wavec.analysis.divergence.spans import Spans
from wavec.ir.core import Block, Function
from wavec.spirv import op

NOWHERE: Final = -1


@final
class Split:
    """What newly follows from one divergent branch."""

    def __init__(self) -> None:
        self.joins: list[Block] = []
        self.loops: list[Construct] = []
        self.ranges: list[tuple[int, int]] = []  # Positions that may run while other lanes wait.
        self.parts_returns = False


@final
class Flow:
    """The forward edges of a function, between positions in its structured order."""

    def __init__(self, function: Function) -> None:
        self.constructs = constructs_of(function)
        self.order = self.constructs.order
        self.reachable = cfg_of(function).reachable
        self.position = [NOWHERE] * len(function.blocks)
        for position, block in enumerate(self.order):
            self.position[block.index] = position
        self._exit = len(self.order)
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._first_edge: list[int] = []
        self._last_arrival = [NOWHERE] * (self._exit + 1)
        self._repeats = [False] * self._exit
        for position, block in enumerate(self.order):
            self._first_edge.append(len(self._starts))
            if self.reachable[block.index]:
                self._add_edges(position, block)
        self._first_edge.append(len(self._starts))
        self._unparked = Spans(self._starts, self._ends)
        self._is_divergent_join = [False] * self._exit
        self._divergent_loops: set[Construct] = set()
        self._together_until: list[int] | None = None

    def _add_edges(self, position: int, block: Block) -> None:
        opcode = block.terminator().op
        ends = [self.position[target.index] for target in block.successors]
        for end in [self._exit] if opcode == op.Return or opcode == op.ReturnValue else sorted(ends):
            if end <= position:
                self._repeats[end] = True
            else:
                self._starts.append(position)
                self._ends.append(end)
                self._last_arrival[end] = position

    def bounds(self, loop: Construct) -> tuple[int, int]:
        """The position of the loop's header, and the first one after the loop."""
        return self.position[loop.header.index], self.position[loop.merge.index]

    def split(self, block: Block) -> Split:
        """Note that the branch of `block` is divergent."""
        found = Split()
        position = self.position[block.index]
        stop = self._first_edge[position + 1]
        parked = list(range(stop - len(block.successors) + 1, stop))  # A back edge counts as the nearest.
        while parked:
            edge = parked.pop()
            start, end = self._starts[edge], self._ends[edge]
            if end == self._exit:
                found.parts_returns = True
                continue
            first = start + 1
            loop = self.constructs.loop_of(self.order[start])
            while loop is not None and self.position[loop.merge.index] <= end:
                header = self.position[loop.header.index]
                if self._repeats[header]:
                    first = header
                    if loop not in self._divergent_loops:
                        self._divergent_loops.add(loop)
                        found.loops.append(loop)
                loop = loop.outer_loop
            if self._last_arrival[end] >= first and not self._is_divergent_join[end]:
                self._is_divergent_join[end] = True
                found.joins.append(self.order[end])
            found.ranges.append((first, end))
            parked += self._unparked.take(first, end, end)
        return found

    def leaves_divergent_loop(self, source: Block, target: Block) -> bool:
        """Whether a divergent loop holds `source` but not the later `target`. Ask only after the last `split`."""
        until = self._together_until
        if until is None:
            until = self._together_until = [self._exit] * len(self.position)
            for block in self.order:
                loop = self.constructs.loop_of(block)
                if loop is None:
                    continue
                if loop in self._divergent_loops:
                    until[block.index] = self.position[loop.merge.index]
                elif block is not loop.header:
                    until[block.index] = until[loop.header.index]
                elif (outer := loop.outer_loop) is not None:
                    until[block.index] = until[outer.header.index]
        return self.position[target.index] >= until[source.index]
