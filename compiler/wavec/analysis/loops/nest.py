"""The loops of a function, with their shapes and what they do to memory."""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.aliasing import may_alias
from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import Construct, constructs_of
from wavec.analysis.dominators import dominators_of
from wavec.analysis.memory import MemoryFacts, accessed_root
from wavec.ir import effects
from wavec.ir.core import Block, Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import control_mask
from wavec.spirv import op
from wavec.spirv.enums import LoopControl
from wavec.spirv.opcode_traits import IS_BRANCH

_MOST_STORED_ROOTS: Final = 32


@final
class Loop:
    """The blocks from `start` up to `stop` in the structured order. Totals include inner loops."""

    def __init__(self, construct: Construct, parent: Loop | None, start: int, stop: int) -> None:
        continue_target = construct.continue_target
        assert continue_target is not None
        self.construct = construct
        self.header = construct.header
        self.merge = construct.merge
        self.continue_target = continue_target
        self.latch = continue_target  # The block with the back edge.
        self.repeats = False  # Whether the latch can be reached.
        self.parent = parent
        self.has_inner_loops = False
        self.start = start
        self.stop = stop
        self.size = 0  # Instructions, without labels, branches and debug information.
        self.stored_roots: list[Inst] = []
        self.clobbers = False  # Whether it may also change any other memory.
        self.effect: Inst | None = None  # Something besides plain loads and stores that must keep its place.
        self.ending: Inst | None = None  # A return, a kill or the like.

    def control(self) -> int:
        """The `LoopControl` mask."""
        return control_mask(self.header.body_end())

    def hint(self, kind: int) -> int | None:
        """The parameter of a `LoopControl` bit from `DependencyLength` to `PartialCount`, each of which has one."""
        literals = self.header.body_end().literals
        lower = literals[0] & (kind - 1) & -LoopControl.DependencyLength
        return literals[1 + lower.bit_count()] if literals[0] & kind else None

    def encloses(self, other: Loop) -> bool:
        return self.start <= other.start < self.stop

    def may_write(self, root: Inst) -> bool:
        return self.clobbers or any(may_alias(stored, root) for stored in self.stored_roots)

    def note_store(self, root: Inst) -> None:
        if not self.clobbers and root not in self.stored_roots:
            self.stored_roots.append(root)
            self.clobbers = len(self.stored_roots) > _MOST_STORED_ROOTS


@final
class LoopNest:
    """Good until the function's control flow changes. Blocks made later count as outside every loop."""

    def __init__(self, module: Module, memory: MemoryFacts, function: Function) -> None:
        self.module = module
        self.memory = memory
        self.function = function
        self.constructs = constructs_of(function)
        self.dominators = dominators_of(function)
        self.order = self.constructs.order
        self.loops: list[Loop] = []  # In order, and so outer before inner.
        self._reachable = cfg_of(function).reachable
        self._positions = [-1] * len(function.blocks)
        self._innermost: list[Loop | None] = [None] * len(function.blocks)
        for position in range(len(self.order)):
            self._positions[self.order[position].index] = position
        self._find_loops()
        for loop in reversed(self.loops):
            _add_to_parent(loop)

    def position(self, block: Block) -> int:
        return -1 if block.index < 0 else self._positions[block.index]

    def is_reachable(self, block: Block) -> bool:
        return self._reachable[block.index]

    def loop_of(self, block: Block) -> Loop | None:
        return None if block.index < 0 else self._innermost[block.index]

    def contains(self, loop: Loop, block: Block) -> bool:
        return loop.start <= self.position(block) < loop.stop

    def defines(self, loop: Loop, value: Inst) -> bool:
        block = value.block
        return block is not None and self.contains(loop, block)

    def blocks(self, loop: Loop) -> list[Block]:
        return self.order[loop.start : loop.stop]

    def instructions(self, loop: Loop) -> list[Inst]:
        return [inst for block in self.blocks(loop) for inst in block.instructions()]

    def runs_every_trip(self, loop: Loop, block: Block) -> bool:
        return loop.repeats and self.dominators.dominates(block, loop.latch)

    def exit_edges(self, loop: Loop) -> list[tuple[Block, Block]]:
        """The edges after which the header cannot be reached again, but for those of inner loops to their `ending`."""
        on_cycle = {loop.header}
        members = [loop.header]
        pending = [loop.latch] if loop.repeats else []
        while pending:
            block = pending.pop()
            owner = self.loop_of(block)
            if owner is None or not self.is_reachable(block) or not self.contains(loop, block):
                continue
            if owner is not loop:
                block = owner.header
            if block not in on_cycle:
                on_cycle.add(block)
                pending += block.predecessors
                if owner is loop:
                    members.append(block)
        members.sort(key=self.position)
        return [(block, target) for block in members for target in block.successors if target not in on_cycle]

    def _find_loops(self) -> None:
        current: Loop | None = None
        for position in range(len(self.order)):
            block = self.order[position]
            if current is not None and position == current.stop:
                current = current.parent
            construct = self.constructs.headed_by(block)
            if construct is not None and construct.is_loop():
                current = Loop(construct, current, position, self.position(construct.merge))
                self.loops.append(current)
                for source in block.predecessors:
                    if self.contains(current, source):
                        current.latch, current.repeats = source, self.is_reachable(source)
            if current is not None:
                self._innermost[block.index] = current
                self._survey(current, block)

    def _survey(self, loop: Loop, block: Block) -> None:
        end = block.body_end()
        inst = block.first
        while inst is not None and inst is not end:
            effect = effects.effect_of(self.module, inst)
            if effect != effects.DESCRIBES:
                loop.size += 1
                if inst.op == op.Store and self.memory.is_plain(inst):
                    loop.note_store(accessed_root(inst))
                elif effect == effects.WRITES or (effect == effects.READS and self.memory.must_read(inst)):
                    loop.effect, loop.clobbers = loop.effect or inst, True
                elif effect == effects.CONVERGENT:
                    loop.effect = loop.effect or inst
            inst = inst.next
        if not IS_BRANCH[block.terminator().op] and self.is_reachable(block):
            loop.ending = block.terminator()


def _add_to_parent(loop: Loop) -> None:
    parent = loop.parent
    if parent is not None:
        parent.has_inner_loops = True
        parent.size += loop.size
        parent.clobbers |= loop.clobbers
        parent.effect = parent.effect or loop.effect
        parent.ending = parent.ending or loop.ending
        for root in loop.stored_roots:
            parent.note_store(root)


def has_loops(function: Function) -> bool:
    return any(block.is_loop_header() for block in function.blocks)


def back_edge_value(loop: Loop, phi: Inst) -> Inst:
    """What a phi of the header takes in the next trip."""
    for slot in range(0, len(phi.args), 2):
        if phi.args[slot + 1] is loop.latch.label:
            return phi.args[slot]
    return phi


def entry_value(loop: Loop, phi: Inst) -> Inst | None:
    """What a phi of the header starts as, if that is the same along every way in."""
    found: Inst | None = None
    for slot in range(0, len(phi.args), 2):
        if phi.args[slot + 1] is not loop.latch.label:
            if found is not None and found is not phi.args[slot]:
                return None
            found = phi.args[slot]
    return found
