"""Dependences between the loads and stores of a loop nest, or of two loops whose trips are to be paired."""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.aliasing import address_space, may_alias
from wavec.analysis.loops.components import component_of
from wavec.analysis.loops.evolution import Recurrence
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.linear import Linear
from wavec.analysis.loops.nest import Loop
from wavec.analysis.loops.subscripts import Equation, Level, can_be_equal, misses_for_any_count
from wavec.ir import effects
from wavec.ir.core import Inst
from wavec.ir.operands import base_of, pointer_of
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import is_op, pointee
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

MOST_PAIRS: Final = 10_000
"""How many pairs of accesses a caller should ask about for one loop."""


@final
class Access:
    """A load or a store. Any other read, such as of a storage image, has no `root` and may touch anything."""

    def __init__(self, inst: Inst) -> None:
        self.inst = inst
        self.is_store = inst.op == op.Store
        self.root: Inst | None = None
        self.indexes: list[Inst] = []
        if self.is_store or inst.op == op.Load:
            pointer = pointer_of(inst)
            while is_access_chain(pointer) or pointer.op == op.CopyObject:
                self.indexes = pointer.args[1:] + self.indexes
                pointer = base_of(pointer)
            self.root = pointer
        self.loops: list[Loop] = []  # Those around it, from the outermost that is looked at.
        self.last_trips: list[int] = []
        self.subscripts: list[Recurrence | None] = []

    def may_conflict(self, other: Access) -> bool:
        if not self.is_store and not other.is_store:
            return False
        first, second = self.root, other.root
        if first is None or second is None:
            known = first or second
            return known is not None and address_space(known) == StorageClass.StorageBuffer
        return may_alias(first, second)


def access_of(facts: LoopFacts, inst: Inst) -> Access | None:
    """None if `inst` touches no memory that can change, or none that is ever read."""
    nest = facts.nest
    if facts.is_unread_store(inst):
        return None
    if inst.op == op.Phi or (inst.op != op.Store and effects.effect_of(nest.module, inst) != effects.READS):
        return None
    access = Access(inst)
    return None if access.root is not None and nest.memory.is_constant(access.root) else access


def accesses_of(facts: LoopFacts, loop: Loop) -> list[Access]:
    """In the order of the code."""
    found: list[Access] = []
    for inst in facts.nest.instructions(loop):
        access = access_of(facts, inst)
        if access is not None:
            _place(facts, access, loop)
            found.append(access)
    return found


def _place(facts: LoopFacts, access: Access, outermost: Loop) -> None:
    block, evolution = access.inst.parent(), facts.evolution
    if access.root is not None and evolution.is_invariant(access.root, outermost):
        access.subscripts = [evolution.recurrence(component_of(index), block, outermost) for index in access.indexes]
    loop = facts.nest.loop_of(block)
    while loop is not None:
        last = facts.last_trip(loop, block)
        if not access.loops and facts.nest.runs_every_trip(loop, block):
            for subscript in access.subscripts:
                if subscript is not None and loop in subscript.strides:  # An index in range is not negative.
                    last = min(last, ((1 << subscript.base.width - 1) - 1) // abs(subscript.strides[loop]))
        access.loops.insert(0, loop)
        access.last_trips.insert(0, last)
        loop = None if loop is outermost else loop.parent


def dependence(facts: LoopFacts, source: Access, sink: Access) -> list[Level] | None:
    """None if the two never touch the same memory. Else a level for each loop around both, outermost first.

    The outermost loops of the two count as one. A distance is the sink's trip less the source's.
    """
    if not source.may_conflict(sink):
        return None
    common = 1
    while common < min(len(source.loops), len(sink.loops)) and source.loops[common] is sink.loops[common]:
        common += 1
    levels = [Level(source.last_trips[k], sink.last_trips[k]) for k in range(common)]
    levels += [Level(last, 0) for last in source.last_trips[common:]]
    levels += [Level(0, last) for last in sink.last_trips[common:]]
    equations: list[Equation] = []
    pairs = list(zip(source.subscripts, sink.subscripts, strict=False)) if source.root is sink.root else []
    if pairs and _picks_a_buffer(source):
        pairs = pairs[1:] if _is_same_fixed_value(pairs[0][0], pairs[0][1]) else []
    is_understood = len(pairs) > 0 or (source.root is sink.root and not (source.indexes and sink.indexes))
    for first, second in pairs:
        if first is None or second is None or first.base.width != second.base.width:
            is_understood = False
            continue
        of_source = [first.strides.get(loop, 0) for loop in source.loops] + [0] * (len(sink.loops) - common)
        of_sink = [second.strides.get(loop, 0) for loop in sink.loops]
        of_sink[common:common] = [0] * (len(source.loops) - common)
        gap = second.base.plus(first.base, -1)
        equation = Equation(of_source, of_sink, gap.constant, gap.width)
        if not gap.terms:
            equations.append(equation)
        elif _is_beyond_symbolic_bound(facts, source, sink, equation, gap, common):
            return None
        else:
            is_understood = False
    if not can_be_equal(equations, levels):
        return None
    for level in levels:
        level.is_relevant |= not is_understood
    return levels[:common]


def _picks_a_buffer(access: Access) -> bool:
    """Whether the first index goes into an array of descriptors, any two of which may be one buffer."""
    root = access.root
    if root is None or root.op != op.Variable or address_space(root) != StorageClass.StorageBuffer:
        return False
    return not is_op(pointee(root.type), op.TypeStruct)


def _is_same_fixed_value(first: Recurrence | None, second: Recurrence | None) -> bool:
    if first is None or second is None or first.strides or second.strides:
        return False
    return first.base.constant == second.base.constant and first.base.terms == second.base.terms


def _is_beyond_symbolic_bound(
    facts: LoopFacts, source: Access, sink: Access, equation: Equation, gap: Linear, common: int
) -> bool:
    """Whether subscripts that differ by a multiple of a loop's unknown trip count are too far apart to meet."""
    used = [k for k in range(len(equation.source)) if equation.source[k] or equation.sink[k]]
    if len(used) != 1 or used[0] >= common:
        return False
    k = used[0]
    count = facts.symbolic_count(source.loops[k], source.inst.parent())
    if count is None or count.width != gap.width or facts.symbolic_count(sink.loops[k], sink.inst.parent()) is None:
        return False
    for symbol, coefficient in count.terms.items():
        per_trip = gap.terms.get(symbol, 0) // coefficient
        rest = gap.plus(count, -per_trip)
        if not rest.terms:
            most = max(source.last_trips[k], sink.last_trips[k], 0) + 1
            return misses_for_any_count(equation.source[k], equation.sink[k], per_trip, rest.constant, most, gap.width)
    return False
