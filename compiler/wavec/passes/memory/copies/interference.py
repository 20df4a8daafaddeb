"""Whether the source of a copy can change between the copy and its last read."""

from bisect import bisect_right
from typing import final

from wavec.analysis.calls import has_linkage
from wavec.analysis.dominators import dominators_of
from wavec.analysis.memory import accessed_root, accessed_storage
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.pointers import is_private_storage
from wavec.ir.types import storage_class
from wavec.passes.context import PassContext
from wavec.passes.memory.copies.accesses import Accesses
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

Writes = dict[Block, list[int]]
"""The positions of some writes in each block, in order."""


@final
class Interference:
    """Positions follow the dominator tree. Unreachable instructions have none."""

    def __init__(self, context: PassContext, function: Function, written: dict[Inst, bool]) -> None:
        """`written` keeps, for the whole module, whether anything writes a global through its own name."""
        self._module = context.module
        self._memory = context.memory()
        self._dominators = dominators_of(function)
        self._written = written
        self.positions: dict[Inst, int] = {}
        self._private: Writes = {}  # What may change a Private variable, or the memory behind a parameter.
        self._shared: Writes = {}  # What may change a buffer, or show another invocation's write to it.
        self._local: dict[Inst, Writes | None] = {}
        self.work = 0
        self._end = 0
        for block in self._dominators.preorder():
            end = block.body_end()
            inst = block.first
            while inst is not None and inst is not end:
                self.positions[inst] = self._end
                self._end += 1
                if effects.effect_of(self._module, inst) == effects.WRITES:
                    self._note_write(inst)
                inst = inst.next

    def precedes(self, first: Inst, second: Inst) -> bool:
        """Whether every path to `second` passes `first`."""
        return (
            self._dominators.dominates(first.parent(), second.parent())
            and self.positions[first] <= self.positions[second]
        )

    def is_constant(self, root: Inst) -> bool:
        if self._memory.is_constant(root):
            return True
        return storage_class(root.type) == StorageClass.Private and not self._is_written(root)

    def may_change(self, root: Inst, load: Inst, reads: list[Inst]) -> bool:
        """Between `load` and any of `reads`, all of which it dominates."""
        storage = storage_class(root.type)
        if root.op == op.Variable and storage == StorageClass.Function:
            writes = self._writes_to_local(root)
        elif is_private_storage(storage):
            writes = self._private
        else:  # Other invocations may be anywhere in the program, so no write to it can be ruled out by its position.
            writes = None if self._is_written(root) else self._shared
        return writes is None or (len(writes) > 0 and self._lies_between(writes, load, reads))

    def _is_written(self, root: Inst) -> bool:
        if root not in self._written:
            is_known = root.op == op.Variable and not has_linkage(root)
            self._written[root] = not is_known or Accesses(self._module, root).may_be_written()
        return self._written[root]

    def _note_write(self, inst: Inst) -> None:
        if inst.op != op.Store and inst.op != op.CopyMemory:
            self._record(self._private, inst)
            self._record(self._shared, inst)
            return
        storage = accessed_storage(inst)
        if is_private_storage(storage) or storage == StorageClass.Generic:
            root = accessed_root(inst)
            if root.op != op.Variable or storage == StorageClass.Private:
                self._record(self._private, inst)
        if not is_private_storage(storage) and storage != StorageClass.Output:
            self._record(self._shared, inst)

    def _record(self, writes: Writes, inst: Inst) -> None:
        writes.setdefault(inst.parent(), []).append(self.positions[inst])

    def _writes_to_local(self, variable: Inst) -> Writes | None:
        if variable not in self._local:
            accesses = Accesses(self._module, variable)
            writes: Writes = {}
            for write in accesses.writes + accesses.calls:
                if write in self.positions:
                    self._record(writes, write)
            for positions in writes.values():
                positions.sort()
            self._local[variable] = None if accesses.escapes else writes
        return self._local[variable]

    def _lies_between(self, writes: Writes, load: Inst, reads: list[Inst]) -> bool:
        """Walks back from each read until it meets the load."""
        home, start = load.parent(), self.positions[load]
        pending = [(read.parent(), self.positions[read]) for read in reads]
        seen: set[Block] = set()
        while pending:
            block, end = pending.pop()
            self.work += 1
            positions = writes.get(block)
            if positions is not None:
                following = bisect_right(positions, start) if block is home else 0
                if following < len(positions) and positions[following] < end:
                    return True
            if block is not home:
                for predecessor in block.predecessors:
                    if predecessor not in seen and self._dominators.reaches(predecessor):
                        seen.add(predecessor)
                        pending.append((predecessor, self._end))
        return False
