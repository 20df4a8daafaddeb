"""`loop-fusion=N`: make one loop of two that follow each other and count alike.

for (i) a[i] = f(i); for (j) b[j] = a[j];    becomes    for (i) { a[i] = f(i); b[i] = a[i]; }

A trip of the second loop now runs before the later trips of the first. That is safe if it uses no result of the first,
and if no memory that it touches is touched by a later trip of the first, where either writes.
"""

from __future__ import annotations

from functools import partial
from typing import Final, final

from wavec.analysis.loops.dependence import MOST_PAIRS, Access, access_of, accesses_of, dependence
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.forecast import Forecast
from wavec.analysis.loops.nest import Loop, back_edge_value, entry_value
from wavec.analysis.loops.subscripts import LATER
from wavec.analysis.loops.trips import Exit
from wavec.analysis.loops.twins import Twins
from wavec.analysis.pressure import Pressure
from wavec.ir import effects
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import first_after_phis, replace
from wavec.ir.handles import is_data
from wavec.ir.operands import first_incoming, merge_block
from wavec.ir.pointers import is_access_chain
from wavec.passes.context import PassContext
from wavec.passes.debug_values import assignments_in, is_debug_value, mark_unknown, withdraw
from wavec.passes.loops.budget import register_budget
from wavec.passes.loops.obstacles import reordering_obstacle
from wavec.passes.loops.rewrite import UNROLL_HINTS, Rewrite, retarget
from wavec.passes.loops.rounds import Edit, Rounds
from wavec.passes.options import PORTABLE, Options
from wavec.spirv import op

_PORTABLE_PRESSURE: Final = 48  # What every built-in target holds with most of its waves.
_DEFAULT_PRESSURE: Final = 128


def fuse_loops(context: PassContext, options: Options) -> bool:
    return Rounds(context, options).run(_choose)


def _choose(rounds: Rounds, facts: LoopFacts) -> list[Edit]:
    context, edits = rounds.context, list[Edit]()
    forecast: Forecast | None = None
    limit = _PORTABLE_PRESSURE if rounds.options.policy == PORTABLE else _DEFAULT_PRESSURE
    if rounds.options.number is not None:
        limit = rounds.options.number
    for first in facts.nest.loops:
        pair = _next_pair(facts, first) if rounds.is_free(first) else None
        if pair is None:
            if rounds.is_eager and rounds.is_free(first):
                rounds.decline(first, "no loop follows it directly")
            continue
        reason = _short_for_portable(rounds, facts, first) or pair.obstacle()
        if not reason:
            if forecast is None:
                forecast = Forecast(facts.nest, rounds.needs(), rounds.is_tuning)
                if rounds.is_tuning:
                    limit = register_budget(rounds.target, Pressure(forecast.liveness, rounds.needs())) + 1
            pressure = pair.pressure(forecast)
            if pressure >= limit:
                reason = f"the fused loop would need {pressure} registers, which is not under {limit}"
        if reason:
            rounds.decline(first, f"not fused with the next loop: {reason}")
        else:
            context.did(first.header.label, "fused with the next loop")
            rounds.claim(first)
            rounds.claim(pair.second)
            edits.append(partial(_Pair.fuse, pair))
    return edits


def _short_for_portable(rounds: Rounds, facts: LoopFacts, loop: Loop) -> str:
    """A driver that unrolls both loops saves their tests anyway, and issues the first one's loads together."""
    count = facts.trips(loop).count() if rounds.options.policy == PORTABLE else None
    return "" if count is None or count > rounds.target.unroll_limit else "they are short enough for a driver to unroll"


def _next_pair(facts: LoopFacts, first: Loop) -> _Pair | None:
    """The loop that straight-line code leads to from `first`, if there is one."""
    nest, between, block = facts.nest, list[Block](), first.merge
    while not block.is_loop_header():
        if block.terminator().op != op.Branch or nest.constructs.around(block) is not first.construct.parent:
            return None
        between.append(block)
        block = block.successors[0]
        if len(block.predecessors) != (2 if block.is_loop_header() else 1) or nest.position(block) < first.stop:
            return None
    second = nest.loop_of(block)
    if second is None or second.construct.parent is not first.construct.parent or not nest.is_reachable(block):
        return None
    if nest.constructs.in_continue(second.merge):
        return None
    return _Pair(facts, first, second, [inst for block in between for inst in block.instructions()[:-1]])


@final
class _Pair:
    def __init__(self, facts: LoopFacts, first: Loop, second: Loop, between: list[Inst]) -> None:
        self.first = first
        self.second = second
        self._facts = facts
        self._between = between
        self._twins = Twins(facts, first, second)
        self._tests: list[Exit] = []
        self._ahead: dict[Inst, None] = {}  # The code between the loops goes ahead of the fused one, or after it.
        self._after: dict[Inst, None] = {}

    def obstacle(self) -> str:
        facts, first, second = self._facts, self.first, self.second
        for loop in (first, second):
            if reason := reordering_obstacle(facts, loop, allows_continue=False):
                return reason
            self._tests.append(facts.trips(loop).exits[0])
        at_top = [facts.trips(first).is_at_top(self._tests[0]), facts.trips(second).is_at_top(self._tests[1])]
        if at_top != [True, True] and not (
            self._tests[0].block is first.latch and self._tests[1].block is second.latch
        ):
            return "they do not both test at the top, or both at the bottom"
        if not self._twins.count_alike(self._tests[0], self._tests[1]):
            return "their counters differ in start, step, condition or bound"
        if (first.control() | second.control()) & UNROLL_HINTS == UNROLL_HINTS:
            return "one is marked Unroll and the other DontUnroll"
        ours, theirs = accesses_of(facts, first), accesses_of(facts, second)
        if (len(ours) + len(self._between)) * (len(theirs) + len(self._between)) > MOST_PAIRS * 4:
            return "they have too many loads and stores to compare"
        if reason := self._place_between(ours, theirs) or self._value_obstacle(at_top[0]):
            return reason
        for source in ours:
            for sink in theirs:
                levels = dependence(facts, source, sink)
                if levels is not None and levels[0].directions & LATER:
                    if source.root is not sink.root:
                        return "they use buffers that may be the same, unless marked restrict"
                    return "the second may touch memory before the first is done with it"
        return ""

    def _place_between(self, ours: list[Access], theirs: list[Access]) -> str:
        nest = self._facts.nest
        postponed: list[Access] = []
        for inst in self._between:
            effect = effects.effect_of(nest.module, inst)
            is_plain_access = (inst.op == op.Store or inst.op == op.Load) and nest.memory.is_plain(inst)
            if (
                effect > effects.DERIVATIVE
                and effect != effects.DESCRIBES
                and not is_plain_access
                and inst.op != op.Phi
            ):
                return "an instruction between them cannot be moved"
            access = access_of(self._facts, inst)
            waits = inst.op == op.Phi or any(arg in self._after or nest.defines(self.first, arg) for arg in inst.args)
            if access is not None and (waits or any(access.may_conflict(other) for other in ours + postponed)):
                if any(access.may_conflict(other) for other in theirs):
                    return "a load or store between them must stay there"
                waits = True
                postponed.append(access)
            (self._after if waits else self._ahead)[inst] = None
        for inst in self._after:
            if any(arg in self._ahead and not _can_change_block(arg) for arg in inst.args):
                return "an image that is used between them would leave its block"
        return ""

    def _value_obstacle(self, is_at_top: bool) -> str:
        nest, first, second = self._facts.nest, self.first, self.second
        for inst in nest.instructions(second):
            if is_debug(nest.module, inst):
                continue
            is_start = inst.op == op.Phi and inst.block is second.header
            for arg in inst.args:
                is_result = arg.op != op.Label and nest.defines(first, arg)
                if arg in self._after or (
                    is_result and (is_start or not self._facts.evolution.is_invariant(arg, first))
                ):
                    return "the second uses a result of the first"
            if is_at_top and not is_start:
                if any(not nest.defines(second, user) and not is_debug(nest.module, user) for user in inst.users()):
                    return "later code uses a value that the second computes before its test"
        return ""

    def pressure(self, forecast: Forecast) -> int:
        nest, twins = self._facts.nest, self._twins.phis
        body = [inst for inst in nest.instructions(self.first) + nest.instructions(self.second) if inst not in twins]
        held = [value for value in forecast.live_after(self.second) if value not in self._after]
        held += [arg for inst in self._after for arg in forecast.liveness.operands(inst) if arg not in self._after]
        saved = sum([forecast.weight(phi) for phi in twins])  # Their uses make them look like values from outside.
        return forecast.pressure([self.first, self.second], body, held) - saved

    def fuse(self, rewrite: Rewrite) -> None:
        """The first loop's header heads both bodies. The second's continue construct and merge block end them."""
        nest, first, second = rewrite.nest, self.first, self.second
        if nest.module.has_debug_info:
            self._keep_descriptions_apart(rewrite)
        is_at_top = self._tests[0].block is not first.latch
        for inst in nest.instructions(second) if is_at_top else []:
            for user in inst.users() if inst.op != op.Phi else []:
                if not nest.defines(second, user):
                    withdraw(rewrite.context, user)  # Only debug information can use it there.
        entry, gap, exit_block = rewrite.preheader(first), rewrite.own_merge(first), rewrite.own_merge(second)
        for inst in self._ahead:
            inst.move_before(entry.terminator())
        for inst in self._after:
            if inst.op == op.Phi:
                inst.rewrite(op.CopyObject, [first_incoming(inst)])
            inst.move_before(exit_block.terminator())
        for phi in first.header.phis():
            phi.set_args([first_incoming(phi), entry.label, back_edge_value(first, phi), second.latch.label])
        for phi in second.header.phis():
            start = entry_value(second, phi)
            assert start is not None
            phi.set_args([start, entry.label, back_edge_value(second, phi), second.latch.label])
            phi.move_before(first_after_phis(first.header))
        for phi, twin in self._twins.phis.items():
            replace(phi, twin)
        hints = (first.control() | second.control()) & UNROLL_HINTS
        continue_target = second.continue_target
        second.header.body_end().remove()
        dropped = self._tests[1 if is_at_top else 0]
        assert dropped.stay is not None
        dropped.block.terminator().rewrite(op.Branch, [dropped.stay.label])
        retarget(first.latch.terminator(), first.header, second.header)
        retarget(first.header.body_end(), gap, exit_block)
        retarget(self._tests[0].block.terminator(), gap, exit_block)
        retarget(second.latch.terminator(), second.header, first.header)
        first.header.body_end().rewrite(op.LoopMerge, [exit_block.label, continue_target.label], [hints])

    def _keep_descriptions_apart(self, rewrite: Rewrite) -> None:
        """Neither body may show a debugger what the other has assigned so far, or what was assigned between them."""
        context, nest = rewrite.context, rewrite.nest
        between = [inst for inst in self._between if is_debug_value(nest.module, inst)]
        ours, theirs = [assignments_in(nest.module, nest.blocks(loop)) for loop in (self.first, self.second)]
        for inst in nest.instructions(self.second):
            if is_debug(nest.module, inst) and any(arg in self._after for arg in inst.args):
                withdraw(context, inst)
        for inst in between:
            withdraw(context, inst)
        mark_unknown(context, between + theirs, first_after_phis(self.first.header))
        mark_unknown(context, ours, first_after_phis(self.second.header))
        after = first_after_phis(merge_block(self.second.header.body_end()))
        mark_unknown(context, between + theirs, after)
        code = [*nest.instructions(self.first), *self._between, *nest.instructions(self.second)]
        rewrite.reordered.hide(code, first_after_phis(self.first.header), after)


def _can_change_block(value: Inst) -> bool:
    return is_access_chain(value) or is_data(value.result_type())
