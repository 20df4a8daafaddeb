"""Finds a cached analysis that a pass should have dropped, by making it anew."""

from wavec.analysis.cfg import Cfg
from wavec.analysis.constructs import Construct, Constructs
from wavec.analysis.dominators import Dominators
from wavec.ir.core import Function


def stale_analysis(function: Function) -> str:
    """The name of the first that differs from a new one, or nothing. Each rests on those before it."""
    cfg, dominators, constructs = function.cached_cfg, function.cached_dominators, function.cached_constructs
    if isinstance(cfg, Cfg) and not _is_current(function, cfg):
        return "control-flow graph"
    if isinstance(dominators, Dominators):
        if _tree(function, dominators) != _tree(function, Dominators(function)):
            return "dominator tree"
    if isinstance(constructs, Constructs):
        if _nest(function, constructs) != _nest(function, Constructs(function)):
            return "nest of constructs"
    return ""


def _is_current(function: Function, cfg: Cfg) -> bool:
    """The order of a block's successors does not count: `fold` swaps a branch's targets and keeps the cache."""
    cached, successors = _edges(function, cfg), [block.successors for block in function.blocks]
    current = _edges(function, Cfg(function))
    for block, targets in zip(function.blocks, successors, strict=True):
        block.successors = targets  # A new graph overwrites these, and checking must not change the output.
    return cached == current


def _edges(function: Function, cfg: Cfg) -> object:
    edges = [(block.index, block.predecessors, set(block.successors)) for block in function.blocks]
    return set(cfg.order), cfg.reachable, edges


def _tree(function: Function, dominators: Dominators) -> object:
    return [(dominators.parent(block), dominators.frontier(block)) for block in function.blocks]


def _nest(function: Function, constructs: Constructs) -> object:
    return constructs.order, [
        (_outline(constructs.around(block)), _outline(constructs.headed_by(block)), constructs.in_continue(block))
        for block in function.blocks
    ]


def _outline(construct: Construct | None) -> object:
    if construct is None:
        return None
    return construct.header, construct.merge, construct.continue_target, construct.is_switch
