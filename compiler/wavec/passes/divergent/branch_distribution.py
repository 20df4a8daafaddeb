"""Factor the common code, loops and all, out of a divergent branch's arms (Han and Abdelrahman, 2011).

if (c) { A; for (..) x = x * p + 1; S } else { B; for (..) x = x * q + 1; T }    becomes

if (c) { A } else { B };  r = select(c, p, q);  for (..) x = x * r + 1;  if (c) { S } else { T }

It uses the plan and the rewrite of `branch-fusion`, which stops at arms of one short block. Two constructs of the same
shape become one, whose branches take each lane's own condition. So a lane passes through the same blocks as often as
before, and in each it runs its own arm's code, or a merged instruction on its own operands. What else it runs cannot
fault, and it uses none of the results. Arms that hold a subgroup operation, a barrier, an atomic or a call stay apart.
"""

from typing import Final

from wavec.analysis.constructs import put_in_order
from wavec.analysis.memory import accessed_storage
from wavec.ir.core import Block, Inst
from wavec.ir.edit import drop_empty_blocks
from wavec.ir.handles import is_data
from wavec.passes.context import PassContext
from wavec.passes.control.merge_blocks import merge_blocks
from wavec.passes.debug_variables import ReorderedStores
from wavec.passes.divergent.flatten import can_run_anyway
from wavec.passes.divergent.fusion.matching import merging_obstacle
from wavec.passes.divergent.fusion.nests import Arm, match_nests
from wavec.passes.divergent.fusion.plan import Plan
from wavec.passes.divergent.fusion.rewrite import Rewrite
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.preparation import has_branches, prepare
from wavec.passes.divergent.regions import LEAVES_EARLY, Regions, fixed_place, hoist_load, joined_values
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

_MAX_BLOCKS: Final = 96  # In both arms. It also bounds how many of the branches around an instruction look at it.
_MAX_ARM: Final = 4096
_ROUNDS: Final = 6  # In a chain of `else if`, each takes in one more arm.


def distribute_branches(context: PassContext) -> bool:
    if not has_branches(context):
        return False
    changed = prepare(context)
    functions, first_new = context.module.defined_functions(), len(context.module.arena)
    for _ in range(_ROUNDS):
        machine = Machine(context)
        machine.divergence()
        functions = [each for each in functions if _distribute(context, machine, Regions(context, each), first_new)]
        if not functions:
            break
        changed = True
        context.code_changed()
    return changed


def _distribute(context: PassContext, machine: Machine, regions: Regions, first_new: int) -> bool:
    reordered, done = ReorderedStores(context), 0
    for construct, merge in [(each, each.header.body_end()) for each in regions.selections]:
        if regions.place[construct.header] < done or construct.merge in construct.header.successors:
            continue
        if regions.span(construct) > _MAX_BLOCKS:
            obstacle = f"they have more than {_MAX_BLOCKS} blocks"
        elif not (blocks := regions.arms(construct)):
            obstacle = "the branch is a switch" if construct.is_switch else LEAVES_EARLY
        else:
            obstacle = _try_at(context, machine, regions, merge, blocks, reordered)
        if not obstacle:
            done = regions.place[construct.merge]
        elif merge.index < first_new:  # Nobody asked about the branches that this pass made.
            context.declined(merge, f"kept the arms apart: {obstacle}")
    if done:
        drop_empty_blocks(regions.function)
        put_in_order(regions.function)
        merge_blocks(context, regions.function)
    return done > 0


def _try_at(
    context: PassContext,
    machine: Machine,
    regions: Regions,
    merge: Inst,
    blocks: list[list[Block]],
    reordered: ReorderedStores,
) -> str:
    """Gives the obstacle, having changed nothing, or else rewrites the branch."""
    arms = [Arm(machine, regions, each) for each in blocks]
    if obstacle := merging_obstacle(context, machine, merge, [arm.code for arm in arms], _MAX_ARM):
        return obstacle
    if not all(is_data(phi.result_type()) for block in blocks[0] + blocks[1] for phi in block.phis()):
        return "one has a phi of pointers or handles"
    early = _own_parameters(context, arms)
    code = [[inst for inst in arm.code if inst not in early] for arm in arms]
    results, twins = joined_values(merge, blocks), match_nests(arms[0], arms[1])
    nests = [nest.code for arm in arms for nest in arm.nests]
    plans = [Plan(context, machine, code, results, nests, each) for each in ([twins, {}] if twins else [twins])]
    paying = [plan for plan in plans if not plan.objection()]
    if not paying:
        return plans[0].objection()
    best = max(paying, key=lambda plan: plan.saved - plan.added)
    context.did(merge, f"factored out {best.merged} instructions, for about {best.saved - best.added} cycles")
    for load in early:
        hoist_load(context.module, load, merge)
    rewrite = Rewrite(context, best, merge, blocks, reordered)
    rewrite.run()
    regions.function.blocks += rewrite.blocks
    return ""


def _own_parameters(context: PassContext, arms: list[Arm]) -> dict[Inst, None]:
    """The loads of push constants that only one arm reads. Ahead of the branch, one select serves a whole loop."""
    loads = [[inst for inst in arm.code if inst.op == op.Load and can_run_anyway(context, inst)] for arm in arms]
    places = [{fixed_place(load) for load in each} for each in loads]
    own = [load for side in range(2) for load in loads[side] if fixed_place(load) not in places[1 - side]]
    return dict.fromkeys([load for load in own if accessed_storage(load) == StorageClass.PushConstant])
