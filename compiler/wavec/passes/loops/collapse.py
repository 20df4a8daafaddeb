"""`loop-collapse`: make one loop of a nest whose inner loop lanes leave in different trips.

for (row) { A; for (k = first[row]; k < last[row]; k++) B; C }    becomes

for (;;) { if (!inside) { test row; A; k = first[row] }
           inside = k < last[row]; if (inside) { B; k++; continue }
           C; row++ }

In the nest, a lane with a short row waits until the wave's longest row is done. Now it starts its next row at once, so
the wave makes as many trips as its busiest lane does in all. In return, the wave runs A and C in many more trips.

The inner loop's back edge becomes a way round the outer loop that skips everything else, so each lane runs the same
instructions in the same order: see `resume`. Only the lanes beside it change, and `lanes` finds where that shows.
"""

from collections.abc import Callable
from functools import partial
from typing import Final

from wavec.analysis.calls import with_callers
from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import Loop, has_loops
from wavec.ir.edit import first_after_phis
from wavec.ir.operands import callee_of
from wavec.passes.context import PassContext
from wavec.passes.inline.inliner import inline_calls
from wavec.passes.loops.detach import copying_obstacle, detach, open_breakable
from wavec.passes.loops.resume import Resumption, Way, resume_all, way_to
from wavec.passes.loops.rewrite import Rewrite, retarget
from wavec.passes.loops.rounds import Edit, Rounds
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import Capability

_MOST_INNER_LOOPS: Final = 4  # Every trip may have to pass through all of them.


def collapse_loops(context: PassContext, options: Options) -> bool:
    rounds, changed = Rounds(context, options), False
    if _has_nest_across_a_call(rounds):
        remarks, context.remarks = context.remarks, None
        changed = inline_calls(context, Options(callees="simplify"))
        context.remarks = remarks
    return rounds.run(_choose) or changed


def _has_nest_across_a_call(rounds: Rounds) -> bool:
    """Whether a loop that could be collapsed calls a function with a loop that lanes may leave apart."""
    module = rounds.context.module
    looping = [function for function in module.functions if has_loops(function)]
    if len(looping) < 2 or Capability.Shader not in module.capabilities:
        return False
    nests = [rounds.facts_of(function) for function in looping]
    uneven = [loop for facts in nests for loop in facts.nest.loops if loop.ending or _is_divergent(rounds, loop)]
    callees = with_callers(module, {loop.header.function for loop in uneven})
    for facts in nests:
        obstacles = rounds.lane_ties().obstacles(facts)
        for block in facts.nest.order:
            loop = facts.nest.loop_of(block)
            for inst in block.instructions() if loop is not None and loop not in obstacles else []:
                if inst.op == op.FunctionCall and module.function_of[callee_of(inst)] in callees:
                    return True
    return False


def _is_divergent(rounds: Rounds, loop: Loop) -> bool:
    return loop.repeats and rounds.target.wave_size > 1 and not rounds.divergence().is_uniform(loop.header.body_end())


def _choose(rounds: Rounds, facts: LoopFacts) -> list[Edit]:
    context, nest, obstacles = rounds.context, facts.nest, rounds.lane_ties().obstacles(facts)
    edits: list[Callable[[Rewrite], Resumption]] = []
    divergent: dict[Loop, list[Loop]] = {}  # By the loop around them.

    def decline(loop: Loop, reason: str) -> None:
        if rounds.number == 0:  # Later rounds see what is left of the loops that were collapsed.
            rounds.decline(loop, reason)

    for loop in nest.loops:
        outer = loop.parent
        if outer is None or not outer.repeats:
            if not loop.has_inner_loops:
                decline(loop, obstacles.get(loop, "no loop that repeats is around it"))
        elif outer in obstacles:
            decline(loop, f"not collapsed: {obstacles[outer]}")
        elif not _is_divergent(rounds, loop):
            decline(loop, "it is uniform: all lanes leave it in the same trip")
        else:
            divergent.setdefault(outer, []).append(loop)
    for outer in reversed(nest.loops):
        loops = divergent.get(outer, []) if rounds.is_free(outer) else []
        for inner in loops:
            if len(loops) > _MOST_INNER_LOOPS:
                decline(inner, f"the loop around it has more than {_MOST_INNER_LOOPS} divergent loops")
            elif (way := way_to(nest, outer, inner.header)) is None:
                decline(inner, "a lane could not skip the code that leads to it")
            elif reason := copying_obstacle(context, nest, inner) or copying_obstacle(context, nest, outer):
                decline(inner, f"not collapsed: {reason}")
            else:
                context.did(inner.header.label, "collapsed into the loop around it")
                rounds.claim(outer)
                edits.append(partial(_collapse, outer, inner, way))
                break
    return [partial(resume_all, edits)] if edits else []


def _collapse(outer: Loop, inner: Loop, way: Way, rewrite: Rewrite) -> Resumption:
    """One trip of the inner loop stands in a switch without cases, which both its breaks and its back edge leave."""
    module, pool = rewrite.module, rewrite.context.pool()
    trip = detach(rewrite, inner)
    trip.header.body_end().remove()
    again, start = rewrite.block(), rewrite.block()
    retarget(trip.latch.terminator(), trip.header, again)
    rewrite.branch(again, trip.exit)
    open_breakable(rewrite, start, trip.header, trip.exit)
    retarget(trip.entry.terminator(), trip.header, start)
    point = trip.entry.terminator()
    resumption = Resumption(rewrite, outer, way, point, inner.start)
    repeats = rewrite.variable(pool.boolean(False))
    rewrite.store_at_end(start, repeats, pool.boolean(False))
    rewrite.store_at_end(again, repeats, pool.boolean(True))
    for variable in trip.results:
        rewrite.begin_life(variable, point)
    after = first_after_phis(trip.exit)
    resumption.leave_if(module.new_before(after, op.Load, pool.bool_type(), [repeats]), after)
    return resumption
