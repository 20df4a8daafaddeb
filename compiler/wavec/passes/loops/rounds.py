"""Runs a loop pass in rounds. Each analyses every function once, edits loops that lie apart, and tidies up."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import Loop, LoopNest, has_loops
from wavec.analysis.pressure import RegisterNeeds
from wavec.ir import effects
from wavec.ir.core import Function, Inst
from wavec.ir.pointers import is_read
from wavec.ir.summary import count_instructions
from wavec.passes.context import PassContext
from wavec.passes.control.dead_branches import remove_dead_branches
from wavec.passes.control.unreachable import prune_unreachable
from wavec.passes.debug_updates import forget
from wavec.passes.fold.simplifier import fold
from wavec.passes.loops.lanes import LaneTies
from wavec.passes.loops.rewrite import Rewrite
from wavec.passes.memory.ssa import can_promote, promote
from wavec.passes.options import ALWAYS, PORTABLE, TUNED, Options
from wavec.passes.value_numbering import number_values
from wavec.spirv import op
from wavec.spirv.enums import Capability

Edit = Callable[[Rewrite], None]

_DEEPEST: Final = 1000  # An edit may add levels, and SPIR-V allows 1,023.
_GROWTH_ALLOWANCE: Final = 20_000
_GROWTH_PER_INSTRUCTION: Final = 2


@final
class Rounds:
    def __init__(self, context: PassContext, options: Options) -> None:
        self.context = context
        self.target = context.machine
        self.options = options
        self.is_eager = options.policy == ALWAYS  # Then every loop is wanted, and each one left gets a remark.
        self.is_tuning = options.policy == TUNED
        self.number = 0
        self._first_new = len(context.module.arena)
        self._allowance = -1
        self._needs: RegisterNeeds | None = None
        self._divergence: Divergence | None = None
        self._lane_ties: LaneTies | None = None
        self._chosen: list[Loop] = []
        self._around_chosen: set[Loop] = set()

    def run(self, choose: Callable[[Rounds, LoopFacts], list[Edit]]) -> bool:
        """`choose` must change nothing itself, since all functions share one divergence analysis."""
        context = self.context
        functions = [function for function in context.module.functions if has_loops(function)]
        if not functions or Capability.Shader not in context.module.capabilities:
            if self.is_eager:
                context.declined(None, "the module has no structured loop")
            return False
        is_thorough = self.options.cleanup == "full"
        changed = is_thorough and _prepare(context, functions)
        for number in range(self.options.rounds):
            self.number, self._needs, self._divergence, self._lane_ties = number, None, None, None
            plans: list[tuple[LoopFacts, list[Edit]]] = []
            for function in functions:
                changed |= prune_unreachable(context, function)
                facts = self.facts_of(function)
                self._chosen, self._around_chosen = [], set()
                if any(construct.depth > _DEEPEST for construct in facts.nest.constructs.all):
                    context.declined(function.definition, "its control flow is nested too deeply")
                elif edits := choose(self, facts):
                    plans.append((facts, edits))
            if not plans:
                break
            for facts, edits in plans:
                rewrite = Rewrite(context, facts)
                for edit in edits:
                    edit(rewrite)
                rewrite.finish()
            changed, functions = True, [facts.nest.function for facts, _ in plans]
            is_nested = any(loop.has_inner_loops for facts, _ in plans for loop in facts.nest.loops)
            _tidy(context, functions, is_thorough or is_nested)
        return changed

    def facts_of(self, function: Function) -> LoopFacts:
        nest = LoopNest(self.context.module, self.context.memory(), function)
        return LoopFacts(nest, self.context.float_rules(), self.target.unroll_limit + 1)

    def decline(self, loop: Loop, reason: str) -> None:
        if loop.header.label.index < self._first_new:  # Nobody asked about the loops that this pass made.
            self.context.declined(loop.header.label, reason)

    def claim(self, loop: Loop) -> None:
        """Note that this round edits `loop`."""
        self._chosen.append(loop)
        outer = loop.parent
        while outer is not None and outer not in self._around_chosen:
            self._around_chosen.add(outer)
            outer = outer.parent

    def is_free(self, loop: Loop) -> bool:
        """Whether `loop` lies apart from those claimed. Ask in the order of the nest, or in its reverse."""
        return loop not in self._around_chosen and not any(other.encloses(loop) for other in self._chosen[-2:])

    def can_spend(self, instructions: int) -> bool:
        if self._allowance < 0:
            self._allowance = _GROWTH_ALLOWANCE + _GROWTH_PER_INSTRUCTION * count_instructions(self.context.module)
        return instructions <= self._allowance

    def spend(self, loop: Loop, instructions: int) -> bool:
        """Take from what one pass may add to the module, or else decline."""
        if not self.can_spend(instructions):
            self.decline(loop, "the module has grown as much as one pass may make it")
            return False
        self._allowance -= instructions
        return True

    def needs(self) -> RegisterNeeds:
        if self._needs is None:
            module, target = self.context.module, self.target
            # The portable policy counts registers of every class alike, and so can do without this analysis.
            divergence = None if self.options.policy == PORTABLE else self.divergence()
            self._needs = RegisterNeeds(module, divergence, target.has_scalar_unit)
        return self._needs

    def divergence(self) -> Divergence:
        if self._divergence is None:
            self._divergence = Divergence(self.context.module, self.target.wave_size)
        return self._divergence

    def lane_ties(self) -> LaneTies:
        if self._lane_ties is None:
            self._lane_ties = LaneTies(self.context)
        return self._lane_ties


def _prepare(context: PassContext, functions: list[Function]) -> bool:
    """Front ends keep counters and limits in variables, and load them anew at each use."""
    promoted: list[Function] = []
    for function in functions:
        variables = [each for each in function.variables() if is_read(each) and can_promote(context, each)]
        if variables:
            promote(context, function, variables)
            promoted.append(function)
    changed = len(promoted) > 0
    if changed:
        fold(context)
    for function in promoted:
        number_values(context, function)
    for function in functions:
        changed |= _drop_unused_values(context, function)
    return changed


def _tidy(context: PassContext, functions: list[Function], is_thorough: bool) -> None:
    """Where a later step folds again, only the next round can need more than one fold."""
    fold(context)
    changed = False
    for function in functions:
        changed |= remove_dead_branches(context, function)
    if changed and is_thorough:
        fold(context)
    for function in functions:
        _drop_unused_values(context, function)


def _drop_unused_values(context: PassContext, function: Function) -> bool:
    """Unlike `adce`, this leaves all stores and all control flow as they are."""
    module, memory = context.module, context.memory()
    values: list[Inst] = []
    pending: list[Inst] = []
    for block in function.blocks:
        for inst in block.instructions():
            effect = effects.effect_of(module, inst)
            if effect == effects.WRITES or inst.op == op.Variable or memory.must_read(inst):
                pending.append(inst)
            elif effect != effects.DESCRIBES:
                values.append(inst)
    used = bytearray(len(module.arena))
    while pending:
        for arg in pending.pop().args:
            if not used[arg.index] and arg.block is not None:
                used[arg.index] = 1
                pending.append(arg)
    unused = [inst for inst in values if not used[inst.index]]
    for inst in unused:
        forget(context, inst)
        inst.remove()
    return len(unused) > 0
