"""Structured control flow.

The rules speak of a graph in which a header also has edges to its merge block and its continue target. Dominance in
that graph puts each block in one innermost region, and then each branch is judged alone, from the regions at its ends.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from wavec.analysis.graph import DominatorTree, reverse_postorder
from wavec.ir.core import Block, Function, Inst
from wavec.ir.operands import (
    continue_target,
    default_target,
    false_label,
    merge_block,
    merge_label,
    true_label,
)
from wavec.spirv import op
from wavec.spirv.enums import ExecutionMode
from wavec.validator.context import Context
from wavec.validator.stage_limits import functions_with_mode

_MAX_DEPTH: Final = 1023

_BODY: Final = 0
_SELECTION: Final = 1
_SWITCH: Final = 2
_CASE: Final = 3
_LOOP: Final = 4
_CONTINUE: Final = 5
_KIND_NAMES: Final = ("function", "selection", "switch", "case", "loop", "continue construct of the loop")


@final
@mypyc_attr(acyclic=True)
class _Region:
    """A construct. The header of a case is its switch's, and that of a continue construct its loop's."""

    def __init__(self, kind: int, header: Block, outer: _Region | None) -> None:
        self.kind = kind
        self.header = header
        self.depth: int = 0 if outer is None else outer.depth + (0 if kind == _CASE else 1)
        # The headers of the innermost loop, and of the innermost loop or switch.
        self.loop: Block | None = header if kind >= _LOOP else None if outer is None else outer.loop
        self.breakable: Block | None = header if kind >= _SWITCH else None if outer is None else outer.breakable
        self.continuing: bool = kind == _CONTINUE or (kind != _LOOP and outer is not None and outer.continuing)
        self.within_continue: bool = kind == _CONTINUE or (outer is not None and outer.within_continue)


@final
@mypyc_attr(acyclic=True)
class _Node:
    def __init__(self, block: Block, region: _Region) -> None:
        self.block = block
        self.merge = block.merge()
        self.rank = -1  # In reverse postorder; -1 if unreachable.
        self.merge_of: Block | None = None
        self.continue_of: Block | None = None
        self.case_of: Block | None = None
        self.around = region
        self.inside = region  # Where its branches start: the construct that it heads, if any.
        self.back_edges = 0
        self.announced = False  # Whether a merge instruction or an earlier choice has named it.
        self.falls_to: Block | None = None
        self.fallen_into = False
        self.case_start = block  # In a case construct, its first block.


def check_structure(context: Context, function: Function) -> None:
    _Structure(context, function).check()


@final
class _Structure:
    def __init__(self, context: Context, function: Function) -> None:
        self.context = context
        body = _Region(_BODY, function.blocks[0], None)
        self.nodes = [_Node(block, body) for block in function.blocks]

    def check(self) -> None:
        """Each step relies on those before it."""
        nodes, faults = self.nodes, self.context.faults
        known = len(faults)
        edges = [self._declare(node) for node in nodes]
        if len(faults) > known:
            return
        order = reverse_postorder(edges, 0)
        for rank in range(len(order)):
            nodes[order[rank]].rank = rank
        self._check_back_edges()
        if len(order) < len(nodes):
            self._check_unreachable_cycles()
        if len(faults) > known:
            return
        parents = DominatorTree(edges, order).parent
        for index in order:
            self._place(nodes[index], nodes[parents[index]] if index else None)
        if len(faults) > known:
            return
        for index in order:
            self._check_branches(nodes[index])
        for index in order:
            if len(faults) == known and nodes[index].inside.kind == _SWITCH:
                self._check_case_order(nodes[index].block.terminator())

    def _declare(self, node: _Node) -> list[int]:
        """Record what a header declares, and return the block's edges."""
        block, merge = node.block, node.merge
        edges = [target.index for target in reversed(block.successors)]
        if merge is not None:
            end = self.nodes[merge_block(merge).index]
            if merge.op == op.LoopMerge and (end is node or merge_block(merge) is continue_target(merge)):
                self._fault(merge, "merge-block", "the merge block must differ from the header and the continue target")
            elif end.merge_of is not None:
                self._fault(merge, "merge-block", f"{_name(end.block)} already merges {_name(end.merge_of)}")
            end.merge_of = block
            if merge.op == op.LoopMerge:
                edges.append(continue_target(merge).index)
            edges.append(end.block.index)
        return edges

    def _check_back_edges(self) -> None:
        nodes = self.nodes
        for node in nodes:
            for block in node.block.successors:
                target = nodes[block.index]
                if 0 <= target.rank <= node.rank:
                    target.back_edges += 1
                    if not block.is_loop_header():
                        message = f"this branches back to {_name(block)}, which is not a loop header"
                        self._fault(node.block.terminator(), "back-edge", message)
        for node in nodes:
            merge = node.merge
            if merge is not None and merge.op == op.LoopMerge and node.rank >= 0 and node.back_edges != 1:
                self._fault(merge, "back-edge", f"a loop needs one block that branches back, not {node.back_edges}")

    def _check_unreachable_cycles(self) -> None:
        """Peel off the blocks that nothing leads to. Loop headers go first, so what stays is behind another cycle."""
        waiting = {node.block: len(node.block.predecessors) for node in self.nodes if node.rank < 0}
        ready = [block for block, count in waiting.items() if not count or block.is_loop_header()]
        while ready:
            block = ready.pop()
            del waiting[block]
            for target in block.successors:
                if target in waiting and not target.is_loop_header():
                    waiting[target] -= 1
                    if not waiting[target]:
                        ready.append(target)
        if waiting:
            self._fault(next(iter(waiting)).label, "back-edge", "a cycle with no loop header leads to this block")

    def _place(self, node: _Node, dominator: _Node | None) -> None:
        block = node.block
        if dominator is not None:
            above = dominator.block
            if node.merge_of is not None and self.nodes[node.merge_of.index].rank < 0:
                node.merge_of = None
            if node.merge_of is above:
                node.around = dominator.around
            elif node.continue_of is above:
                node.around = _Region(_CONTINUE, above, dominator.around)
            elif node.case_of is above:
                node.around = _Region(_CASE, above, dominator.inside)
            else:
                node.around = dominator.inside
            if node.case_of is not above:
                node.case_start = dominator.case_start
            self._check_dominated(node, above, node.merge_of, "merge block")
            self._check_dominated(node, above, node.continue_of, "continue target")
            self._check_dominated(node, above, node.case_of, "case")
        node.inside = node.around
        if node.merge is not None:
            self._open(node, node.merge)
        elif block.terminator().op == op.Switch:
            self._fault(block.terminator(), "missing-merge", "a switch needs an OpSelectionMerge")

    def _check_dominated(self, node: _Node, dominator: Block, header: Block | None, role: str) -> None:
        if header is not None and header is not dominator:
            message = f"the {role} {_name(node.block)} can be reached other than from within this construct"
            self._fault(header.body_end(), "dominance", message)

    def _open(self, node: _Node, merge: Inst) -> None:
        block = node.block
        kind = _SELECTION
        if merge_block(merge).index == 0:
            self._fault(merge, "dominance", "the first block of a function cannot be a merge block")
        if merge.op == op.LoopMerge:
            target = self.nodes[continue_target(merge).index]
            kind = _CONTINUE if target is node else _LOOP
            if target is not node:
                self._claim(node, target, target.continue_of, "continue target")
                target.continue_of = block
        elif block.terminator().op == op.Switch:
            kind = _SWITCH
            for successor in block.successors:
                if successor.label is not merge_label(merge):
                    target = self.nodes[successor.index]
                    self._claim(node, target, target.case_of, "case")
                    target.case_of = block
        node.inside = _Region(kind, block, node.around)
        if node.inside.depth == _MAX_DEPTH + 1:
            self.context.error(merge, "limit.nesting", f"control flow may nest {_MAX_DEPTH} deep")

    def _claim(self, header: _Node, target: _Node, owner: Block | None, role: str) -> None:
        if owner is not None or target.rank <= header.rank:
            message = f"the {role} {_name(target.block)} is not inside this construct"
            self._fault(header.block.body_end(), "dominance", message)

    def _check_branches(self, node: _Node) -> None:
        block, merge, region = node.block, node.merge, node.inside
        terminator = block.terminator()
        if merge is not None:
            for label in merge.args:
                self.nodes[label.parent().index].announced = True
        if not block.successors and region.within_continue:
            self._fault(terminator, "continue", "every path through a continue construct must reach its back edge")
        is_latch = False
        for successor in block.successors:
            is_latch = is_latch or self.nodes[successor.index].rank <= node.rank
        new_targets = 0
        for successor in block.successors:
            target = self.nodes[successor.index]
            self._check_branch(node, target, is_latch)
            if terminator.op != op.Branch and not target.announced:
                target.announced = True
                new_targets += 1
        if new_targets > 1 and (merge is None or merge.op == op.LoopMerge):
            message = "a branch with two targets needs an OpSelectionMerge, unless one is a break or a continue"
            self._fault(terminator, "missing-merge", message)

    def _check_branch(self, node: _Node, target: _Node, is_latch: bool) -> None:
        region, terminator = node.inside, node.block.terminator()
        if target.rank <= node.rank:
            if region.kind != _CONTINUE or region.header is not target.block:
                message = f"the back edge to {_name(target.block)} must end that loop's continue construct"
                self._fault(terminator, "continue", message)
            return
        ended = target.merge_of
        if ended is not None and ended is region.loop:
            allowed = is_latch or not region.continuing
        elif is_latch:
            allowed = False
        elif ended is not None:
            allowed = ended is region.header or ended is region.breakable
        elif target.continue_of is not None:
            allowed = target.continue_of is region.loop
        elif target.case_of is not None:
            allowed = target.case_of is region.header
            if allowed and region.kind == _CASE:
                self._fall_through(self.nodes[node.case_start.index], target, terminator)
        else:
            allowed = target.around is region
        if not allowed:
            where = f"the {_KIND_NAMES[region.kind]} at {_name(region.header)}"
            message = f"the branch from {where} to {_name(target.block)} is no structured entry, break or continue"
            self._fault(terminator, "branch", message)

    def _fall_through(self, case: _Node, target: _Node, branch: Inst) -> None:
        if case.falls_to is not target.block:
            if case.falls_to is not None:
                self._fault(branch, "fall-through", f"the case {_name(case.block)} falls through to two cases")
            elif target.fallen_into:
                self._fault(branch, "fall-through", f"two cases fall through to {_name(target.block)}")
        case.falls_to = target.block
        target.fallen_into = True

    def _check_case_order(self, switch: Inst) -> None:
        """A case falls only into the next one listed, perhaps by way of a default that has no literal of its own."""
        header, default = switch.parent(), default_target(switch)
        cases = [label.parent() for label in switch.args[2:]]
        default_is_listed = default in cases
        for position in range(len(cases)):
            node = self.nodes[cases[position].index]
            target = node.falls_to if node.case_of is header else None
            if target is default and not default_is_listed:
                target = self.nodes[default.index].falls_to
            following = cases[position + 1] if position + 1 < len(cases) else None
            if target is not None and following is not target and following is not node.block:
                message = f"the case {_name(node.block)} falls through to {_name(target)}, which must be listed next"
                self._fault(switch, "fall-through", message)

    def _fault(self, inst: Inst, rule: str, message: str) -> None:
        self.context.error(inst, f"structure.{rule}", message)


def check_maximal_reconvergence(context: Context) -> None:
    """Under MaximallyReconvergesKHR, paths may join only where the structure says that they do."""
    module = context.module
    if "SPV_KHR_maximal_reconvergence" not in module.extensions:
        return
    having = functions_with_mode(context, frozenset([ExecutionMode.MaximallyReconvergesKHR]))
    for function in context.call_graph.reached_from([f for f in module.functions if f.definition in having]):
        joins: set[Inst] = set()
        for block in function.blocks:
            merge, terminator = block.merge(), block.terminator()
            if merge is not None:
                joins.update(merge.args)
            if terminator.op == op.Switch:
                joins.update(terminator.args)
            elif terminator.op == op.BranchConditional and true_label(terminator) is false_label(terminator):
                context.error(terminator, "cfg.same-targets", "under maximal reconvergence the two targets must differ")
        for block in function.blocks:
            if len(block.predecessors) > 1 and block.label not in joins and not block.is_loop_header():
                message = "under maximal reconvergence paths join only at a loop header, merge, continue target or case"
                context.error(block.label, "structure.reconvergence", message)


def _name(block: Block) -> str:
    return f"%{block.label.id}"
