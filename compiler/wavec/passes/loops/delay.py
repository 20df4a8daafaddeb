"""`iteration-delay`: in a loop with a divergent branch, the wave takes one side in each trip (Han and Abdelrahman).

for (...) { A; if (c) B else C; D }    becomes

for (...) { if (!waited) A;
            waits = c != majority(c) && !any(waited == 8); waited = waits ? waited + 1 : 0; if (waits) continue;
            if (c) B else C; D }

Outvoted lanes wait, and meanwhile more come to want their side. Then that side runs for more lanes at once.

A lane that waits does nothing, and takes its trip up where it left it: see `resume`. It then branches on its own
condition. So the vote decides only when a lane goes on, and no result depends on it or on which lanes took part.

Nor does progress. A lane's own bit is always in a ballot that it runs, so one that has waited 8 times finds `any`
true, whichever lanes the driver has brought together with it.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Final, NamedTuple, final

from wavec.analysis.calls import inlined_size
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import Loop, LoopNest
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.operands import callee_of, condition_of, execution_model, merge_block, selector_of
from wavec.ir.types import bit_width
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import Machine
from wavec.passes.loops.detach import copying_obstacle
from wavec.passes.loops.resume import Resumption, Way, resume_all, way_to
from wavec.passes.loops.rewrite import Rewrite
from wavec.passes.loops.rounds import Edit, Rounds
from wavec.passes.options import Options
from wavec.passes.subgroups.features import CORE_VERSION, settle_features
from wavec.passes.subgroups.lower import lower_subgroups
from wavec.spirv import op
from wavec.spirv.enums import Capability, ExecutionModel, Scope

_LONGEST_WAIT: Final = 8  # Trips.
_LIGHT: Final = 4  # A side that costs this many times less than the other is not worth a wait.
_INNER_TRIPS: Final = 8
_MOST_CALLED: Final = 10_000
_MOST_TRIED: Final = 4  # Of a loop's branches, from the best down.


class _Choice(NamedTuple):
    """A branch, and the costs of its two sides. The cases of a switch count as its dearest one and the rest."""

    header: Block
    heavy: Inst  # A label.
    heavy_cost: int
    light_cost: int

    def promise(self) -> int:
        return self.heavy_cost + _LIGHT * self.light_cost


def delay_iterations(context: PassContext, options: Options) -> bool:
    module = context.module
    if reason := _why_no_vote(context):
        context.declined(None, reason)
        return False
    chooser = _Chooser(context)
    changed = Rounds(context, options._replace(rounds=1)).run(chooser.choose)
    if chooser.has_chosen:
        settle_features(module, prune=False)
        if "ballot_bit_count" in context.machine.subgroup_lowering:
            lower_subgroups(context)
    return changed


def _why_no_vote(context: PassContext) -> str:
    module = context.module
    if module.version < CORE_VERSION:
        return "the vote needs the capability GroupNonUniformBallot, and so SPIR-V 1.3 and Vulkan 1.1"
    stages = {execution_model(entry_point) for entry_point in module.entry_points}
    if stages != {ExecutionModel.GLCompute} or Capability.Linkage in module.capabilities:
        return "the vote needs subgroup operations, which Vulkan promises only in the compute stage"
    return ""


@final
class _Chooser:
    def __init__(self, context: PassContext) -> None:
        self._context = context
        self._machine = Machine(context)
        self._called: dict[Inst, int] = {}
        self.has_chosen = False

    def choose(self, rounds: Rounds, facts: LoopFacts) -> list[Edit]:
        nest, obstacles = facts.nest, rounds.lane_ties().obstacles(facts)
        choices = self._choices(nest)
        edits: list[Callable[[Rewrite], Resumption]] = []
        for loop in reversed(nest.loops):
            if not rounds.is_free(loop):
                rounds.decline(loop, "a loop inside it votes already")
            elif loop in obstacles:
                rounds.decline(loop, obstacles[loop])
            elif loop not in choices:
                rounds.decline(loop, "it has no divergent branch whose sides both stay in the loop")
            elif (edit := self._best(rounds, nest, loop, choices[loop])) is not None:
                rounds.claim(loop)
                edits.append(edit)
                self.has_chosen = True
        return [partial(resume_all, edits)] if edits else []

    def _best(
        self, rounds: Rounds, nest: LoopNest, loop: Loop, choices: list[_Choice]
    ) -> Callable[[Rewrite], Resumption] | None:
        reason = copying_obstacle(self._context, nest, loop)
        for choice in [] if reason else sorted(choices, key=lambda each: -each.promise())[:_MOST_TRIED]:
            if (way := way_to(nest, loop, choice.header)) is not None:
                self._context.did(choice.header.label, "the wave now takes one side of this branch in each trip")
                return partial(_delay, loop, way, choice)
        rounds.decline(loop, reason or "a lane could not skip the code that leads to its branch")
        return None

    def _choices(self, nest: LoopNest) -> dict[Loop, list[_Choice]]:
        before = [0, *accumulate([self._cost(block) for block in nest.order])]
        repeated = [0] * len(before)  # As `before`, for the inner loops' further trips.
        for loop in nest.loops:
            repeated[loop.stop] += _INNER_TRIPS * (before[loop.stop] - before[loop.start])
        before = [own + more for own, more in zip(before, accumulate(repeated), strict=True)]
        continues = {loop: sorted(map(nest.position, loop.continue_target.predecessors)) for loop in nest.loops}
        found: dict[Loop, list[_Choice]] = {}
        for construct in nest.constructs.all:
            header = construct.header
            around = nest.loop_of(header)
            if around is None or construct.is_loop() or not around.repeats or nest.constructs.in_continue(header):
                continue
            if self._machine.diverges(header.terminator()):
                if (choice := _weigh(nest, around, header, before, continues[around])) is not None:
                    found.setdefault(around, []).append(choice)
        return found

    def _cost(self, block: Block) -> int:
        module, cost = self._context.module, 0
        for inst in block.instructions():
            if inst.op == op.FunctionCall:
                callee = callee_of(inst)
                if callee not in self._called:
                    self._called[callee] = inlined_size(module, module.function_of[callee], _MOST_CALLED)
                cost += self._called[callee]
            elif inst is not block.last and inst is not block.merge() and not is_debug(module, inst):
                cost += self._machine.operations(inst)
        return cost


def _weigh(nest: LoopNest, loop: Loop, header: Block, before: list[int], continues: list[int]) -> _Choice | None:
    """`before` has the cost of all blocks ahead of each position. Where one side continues, the others own the rest."""
    branch, merge = header.terminator(), merge_block(header.body_end())
    end = nest.position(merge)
    starts = sorted({nest.position(target) for target in header.successors if nest.position(target) < end})
    joins = sorted(map(nest.position, merge.predecessors))
    sides: list[tuple[Block, int, bool]] = [(merge, 0, True)] if merge in header.successors else []
    for start, stop in zip(starts, [*starts[1:], end], strict=False):
        is_joining = _has_between(joins, start, stop)
        if is_joining or _has_between(continues, start, stop):
            sides.append((nest.order[start], before[stop] - before[start], is_joining))
    if len(sides) < 2 or bit_width(branch.args[0].type) > 32:
        return None
    rest = 0 if all(side[2] for side in sides) else before[nest.position(loop.continue_target)] - before[end]
    costs = {target.label: cost + (rest if is_joining else 0) for target, cost, is_joining in sides}
    named = branch.args[2:] if branch.op == op.Switch else branch.args[1:]
    heavy = max([label for label in named if label in costs], key=lambda label: costs[label])
    others = sum(costs.values()) - costs[heavy]
    return _Choice(header, heavy, costs[heavy], others) if costs[heavy] else None


def _has_between(positions: list[int], start: int, stop: int) -> bool:
    return bisect_left(positions, start) < bisect_left(positions, stop)


def _delay(loop: Loop, way: Way, choice: _Choice, rewrite: Rewrite) -> Resumption:
    pool, merge = rewrite.context.pool(), choice.header.body_end()
    code = _Code(rewrite, merge)
    is_heavy = code.goes_to(choice.header.terminator(), choice.heavy)
    resumption = Resumption(rewrite, loop, way, merge, rewrite.nest.position(choice.header) + 1)
    counter = resumption.variable(pool.uint(0))
    waited = code.number(op.Load, [counter])
    heavy_wins = code.truth(op.UGreaterThanEqual, [code.count(is_heavy), code.count(code.negated(is_heavy))])
    if choice.light_cost * _LIGHT > choice.heavy_cost:
        has_lost = code.truth(op.LogicalNotEqual, [is_heavy, heavy_wins])
    else:
        has_lost = code.truth(op.LogicalAnd, [is_heavy, code.negated(heavy_wins)])
    overdue = code.count(code.truth(op.UGreaterThanEqual, [waited, pool.uint(_LONGEST_WAIT)]))
    waits = code.truth(op.LogicalAnd, [has_lost, code.truth(op.IEqual, [overdue, pool.uint(0)])])
    longer = code.number(op.Select, [waits, code.number(op.IAdd, [waited, pool.uint(1)]), pool.uint(0)])
    rewrite.module.new_before(merge, op.Store, None, [counter, longer])
    resumption.leave_if(waits, merge)
    return resumption


@final
class _Code:
    """Adds instructions ahead of a branch."""

    def __init__(self, rewrite: Rewrite, position: Inst) -> None:
        self._module = rewrite.module
        self._pool = rewrite.context.pool()
        self._position = position

    def truth(self, opcode: int, args: list[Inst]) -> Inst:
        return self._module.new_before(self._position, opcode, self._pool.bool_type(), args)

    def number(self, opcode: int, args: list[Inst]) -> Inst:
        return self._module.new_before(self._position, opcode, self._pool.unsigned_type(32), args)

    def negated(self, condition: Inst) -> Inst:
        return self.truth(op.LogicalNot, [condition])

    def count(self, condition: Inst) -> Inst:
        """The active lanes in which it holds."""
        module, pool = self._module, self._pool
        word, scope = pool.unsigned_type(32), pool.uint(Scope.Subgroup)
        ballot = module.new_before(
            self._position, op.GroupNonUniformBallot, pool.vector_type(word, 4), [scope, condition]
        )
        return module.new_before(self._position, op.GroupNonUniformBallotBitCount, word, [scope, ballot], [0])

    def goes_to(self, branch: Inst, label: Inst) -> Inst:
        if branch.op == op.BranchConditional:
            return condition_of(branch) if branch.args[1] is label else self.negated(condition_of(branch))
        selector, found = selector_of(branch), self._pool.boolean(False)
        for slot in range(2, len(branch.args)):
            if branch.args[slot] is label:
                bits = branch.literals[slot - 2] & ((1 << bit_width(selector.type)) - 1)
                is_case = self.truth(op.IEqual, [selector, self._pool.scalar(selector.result_type(), bits)])
                found = self.truth(op.LogicalOr, [found, is_case])
        return found
