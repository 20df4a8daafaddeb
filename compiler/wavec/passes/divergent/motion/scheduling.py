"""Orders each block: first to lower the function's peak of vector registers, then, within it, to wait less."""

from typing import final

from wavec.analysis.order import Order
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.motion.cells import Cells
from wavec.passes.divergent.motion.descriptions import with_descriptions
from wavec.passes.divergent.motion.graph import Graph, Node, Schedule, movable_part, run_clock
from wavec.passes.divergent.motion.orders import depth_first, tightened, with_early_loads
from wavec.passes.divergent.motion.ranges import Ranges


@final
class _Choices:
    """The orders of one block that are known."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.original = self.best = graph.measure(graph.nodes)
        self._tight: list[Schedule] = []

    def tight(self) -> list[Schedule]:
        graph = self.graph
        if not self._tight:
            self._tight = [graph.measure(tightened(graph, nodes)) for nodes in (graph.nodes, depth_first(graph.nodes))]
        return self._tight

    def quickest(self, vector_limit: int, scalar_limit: int) -> Schedule | None:
        found: Schedule | None = None
        for start in [self.best, *self.tight()]:
            if start.vector_peak > vector_limit or start.scalar_peak > scalar_limit:
                continue
            for limit in (vector_limit, vector_limit - 2):  # An address may need registers of its own on the way.
                schedule = self.graph.measure(with_early_loads(self.graph, start, limit, scalar_limit))
                if schedule.vector_peak <= vector_limit and schedule.scalar_peak <= scalar_limit:
                    start = schedule if schedule.cycles < start.cycles else start
                    break
            if found is None or start.cycles < found.cycles:
                found = start
        return found

    def lower_peak(self, enough: int, scalar_limit: int) -> None:
        """Bisect for the fewest vector registers, down to `enough`, with which the block is no slower."""
        low = max(min([schedule.vector_peak for schedule in self.tight()]), enough)
        high, limit = self.best.vector_peak, low
        while low < high:
            schedule = self.quickest(limit, scalar_limit)
            if schedule is not None and schedule.cycles <= self.original.cycles:
                self.best, high = schedule, limit
            else:
                low = limit + 1
            limit = (low + high) // 2


def schedule_blocks(context: PassContext, machine: Machine, order: Order, cells: Cells) -> bool:
    blocks = [_Choices(graph) for graph in _graphs(context, machine, order, cells)]
    scalar_limit = max([machine.spare_scalars, *[choices.original.scalar_peak for choices in blocks]])
    vector_limit = 0
    for choices in sorted(blocks, key=lambda each: each.original.vector_peak, reverse=True):
        if choices.best.vector_peak > vector_limit:
            choices.lower_peak(vector_limit, scalar_limit)
            vector_limit = max(vector_limit, choices.best.vector_peak)
    changed = False
    for choices in blocks:
        nodes, before = choices.graph.nodes, choices.original
        if choices.best.cycles > sum([node.cycles for node in nodes]):
            choices.best = choices.quickest(vector_limit, scalar_limit) or choices.best
        after = choices.best
        if after.vector_peak < before.vector_peak or after.cycles < before.cycles:
            figures = f"{before.vector_peak} to {after.vector_peak} vector registers, {before.cycles} to {after.cycles}"
            context.did(choices.graph.block.label, f"reordered the block: about {figures} cycles")
            _reorder(context, choices.graph, after.nodes)
            changed = True
        choices.graph.release()
    return changed


def _graphs(context: PassContext, machine: Machine, order: Order, cells: Cells) -> list[Graph]:
    ranges = Ranges(order, cells)
    vectors, scalars = ranges.on_entry(True), ranges.on_entry(False)
    graphs: list[Graph] = []
    ready: dict[int, int] = {}
    clock = 0
    for place, block in enumerate(order.blocks):
        graph = Graph(block, cells, (vectors[place], scalars[place]))
        graph.fill(context, machine, ranges, place)
        graph.late = {cell: ready[cell] - clock for cell in graph.readers if ready.get(cell, 0) > clock}
        clock = run_clock(graph.nodes, ready, clock)
        graphs.append(graph)
    return graphs


def _reorder(context: PassContext, graph: Graph, nodes: list[Node]) -> None:
    order = [node.inst for node in nodes]
    if context.module.has_debug_info:
        order = with_descriptions(context, movable_part(graph.block), order)
    end = graph.block.body_end()
    for inst in order:
        inst.move_before(end)
