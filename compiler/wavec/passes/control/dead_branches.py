"""Replace branches whose outcome is known with plain ones, and remove the code that can then no longer run.

if (true) { A } else { B }    becomes    A

The edges that go are never taken. Specialization constants count as unknown. A switch that a nested break still needs
stays, with one target, and so does a stub for each merge block and continue target that a header names.
"""

from wavec.analysis.constructs import Construct, Constructs, constructs_of
from wavec.ir.constants import scalar_bits
from wavec.ir.core import Block, Function
from wavec.ir.edit import branch_straight_to
from wavec.ir.operands import default_target, selector_of
from wavec.ir.types import UNKNOWN, bit_width
from wavec.passes.context import PassContext
from wavec.passes.control.unreachable import keep_reachable, prune_unreachable
from wavec.spirv import op


def known_target(block: Block) -> Block | None:
    """The one block to which a conditional branch or switch can go, if that is known."""
    terminator = block.terminator()
    if terminator.op != op.BranchConditional and terminator.op != op.Switch:
        return None
    args = terminator.args
    bits = scalar_bits(args[0])
    if bits == UNKNOWN:
        for slot in range(2, len(args)):
            if args[slot] is not args[1]:
                return None
        return args[1].parent()
    if terminator.op == op.BranchConditional:
        return args[1 if bits else 2].parent()
    width, words = bit_width(args[0].type), terminator.literals
    for case in range(len(args) - 2):
        literal = words[2 * case] | words[2 * case + 1] << 32 if width > 32 else words[case]
        if literal & ((1 << width) - 1) == bits:
            return args[case + 2].parent()
    return args[1].parent()


def remove_dead_branches(context: PassContext, function: Function) -> bool:
    decided: dict[Block, Block] = {}
    for block in function.blocks:
        target = known_target(block)
        if target is not None and _can_decide(constructs_of(function), block):
            decided[block] = target
    if not decided:
        return prune_unreachable(context, function)
    changed = keep_reachable(context, function, decided)
    switches: list[Block] = []
    for block, target in decided.items():
        terminator = block.last
        if terminator is None or terminator.op == op.Branch or terminator.op == op.Unreachable:
            continue  # The block was itself dead.
        if terminator.op == op.Switch:
            changed |= len(terminator.args) > 2
            terminator.rewrite(op.Switch, [selector_of(terminator), target.label])
            switches.append(block)
        elif block.is_loop_header():
            terminator.rewrite(op.Branch, [target.label])
            changed = True
        else:
            branch_straight_to(block, target)
            changed = True
    if changed:
        function.control_flow_changed()
    if switches and _unwrap_switches(function, switches):
        changed = True
    if changed:
        prune_unreachable(context, function)  # Stubs whose header is one no longer.
        _restore_block_order(function)
    return changed


def _restore_block_order(function: Function) -> None:
    """With fewer edges, a block may have gained a dominator that is laid out after it."""
    order = constructs_of(function).order
    if order != function.blocks:
        function.blocks = list(order)
        function.control_flow_changed()


def _unwrap_switches(function: Function, headers: list[Block]) -> bool:
    """Dissolve the switches without cases that no break needs."""
    constructs = constructs_of(function)
    needless: list[Block] = []
    for header in headers:
        construct = constructs.headed_by(header)
        if construct is not None and _has_plain_exits(constructs, construct, 1):
            needless.append(header)
    for header in needless:
        branch_straight_to(header, default_target(header.terminator()))
    if needless:
        function.control_flow_changed()
    return len(needless) > 0


def _can_decide(constructs: Constructs, block: Block) -> bool:
    if constructs.in_continue(block):  # The way to the back edge must stay.
        return False
    construct = constructs.headed_by(block)
    if construct is None or construct.is_switch or construct.is_loop():
        return True
    return _has_plain_exits(constructs, construct, 2)


def _has_plain_exits(constructs: Constructs, construct: Construct, most: int) -> bool:
    """Whether the construct is left only by falling off the end of its arms, so that it needs no merge instruction."""
    exits = construct.merge.predecessors
    return len(exits) <= most and all(
        block is construct.header
        or (constructs.around(block) is construct and block.terminator().op == op.Branch and block.merge() is None)
        for block in exits
    )
