"""Split a divergent region, so that each part holds only its own values (after Carrillo, Siegel and Li, 2009).

a = load p; b = load q; if (u && d) { A(a) } else { B(b) }    becomes, with a uniform u,

if (u) { if (d) { a = load p; A(a) } else { b = load q; B(b) } } else { b = load q; B(b) }

The paper gives each arm a kernel of its own. Here the arms stay in one shader, and the registers of `a` and `b` are
never needed at once. The new branch only decides early what the old one would have, so a lane runs the same arm even if
`u` is not uniform after all. A value moves only into an arm that holds all its uses, and a load passes nothing that may
write what it reads. Arms in which it matters which lanes run together are left alone.
"""

from functools import partial
from typing import Final

from wavec.ir.core import Block, Inst
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.preparation import has_branches, prepare
from wavec.passes.divergent.regions import Regions
from wavec.passes.divergent.splitting.arrays import arrays_for_one_arm, unroll_over
from wavec.passes.divergent.splitting.conditions import join_short_circuits, split_conditions
from wavec.passes.divergent.splitting.inputs import Inputs

_CONDITION_ROUNDS: Final = 3  # Each can double an arm.
_INPUT_ROUNDS: Final = 8  # Each takes a value one level deeper.


def split_branches(context: PassContext) -> bool:
    if not has_branches(context):
        return False
    module = context.module
    changed = prepare(context)
    if arrays := arrays_for_one_arm(context):
        changed |= prepare(context, partial(unroll_over, arrays))
    changed |= join_short_circuits(context, Machine(context))
    undecided: set[Block] = set()  # The arms of the new uniform branches that hold the old ones.
    for _ in range(_CONDITION_ROUNDS):
        if not split_conditions(context, Machine(context), undecided):
            break
        changed = True
    remarked: set[Inst] = set()
    for _ in range(_INPUT_ROUNDS):
        machine = Machine(context)
        context.code_changed()
        plans = [Inputs(context, machine, Regions(context, each), undecided) for each in module.defined_functions()]
        if True not in [plan.sink(remarked) for plan in plans]:
            break
        changed = True
    return changed
