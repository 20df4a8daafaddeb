"""The instructions of one block, which of them must precede which, and what an order of them costs."""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.memory import accessed_storage
from wavec.ir import effects
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import first_after_phis
from wavec.ir.pointers import is_private_storage
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import can_speculate
from wavec.passes.divergent.machine import Machine, reads_constant_memory
from wavec.passes.divergent.motion.cells import Cells
from wavec.passes.divergent.motion.ranges import Ranges
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

_DEVICE: Final = -1  # Buffers and images may all be the same memory.


@final
class Node:
    def __init__(self, inst: Inst, cycles: int, latency: int) -> None:
        self.inst = inst
        self.cycles = cycles
        self.latency = latency
        self.before: list[Node] = []
        self.after: list[Node] = []
        self.is_tied = False  # A store or a fence, which never moves for the sake of a load.
        self.reads: list[int] = []
        self.writes: list[int] = []
        self.frees: list[int] = []  # Those of `reads` whose register is free once this block has read them.
        self.takes: list[int] = []  # Those of `writes` that need a register of their own.
        self.shares: list[int] = []  # Those of `frees` that are still needed as all but the last result are written.

    def follow(self, other: Node | None) -> None:
        if other is not None and other is not self and not (other.after and other.after[-1] is self):
            self.before.append(other)
            other.after.append(self)


@final
class Schedule:
    """An order, with the registers in use during each of its instructions."""

    def __init__(self, nodes: list[Node], vectors: list[int], scalars: list[int], cycles: int) -> None:
        self.nodes = nodes
        self.vectors = vectors
        self.scalars = scalars
        self.vector_peak = max(vectors)
        self.scalar_peak = max(scalars)
        self.cycles = cycles


@final
class Graph:
    """`held` has the vector and scalar registers in use on entry, and `late` the cycles until loaded cells arrive."""

    def __init__(self, block: Block, cells: Cells, held: tuple[int, int]) -> None:
        self.block = block
        self.cells = cells
        self._held = held
        self.late: dict[int, int] = {}
        self.nodes: list[Node] = []
        self.readers: dict[int, list[Node]] = {}

    def fill(self, context: PassContext, machine: Machine, ranges: Ranges, place: int) -> None:
        cells, by_inst = self.cells, dict[Inst, Node]()
        for inst in movable_part(self.block):
            if is_debug(context.module, inst):
                continue
            node = by_inst[inst] = Node(inst, machine.cycles(inst), machine.latency(inst))
            self.nodes.append(node)
            node.reads, node.writes = cells.reads(inst), cells.writes(inst)
            node.frees = [cell for cell in node.reads if ranges.ends[cell] == 2 * place]
            node.takes = [cell for cell in node.writes if cell not in ranges.in_place]
            if len(node.takes) > 1 and node.frees:
                shared = [cell for arg in machine.shared_operands(inst) for cell in cells.of(arg)] + cells.input_cells
                node.shares = [cell for cell in node.frees if cell in shared and cells.is_vector[cell]]
            for arg in inst.args:
                node.follow(by_inst.get(arg))
            for cell in node.writes:
                self._keep_in_place(node, ranges.in_place.get(cell, -1))
            for cell in node.reads:
                self.readers.setdefault(cell, []).append(node)
        _order_effects(context, self.nodes)

    def _keep_in_place(self, node: Node, phi_cell: int) -> None:
        """A loop's next value can take the register of the present one only after the last read of that."""
        for reader in self.readers.get(phi_cell, []):
            node.follow(reader)

    def release(self) -> None:
        """The garbage collector is off during a compile."""
        for node in self.nodes:
            node.before.clear()
            node.after.clear()

    def measure(self, nodes: list[Node]) -> Schedule:
        is_vector = self.cells.is_vector
        vector, scalar = self._held
        vectors, scalars = [vector], [scalar]
        unread = {cell: len(readers) for cell, readers in self.readers.items()}
        ready = dict(self.late)
        clock = run_clock(nodes, ready, 0)
        for node in nodes:
            for cell in node.frees:
                unread[cell] -= 1
                if not unread[cell]:
                    vector, scalar = (vector - 1, scalar) if is_vector[cell] else (vector, scalar - 1)
            for cell in node.takes:
                vector, scalar = (vector + 1, scalar) if is_vector[cell] else (vector, scalar + 1)
            overlap = len([cell for cell in node.shares if not unread[cell]]) if node.shares else 0
            vectors.append(vector + max(overlap - 1, 0))
            scalars.append(scalar)
        return Schedule(nodes, vectors, scalars, max([clock, *ready.values()]))  # Later blocks wait for the rest.


def run_clock(nodes: list[Node], ready: dict[int, int], clock: int) -> int:
    """The time after issuing these. `ready` tells when loaded cells arrive."""
    for node in nodes:
        for cell in node.reads:
            clock = max(clock, ready.get(cell, 0))
        clock += node.cycles
        if node.latency:
            for cell in node.writes:
                ready[cell] = clock + node.latency
    return clock


def movable_part(block: Block) -> list[Inst]:
    """What lies between the phis or variables and the branch."""
    variables = block.leading_variables()
    inst, end = variables[-1].next if variables else first_after_phis(block), block.body_end()
    found: list[Inst] = []
    while inst is not None and inst is not end:
        found.append(inst)
        inst = inst.next
    return found


def _order_effects(context: PassContext, nodes: list[Node]) -> None:
    """Nothing that could be undefined moves above a fence, since the invocation may end there."""
    fence: Node | None = None
    since_fence: list[Node] = []
    stores: dict[int, Node] = {}
    loads: dict[int, list[Node]] = {}
    for node in nodes:
        inst = node.inst
        if can_speculate(context.module, inst):
            continue
        node.follow(fence)
        effect = effects.effect_of(context.module, inst)
        if effect <= effects.PURE or reads_constant_memory(context, inst):
            continue
        if _is_plain_access(context, inst):
            memory = _memory(inst)
            node.follow(stores.get(memory))
            if inst.type is None:
                for load in loads.pop(memory, []):
                    node.follow(load)
                stores[memory], node.is_tied = node, True
            else:
                loads.setdefault(memory, []).append(node)
        elif effect != effects.DERIVATIVE:
            for earlier in since_fence:
                node.follow(earlier)
            fence, since_fence, node.is_tied = node, [], True
            continue
        since_fence.append(node)


def _is_plain_access(context: PassContext, inst: Inst) -> bool:
    if inst.op == op.Load or inst.op == op.Store:
        return context.memory().is_plain(inst)
    return inst.op == op.ImageRead and not inst.literals and not context.memory().must_read(inst)


def _memory(access: Inst) -> int:
    storage = accessed_storage(access)
    if is_private_storage(storage):
        return StorageClass.Function
    return storage if storage == StorageClass.Workgroup or storage == StorageClass.Output else _DEVICE
