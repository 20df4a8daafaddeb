"""Edits to branches, loops and blocks."""

from functools import partial

from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import Construct, Constructs, constructs_of
from wavec.ir.core import Block, Inst
from wavec.ir.edit import absorb, branch_straight_to
from wavec.ir.operands import branch_target, merge_block
from wavec.reducer.draft import Change, Draft
from wavec.spirv import op
from wavec.spirv.opcode_traits import IS_BRANCH


def skip_constructs(draft: Draft) -> list[Change]:
    """A selection, a switch or a loop goes with all that it holds."""

    def skip(header: Block, end: Block) -> None:
        branch_straight_to(header, end)
        draft.reshaped(header.function)

    return [partial(skip, block, merge_block(merge)) for block in draft.blocks() if (merge := block.merge())]


def force_branches(side: int, draft: Draft) -> list[Change]:
    """A branch always goes to its first target, or for a `side` of -1 to its last. A loop keeps its exits."""

    def force(block: Block) -> None:
        branch_straight_to(block, block.targets()[side])
        draft.reshaped(block.function)

    exits = {merge_block(merge) for block in draft.blocks() if (merge := block.merge()) and block.is_loop_header()}
    return [
        partial(force, block)
        for block in draft.blocks()
        if len(targets := block.targets()) > (block.merge() is None)
        and not block.is_loop_header()
        and (block.merge() is not None or exits.isdisjoint(targets))
    ]


def drop_cases(draft: Draft) -> list[Change]:
    def drop(switch: Inst, case: int) -> None:
        words = len(switch.literals) // (len(switch.args) - 2)
        literals = switch.literals[: case * words] + switch.literals[(case + 1) * words :]
        switch.rewrite(op.Switch, switch.args[: case + 2] + switch.args[case + 3 :], literals)
        draft.reshaped(switch.parent().function)

    switches = [block.terminator() for block in draft.blocks() if block.terminator().op == op.Switch]
    return [partial(drop, switch, case) for switch in switches for case in range(len(switch.args) - 2)]


def unwrap_loops(draft: Draft) -> list[Change]:
    """The body runs once, to its end: it neither breaks nor continues."""

    def unwrap(constructs: Constructs, loop: Construct, latch: Block) -> None:
        for way_out in filter(None, (loop.merge, loop.continue_target)):
            for block in way_out.predecessors:
                around, others = (
                    constructs.controlling(block),
                    [each for each in block.targets() if each is not way_out],
                )
                if others and way_out in block.targets():
                    branch_straight_to(block, others[0])
                elif not others and around is not None and around is not loop and block is not latch:
                    branch_straight_to(block, around.merge)
        branch_straight_to(latch, loop.merge)
        branch_straight_to(loop.header, loop.header.targets()[0])
        draft.reshaped(latch.function)

    return [
        partial(unwrap, constructs, loop, latch)
        for constructs in map(constructs_of, draft.module.defined_functions())
        for loop in constructs.all
        for latch in loop.header.predecessors
        if constructs.controlling(latch) is loop
    ]


def drop_exits(draft: Draft) -> list[Change]:
    """Of a loop, or of the shader: a discard, for one, becomes a return."""

    def stay(block: Block, target: Block) -> None:
        block.terminator().rewrite(op.Branch, [target.label])
        draft.reshaped(block.function)

    changes: list[Change] = []
    for block in draft.blocks():
        last = block.terminator()
        if block.is_loop_header() or (last.op == op.BranchConditional and block.merge() is None):
            changes += [partial(stay, block, target) for target in block.targets() if last.op != op.Branch]
        elif not IS_BRANCH[last.op] and last.op not in (op.Return, op.ReturnValue, op.Unreachable):
            changes.append(partial(last.rewrite, op.Return, []))
    return changes


def join_blocks(draft: Draft) -> list[Change]:
    """A block takes in the one that only it leads to."""

    def join(block: Block) -> None:
        successor = branch_target(block.terminator())
        is_plain = successor.merge() is None and successor.terminator().op in (op.Branch, op.BranchConditional)
        if (is_plain or block.merge() is None) and not (_has_role(block) and _has_role(successor)):
            absorb(block, successor)
            draft.reshaped(block.function)

    changes: list[Change] = []
    for function in draft.module.defined_functions():
        if len(cfg_of(function).order) < len(function.blocks):
            changes.append(partial(draft.reshaped, function))
        changes += [
            partial(join, block)
            for block in cfg_of(function).order
            if block.terminator().op == op.Branch and block.successors[0].predecessors == [block]
        ]
    return changes


def hoist_blocks(draft: Draft) -> list[Change]:
    """One arm of a branch, or the whole body of a loop, runs before the branch instead."""

    def hoist(block: Block, arm: Block) -> None:
        exit_label = arm.terminator().args[0]
        for inst in arm.instructions()[:-1]:
            inst.move_before(block.body_end())
        arm.terminator().remove()
        last = block.terminator()
        last.set_args([exit_label if arg is arm.label else arg for arg in last.args])
        arm.label.replace_uses(block.label)
        draft.reshaped(block.function)

    return [
        partial(hoist, block, arm)
        for function in draft.module.defined_functions()
        for block in cfg_of(function).order
        for arm in block.successors
        if len(block.successors) > 1 and arm.predecessors == [block] and not arm.phis()
        if arm.terminator().op == op.Branch and (arm.successors == [block] or not _has_role(arm))
    ]


def _has_role(block: Block) -> bool:
    return any(user.op in (op.SelectionMerge, op.LoopMerge) for user in block.label.users())
