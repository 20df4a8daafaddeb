"""Remove the blocks that cannot run, keeping the stubs that structured control flow needs."""

from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import constructs_of
from wavec.ir.core import Block, Function, Inst
from wavec.ir.edit import append_branch, drop_empty_blocks, erase_block
from wavec.ir.operands import continue_target, merge_block
from wavec.passes.context import PassContext
from wavec.spirv import op


def prune_unreachable(context: PassContext, function: Function) -> bool:
    if len(function.blocks) == 1 or len(cfg_of(function).order) == len(function.blocks):
        return False
    return keep_reachable(context, function, {})


def keep_reachable(context: PassContext, function: Function, decided: dict[Block, Block]) -> bool:
    """Prune as if each block in `decided` went only to the block given. The caller rewrites those branches.

    The function's cached analyses must still describe its blocks; the cache is cleared if anything changes.
    """
    live = _live_blocks(function, decided)
    stubs: dict[Block, Block | None] = {}  # A dead continue target branches to its header; a dead merge block ends.
    for block in function.blocks:
        merge = block.merge() if live[block.index] else None
        if merge is not None:
            if not live[merge_block(merge).index]:
                stubs.setdefault(merge_block(merge), None)
            if merge.op == op.LoopMerge and not live[continue_target(merge).index]:
                stubs[continue_target(merge)] = block
    dead = [block for block in function.blocks if not live[block.index] and not _is_stub(block, stubs)]
    for block in function.blocks:
        if live[block.index]:
            _prune_phis(block, live, decided, stubs)
    _erase(context, dead)
    for block, header in stubs.items():
        if block.first is None:
            _write_stub(context, block, header)
    if dead:
        drop_empty_blocks(function)
    return len(dead) > 0


def _live_blocks(function: Function, decided: dict[Block, Block]) -> list[bool]:
    constructs = constructs_of(function)
    live = [False] * len(function.blocks)
    pending = [function.blocks[0]]
    while pending:
        block = pending.pop()
        if live[block.index]:
            continue
        live[block.index] = True
        if block in decided:
            pending.append(decided[block])
        else:
            pending += block.successors
        merge = block.merge()
        if merge is not None and constructs.in_continue(block) and constructs.in_continue(merge_block(merge)):
            # Every path through a continue construct must lead to the back edge, even one that is never taken.
            pending += [label.parent() for label in merge.args]
    return live


def _is_stub(block: Block, stubs: dict[Block, Block | None]) -> bool:
    if block not in stubs or block.first is not block.last:
        return False
    header, terminator = stubs[block], block.terminator()
    if header is None:
        return terminator.op == op.Unreachable
    return terminator.op == op.Branch and terminator.args[0] is header.label


def _prune_phis(block: Block, live: list[bool], decided: dict[Block, Block], stubs: dict[Block, Block | None]) -> None:
    for phi in block.phis():
        kept: list[Inst] = []
        for slot in range(0, len(phi.args), 2):
            source = phi.args[slot + 1].parent()
            if decided.get(source, block) is block if live[source.index] else _is_stub(source, stubs):
                kept += phi.args[slot : slot + 2]
        if len(kept) < len(phi.args):
            phi.set_args(kept)


def _erase(context: PassContext, dead: list[Block]) -> None:
    values = [inst for block in dead for inst in block.instructions() if inst.use_count]
    for block in dead:
        erase_block(block)
    for value in values:
        if value.use_count:  # By a block that is kept for its structure alone.
            value.replace_uses(context.pool().undef(value.result_type()))


def _write_stub(context: PassContext, block: Block, header: Block | None) -> None:
    if header is None:
        block.append(context.module.new(op.Unreachable, None, []))
        return
    append_branch(context.module, block, header)
    for phi in header.phis():
        phi.append_arg(context.pool().undef(phi.result_type()))
        phi.append_arg(block.label)
