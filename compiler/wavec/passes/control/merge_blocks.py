"""Join a block with its successor when it is that block's only way in, and structured control flow allows.

%a: X; branch %b; %b: Y    becomes    %a: X; Y

The second always runs right after the first, and in the same lanes, unless it is where a loop or a switch reconverges.
"""

from wavec.analysis.constructs import Construct, constructs_of
from wavec.ir.core import Block, Function
from wavec.ir.edit import absorb, drop_empty_blocks
from wavec.ir.operands import branch_target
from wavec.passes.context import PassContext
from wavec.spirv import op


def merge_blocks(context: PassContext, function: Function) -> bool:
    if len(function.blocks) == 1:
        return False
    constructs = constructs_of(function)
    ends: dict[Block, Construct] = {}  # Merge blocks and continue targets, with their constructs.
    for construct in constructs.all:
        ends[construct.merge] = construct
    for construct in constructs.all:
        if construct.continue_target is not None:
            ends[construct.continue_target] = construct
    changed = False
    loop_headers = [construct.header for construct in constructs.all if construct.is_loop()]
    for block in constructs.order + loop_headers:  # Again, once their continue constructs may be single blocks.
        while block.last is not None and block.terminator().op == op.Branch:
            successor = branch_target(block.terminator())
            if len(successor.predecessors) != 1 or successor is block:
                break
            if block.is_loop_header() and not _can_end_loop_header(successor):
                break
            ended = ends.get(successor)
            if ended is not None:
                if block in ends or constructs.controlling(block) is not ended or not _can_take_role(ended, successor):
                    break
                if block is ended.header and block not in successor.targets():
                    break  # A header can be its own continue target only in a loop of one block.
                ends[block] = ended
            absorb(block, successor)
            changed = True
    if changed:
        drop_empty_blocks(function)
    return changed


def _can_end_loop_header(block: Block) -> bool:
    return block.merge() is None and block.terminator().op in (op.Branch, op.BranchConditional)


def _can_take_role(construct: Construct, end: Block) -> bool:
    """Whether a block directly inside `construct` may become its merge block or continue target.

    A block that leaves a loop or switch must stay apart from the merge block, where more lanes would run it together.
    """
    return end is construct.continue_target or not (construct.is_loop() or construct.is_switch)
