"""For how long the allocator will hold each cell: from first to last mention in the order that a wave runs blocks."""

from bisect import bisect_right
from typing import final

from wavec.analysis.order import Order
from wavec.ir.core import Block, Inst
from wavec.passes.divergent.motion.cells import Cells
from wavec.spirv import op


@final
class Ranges:
    """Point `2 * p` is inside the block at place `p`, and `2 * p + 1` is its end."""

    def __init__(self, order: Order, cells: Cells) -> None:
        self._order = order
        self._cells = cells
        self.starts = [-1 if writer is None else 2 * order.place[writer.parent()] for writer in cells.writers]
        self.ends = list(self.starts)
        self.in_place: dict[int, int] = {}  # Cells that are computed straight into a phi's cell, with that cell.
        self._headers: list[int] = []  # The places of the loops around the present block.
        incoming: dict[Block | None, list[tuple[Inst, Inst]]] = {}
        for block in order.blocks:
            for phi in block.phis():
                for slot in range(0, len(phi.args), 2):
                    incoming.setdefault(phi.args[slot + 1].block, []).append((phi, phi.args[slot]))
        for place, block in enumerate(order.blocks):
            self._walk(place, block, incoming.get(block, []))
        for cell in cells.exported:
            self.ends[cell] = 2 * len(order.blocks)
        for place, block in enumerate(order.blocks):
            for phi, value in incoming.get(block, []):
                self._join(phi, value, 2 * place + 1)

    def _walk(self, place: int, block: Block, copies: list[tuple[Inst, Inst]]) -> None:
        headers, latches, cells = self._headers, self._order.latches, self._cells
        while headers and latches[headers[-1]] < place:
            headers.pop()
        if place in latches:
            headers.append(place)
        for inst in block.instructions():
            if inst.op != op.Phi:
                self._mention(cells.reads(inst), 2 * place + (1 if inst.next is None else 0))
        for _, value in copies:
            self._mention(cells.of(value), 2 * place + 1)

    def _mention(self, cells: list[int], point: int) -> None:
        headers = self._headers
        for cell in cells:
            depth = bisect_right(headers, self.starts[cell] // 2)  # Every trip of a later loop needs it.
            end = 2 * self._order.latches[headers[depth]] + 1 if depth < len(headers) else point
            self.ends[cell] = max(self.ends[cell], end)

    def _join(self, phi: Inst, value: Inst, point: int) -> None:
        """Each edge writes the phi's register. After the first, a value that dies there can be computed in place."""
        cells = self._cells
        sources, dests = cells.of(value), cells.of(phi)
        for index, dest in enumerate(dests):
            if not cells.readers[dest]:
                continue
            if self.starts[dest] < point and len(sources) == len(dests):
                source = sources[index]
                is_free = self.starts[source] == point - 1 or self.starts[source] >= self.ends[dest]
                is_dead = self.ends[dest] > point or self.ends[dest] <= self.starts[source]
                if self.ends[source] == point and is_free and is_dead and source != dest:
                    self.in_place[source] = dest
            self.starts[dest] = min(self.starts[dest], point)
            self.ends[dest] = max(self.ends[dest], point)

    def on_entry(self, is_vector: bool) -> list[int]:
        """For each place, how many cells of that class are held as the block begins."""
        changes = [0] * (len(self._order.blocks) + 2)
        for cell, start in enumerate(self.starts):
            if self._cells.is_vector[cell] == is_vector and self.ends[cell] > start and cell not in self.in_place:
                changes[start // 2 + 1] += 1
                changes[self.ends[cell] // 2 + 1] -= 1
        for place in range(1, len(changes)):
            changes[place] += changes[place - 1]
        return changes
