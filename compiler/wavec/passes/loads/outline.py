"""A function as nested runs of code, with each instruction's place, and what happens between two places."""

from __future__ import annotations

from bisect import bisect_left
from typing import Final, final

from wavec.analysis.constructs import Construct
from wavec.analysis.dominators import dominators_of
from wavec.analysis.memory import accessed_root
from wavec.analysis.order import Order
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.operands import content_type, true_label
from wavec.ir.pointers import without_arrays
from wavec.ir.types import storage_class
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import BUFFER_CLASSES
from wavec.passes.divergent.motion.hoisting import leaky_constructs
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.opcode_traits import opcode_set, opcodes_in

# What an instruction may change, if it is not one variable that shares its memory with no other.
_DEVICE: Final = -1  # Buffers and images may all be the same memory.
_SHARED_BLOCKS: Final = -2  # So may the shared variables that are blocks.
_ALL_MEMORY: Final = -3
_ANYTHING: Final = -4  # The invocation may even end, and what follows may then have no valid address.

_ORDERS_MEMORY: Final = opcode_set([*opcodes_in("Atomic"), op.ControlBarrier, op.MemoryBarrier])
IS_STRUCTURE: Final = opcode_set([op.Branch, op.BranchConditional, op.Switch, op.SelectionMerge, op.LoopMerge])


@final
class Run:
    """Code that runs whole and in order once it is entered. A nest stands among the items as its `anchor`."""

    def __init__(self, parent: Nest | None) -> None:
        self.parent = parent
        self.items: list[Inst] = []
        self.nests: dict[Inst, Nest] = {}


@final
class Nest:
    """An `if` that all lanes leave at its end, or a loop whose only exit is the test in its header."""

    def __init__(self, home: Run, anchor: Inst, construct: Construct) -> None:
        self.home = home
        self.anchor = anchor  # Code that is put before this runs before the nest.
        self.merge = construct.header.body_end()
        self.branch = construct.header.terminator()
        self.is_loop = construct.is_loop()
        self.skips_if_true = true_label(self.branch) is construct.merge.label
        self.runs = [Run(self), Run(self)]  # The arms for true and false, or the header and the body.
        self.phis: dict[Inst, int] = {}  # With the slot of the value from the true arm, or from before the loop.
        self.end = 0  # The place at which its merge block starts.


@final
class Outline:
    def __init__(self, context: PassContext, function: Function) -> None:
        self._context = context
        self.runs: list[Run] = []  # Outer before inner, and without the headers of loops, which cannot be split.
        self.run_of: dict[Inst, Run] = {}
        self.nest_of: dict[Inst, Nest] = {}  # For phis.
        self.code: list[Inst] = []  # By place.
        self.place: dict[Inst, int] = {}
        self._changes: dict[int, list[int]] = {}
        self._entered: dict[Block, Run] = {}
        self._ending: dict[Block, Nest] = {}
        order = Order(function)
        leaky = leaky_constructs(order)
        self.depth = max([construct.depth for construct in order.constructs.all], default=0)
        for block in order.blocks:
            if block in self._ending:
                self._close(self._ending[block], block)
            run = self._entered.setdefault(block, Run(None))
            self._add(run, block)
            self._follow(order, leaky, block, run)

    def may_end(self, start: int, end: int) -> bool:
        return self._has(_ANYTHING, start, end)

    def may_change(self, read: Inst, start: int, end: int) -> bool:
        """Whether a load or an image read may give something else at the one place than at the other."""
        if read.op == op.Load and self._context.memory().is_constant(accessed_root(read)):
            return False
        memory = _memory_of(read) if read.op == op.Load else _DEVICE
        return memory == _ANYTHING or self._has(memory, start, end) or self._has(_ALL_MEMORY, start, end)

    def release(self) -> None:
        """The garbage collector is off during a compile."""
        for nest in self._ending.values():
            nest.runs.clear()
            nest.home.nests.clear()

    def _has(self, change: int, start: int, end: int) -> bool:
        places = self._changes.get(change, [])
        index = bisect_left(places, start)
        return index < len(places) and places[index] < end

    def _add(self, run: Run, block: Block) -> None:
        if not run.items and not block.is_loop_header():
            self.runs.append(run)
        module, memory = self._context.module, self._context.memory()
        for inst in block.instructions():
            place = self.place[inst] = len(self.code)
            self.code.append(inst)
            self.run_of[inst] = run
            run.items.append(inst)
            if effects.effect_of(module, inst) == effects.WRITES and not IS_STRUCTURE[inst.op]:
                self._changes.setdefault(self._changed_by(inst), []).append(place)
            elif (inst.op == op.Load or inst.op == op.ImageRead) and memory.must_read(inst):
                self._changes.setdefault(_ALL_MEMORY, []).append(place)  # It may be a wait for another invocation.

    def _changed_by(self, inst: Inst) -> int:
        memory = self._context.memory()
        if inst.op == op.Store:
            return _memory_of(inst) if memory.is_plain(inst) else _ALL_MEMORY
        if inst.op == op.ImageWrite:
            return _DEVICE if memory.is_plain_texel(inst) else _ALL_MEMORY
        return _ALL_MEMORY if _ORDERS_MEMORY[inst.op] else _ANYTHING

    def _follow(self, order: Order, leaky: set[Construct], block: Block, run: Run) -> None:
        """Say where the run goes on. A block of which nothing is said starts a run that has no parent."""
        if block.is_loop_header():
            return
        constructs = order.constructs
        construct = constructs.headed_by(block)
        if construct is None and block.terminator().op == op.Branch:
            target = block.successors[0]
            if constructs.around(target) is not constructs.around(block):
                return
            if not target.is_loop_header():
                if len(target.predecessors) == 1:
                    self._entered[target] = run
            elif len(target.predecessors) == 2 and target not in self._entered:
                construct = constructs.headed_by(target)
        if construct is None or construct in leaky or construct.merge not in order.place:
            return
        if construct.merge.is_loop_header() or not dominators_of(block.function).dominates(block, construct.merge):
            return
        self._entered[construct.merge] = run
        if _is_plain(construct):
            nest = run.nests[block.body_end()] = self._ending[construct.merge] = Nest(run, block.body_end(), construct)
            if nest.is_loop:
                self._entered[construct.header] = nest.runs[0]
            for side, arm in enumerate(construct.header.targets()):
                self._entered.setdefault(arm, nest.runs[1 if nest.is_loop else side])

    def _close(self, nest: Nest, merge: Block) -> None:
        nest.end, header = len(self.code), nest.merge.parent()
        for phi in header.phis() if nest.is_loop else merge.phis():
            source = phi.args[1].parent()
            if nest.is_loop:
                nest.phis[phi] = 0 if source is nest.anchor.block else 2
            elif len(phi.args) == 4 and source is header:
                nest.phis[phi] = 0 if nest.skips_if_true else 2
            elif len(phi.args) == 4 and self._entered.get(source) in nest.runs:
                nest.phis[phi] = 0 if self._entered[source] is nest.runs[0] else 2
            else:
                return
            self.nest_of[phi] = nest


def _is_plain(construct: Construct) -> bool:
    header, merge = construct.header, construct.merge
    if header.terminator().op != op.BranchConditional or len(set(header.targets())) != 2:
        return False
    arms = [arm for arm in header.targets() if arm is not merge]
    if construct.is_loop() and (len(arms) != 1 or len(merge.predecessors) != 1):
        return False
    return all(len(arm.predecessors) == 1 and not arm.is_loop_header() for arm in arms)


def _memory_of(access: Inst) -> int:
    root = accessed_root(access)
    storage = storage_class(root.type)
    if root.op != op.Variable:
        return _DEVICE if storage == StorageClass.PhysicalStorageBuffer else _ANYTHING
    if storage in BUFFER_CLASSES and not root.has_decoration(Decoration.Restrict):
        return _DEVICE
    is_block = storage == StorageClass.Workgroup and without_arrays(content_type(root)).has_decoration(Decoration.Block)
    return _SHARED_BLOCKS if is_block else root.index
