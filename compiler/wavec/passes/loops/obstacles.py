"""What forbids both fusion and fission, which run a loop's instructions in another order."""

from typing import Final

from wavec.analysis.loops.facts import LoopFacts
from wavec.analysis.loops.nest import Loop
from wavec.passes.loops.detach import has_continue
from wavec.spirv.grammar import opcode_name

FEEDS_INVARIANT: Final = "it feeds an invariant output"


def reordering_obstacle(facts: LoopFacts, loop: Loop, allows_continue: bool) -> str:
    effect = loop.effect or loop.ending
    if effect is not None:
        return f"an {opcode_name(effect.op)} must keep its place among the other instructions"
    if facts.feeds_invariant(loop):
        return FEEDS_INVARIANT
    test = facts.trips(loop).sole_test()
    if test is None or (test.block.merge() is not None and test.block is not loop.header):
        return "there is a break, or no exit test"
    if not allows_continue and has_continue(facts.nest, loop):
        return "there is a continue"
    return ""
