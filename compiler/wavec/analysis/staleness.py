"""Finds a cached analysis that a pass should have dropped, by making it anew."""

from wavec.analysis.cfg import Cfg
from wavec.analysis.constructs import Construct, Constructs
from wavec.analysis.dominators import Dominators
from wavec.ir.core import Function


def stale_analysis(function: Function) -> str:
    """The name of the first that differs from a new one, or nothing. Each rests on those before it."""
    cfg, dominators, constructs = function.cached_cfg, function.cached_dominators, function.cached_constructs
    if isinstance(cfg, Cfg):
        cached = _edges(function, cfg)  # Read first, since a new one overwrites the edges that the blocks hold.
        if cached != _edges(function, Cfg(function)):
            return "control-flow graph"
    if isinstance(dominators, Dominators):
        if _tree(function, dominators) != _tree(function, Dominators(function)):
            return "dominator tree"
    if isinstance(constructs, Constructs):
        if _nest(function, constructs) != _nest(function, Constructs(function)):
            return "nest of constructs"
    return ""


def _edges(function: Function, cfg: Cfg) -> object:
    return cfg.order, cfg.reachable, [(block.index, block.predecessors, block.successors) for block in function.blocks]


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
