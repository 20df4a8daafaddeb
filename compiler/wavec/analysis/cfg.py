"""The control-flow graph of a function."""

from typing import Final, final

from wavec.ir.core import NO_BLOCKS, Block, Function

_UNSEEN: Final = 0
_OPEN: Final = 1
_DONE: Final = 2


@final
class Cfg:
    """Numbers the blocks in layout order, and sets their `index`, `predecessors` and `successors`.

    Each neighbour is listed once however many edges lead to it, and unreachable predecessors are listed too.
    Every branch target must be a label of this function.
    """

    def __init__(self, function: Function) -> None:
        blocks = function.blocks
        for index in range(len(blocks)):
            blocks[index].index = index
            blocks[index].predecessors = NO_BLOCKS
        for block in blocks:
            successors = block.targets()
            has_repeats = False
            for target in successors:
                predecessors = target.predecessors
                if predecessors is NO_BLOCKS:
                    target.predecessors = [block]
                elif predecessors[-1] is block:
                    has_repeats = True
                else:
                    predecessors.append(block)
            block.successors = list(dict.fromkeys(successors)) if has_repeats else successors
        self.order = blocks_in_order(function, follows_merges=False)
        self.reachable = [False] * len(blocks)
        for block in self.order:
            self.reachable[block.index] = True


def blocks_in_order(function: Function, follows_merges: bool) -> list[Block]:
    """The reachable blocks in reverse postorder. A header's continue target and merge block can count as successors."""
    states = [_UNSEEN] * len(function.blocks)
    order: list[Block] = []
    stack = [function.blocks[0]]
    while stack:
        block = stack.pop()
        state = states[block.index]
        if state == _OPEN:
            states[block.index] = _DONE
            order.append(block)
        elif state == _UNSEEN:
            states[block.index] = _OPEN
            stack.append(block)
            for target in block.successors:
                if states[target.index] == _UNSEEN:
                    stack.append(target)
            merge = block.merge() if follows_merges else None
            if merge is not None:
                for label in reversed(merge.args):
                    if states[label.parent().index] == _UNSEEN:
                        stack.append(label.parent())
    order.reverse()
    return order


def cfg_of(function: Function) -> Cfg:
    cached = function.cached_cfg
    if isinstance(cached, Cfg):
        return cached
    cfg = function.cached_cfg = Cfg(function)
    return cfg
