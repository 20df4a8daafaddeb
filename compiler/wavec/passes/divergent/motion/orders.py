"""Ways to reorder a block. Each gives a valid order, and the caller measures whether it is a better one."""

from heapq import heappop, heappush
from typing import Final, final

from wavec.passes.divergent.motion.graph import Graph, Node, Schedule

_FARTHEST: Final = 256  # Instructions that a load moves up.
_LARGEST_ADDRESS: Final = 24  # Instructions that move up with it.


def depth_first(nodes: list[Node]) -> list[Node]:
    """Each result's operands just before it, the one with the longest history first."""
    height: dict[Node, int] = {}
    for node in nodes:
        height[node] = max([height[earlier] for earlier in node.before], default=0) + (1 if node.cycles else 0)
    order: list[Node] = []
    is_placed: dict[Node, bool] = {}
    pending = [node for node in reversed(nodes) if node.is_tied or not node.after]
    while pending:
        node = pending[-1]
        if node not in is_placed:
            is_placed[node] = False
            pending += sorted(node.before, key=height.__getitem__, reverse=True)[::-1]
        elif not is_placed[pending.pop()]:
            is_placed[node] = True
            order.append(node)
    return order


def tightened(graph: Graph, nodes: list[Node]) -> list[Node]:
    """First raise whatever frees as many registers as it takes, then lower whatever takes as many as it frees."""
    return _Sweep(graph, _Sweep(graph, nodes, True).run(), False).run()


@final
class _Sweep:
    """Places instructions from one end in their given order, but at once any that does not add to the pressure."""

    def __init__(self, graph: Graph, nodes: list[Node], downward: bool) -> None:
        self._graph = graph
        self._downward = downward
        self._nodes = nodes if downward else nodes[::-1]
        self._rank = {node: rank for rank, node in enumerate(self._nodes)}
        self._waiting = {node: len(node.before if downward else node.after) for node in nodes}  # -1 once placed.
        self._unread = {cell: len(readers) for cell, readers in graph.readers.items()}
        self._eager: list[tuple[int, int]] = []
        self._order: list[Node] = []

    def run(self) -> list[Node]:
        for node in self._nodes:
            self._offer(node)
        for node in self._nodes:
            while self._eager:
                self._place(self._nodes[heappop(self._eager)[1]])
            self._place(node)
        return self._order if self._downward else self._order[::-1]

    def _offer(self, node: Node) -> None:
        if self._waiting[node]:
            return
        cells, readers, growth = self._graph.cells, self._graph.readers, 0
        for cell in node.takes:
            growth += cells.weight(cell)
        for cell in node.frees:
            if self._unread[cell] == (1 if self._downward else len(readers[cell])):
                growth -= cells.weight(cell)
        growth = growth if self._downward else -growth
        if growth <= 0:
            heappush(self._eager, (growth, self._rank[node]))

    def _place(self, node: Node) -> None:
        if self._waiting[node] < 0:
            return
        self._waiting[node] = -1
        self._order.append(node)
        for cell in node.frees:
            self._unread[cell] -= 1
            readers = self._graph.readers[cell]
            if self._unread[cell] == (1 if self._downward else len(readers) - 1):
                for reader in readers:
                    self._offer(reader)
        for other in node.after if self._downward else node.before:
            self._waiting[other] -= 1
            self._offer(other)


def with_early_loads(graph: Graph, schedule: Schedule, vector_limit: int, scalar_limit: int) -> list[Node]:
    """Raise each load, with its address, until its wait is hidden or shared, or the registers would run out."""
    nodes, vectors, scalars = list(schedule.nodes), list(schedule.vectors), list(schedule.scalars)
    for start in range(len(nodes)):
        load = nodes[start]
        if not load.latency or load.is_tied:
            continue
        group = _Group(graph, load)
        passed: list[tuple[Node, int, int]] = []  # With the registers that would be in use after each.
        hidden = best = members = 0
        best_use = (0, 0)
        for index in range(start - 1, max(start - _FARTHEST, 0) - 1, -1):
            node = nodes[index]
            if node.latency >= load.latency and (node in group.needs or node.writes):
                break
            if node in group.needs:
                if node.is_tied or len(group.nodes) > _LARGEST_ADDRESS:
                    break
                group.add(node)
                continue
            use = (vectors[index] + group.vectors, scalars[index] + group.scalars)
            if use[0] > vector_limit or use[1] > scalar_limit:
                break
            passed.append((node, vectors[index + 1] + group.vectors, scalars[index + 1] + group.scalars))
            if node.cycles and not node.latency:
                best, members, best_use = len(passed), len(group.nodes), use
                hidden += node.cycles
                if hidden >= load.latency:
                    break
        if best:
            first, passed = start + 1 - best - members, passed[:best][::-1]
            nodes[first : start + 1] = group.nodes[:members][::-1] + [entry[0] for entry in passed]
            vectors[first + 1 : start + 2] = [best_use[0]] * members + [entry[1] for entry in passed]
            scalars[first + 1 : start + 2] = [best_use[1]] * members + [entry[2] for entry in passed]
    return nodes


@final
class _Group:
    """A load on its way up, what it has gathered, and how many more registers are in use wherever it has passed."""

    def __init__(self, graph: Graph, load: Node) -> None:
        self._graph = graph
        self.nodes: list[Node] = []
        self.needs: set[Node] = set()
        self.vectors = self.scalars = 0
        self._reads: dict[int, int] = {}
        self.add(load)

    def add(self, node: Node) -> None:
        self.nodes.append(node)
        self.needs.update(node.before)
        for cell in node.takes:
            self._count(cell, 1)
        for cell in node.frees:
            self._reads[cell] = self._reads.get(cell, 0) + 1
            if self._reads[cell] == len(self._graph.readers[cell]):
                self._count(cell, -1)

    def _count(self, cell: int, change: int) -> None:
        if self._graph.cells.is_vector[cell]:
            self.vectors += change
        else:
            self.scalars += change
