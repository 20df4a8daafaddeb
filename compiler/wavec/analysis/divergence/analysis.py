"""The questions that the divergence analysis answers."""

from contextvars import ContextVar
from typing import Final, final

from wavec.analysis.divergence import lane_dominance
from wavec.analysis.divergence.affine import NO_STRIDE, is_integer
from wavec.analysis.divergence.assumptions import Assumptions
from wavec.analysis.divergence.scopes import SUBGROUP
from wavec.analysis.divergence.solver import AFFINE, UNIFORM, Cause, Solver
from wavec.ir.core import Block, Inst
from wavec.ir.module import Module
from wavec.ir.types import bit_width

KNOWS_NOTHING: Final = ContextVar("knows_nothing", default=False)
"""Set to make all that a function computes divergent, in order to measure what the analysis is worth."""


@final
class Divergence:
    """A value is uniform if the lanes of one `scope` that compute it together all get the same result.

    The module must be valid. Code that can never run counts as uniform. Only `is_uniform` may be asked once the module
    has changed: it tells what held before, and a new instruction counts as divergent unless it is a constant.
    """

    def __init__(
        self,
        module: Module,
        wave_size: int,
        scope: int = SUBGROUP,
        assumed: Assumptions | None = None,
        ignores_races: bool = False,
    ) -> None:
        """With `ignores_races`, all lanes read the same at one address, as they do on AMD's hardware."""
        self._solver = Solver(module, wave_size, scope, assumed, KNOWS_NOTHING.get())
        self._solver.ignores_races = ignores_races
        self._solver.run()

    def is_uniform(self, value: Inst) -> bool:
        """At its definition. Of a branch, whether lanes go one way; of an OpLoopMerge, whether they leave together."""
        states = self._solver.states
        return states[value.index] == UNIFORM if value.index < len(states) else value.block is None

    def is_affine(self, value: Inst) -> bool:
        """Whether it is not uniform, but some component has a stride."""
        return self._solver.states[value.index] == AFFINE

    def is_uniform_at(self, value: Inst, block: Block) -> bool:
        """At a use in `block`. A phi uses each operand in the predecessor that it comes from."""
        return self.is_uniform(value) and not self._is_stale_at(value, block)

    def stride(self, value: Inst, component: int) -> int | None:
        """By how much an integer grows from one lane to the next at its definition, modulo its width."""
        state = self._solver.states[value.index]
        if state != AFFINE:
            return 0 if state == UNIFORM and is_integer(value) else None
        stride = self._solver.strides[value][component]
        width = bit_width(value.type)
        return None if stride == NO_STRIDE else stride - (stride >> (width - 1) << width)

    def lane_dominates(self, definition: Block, use: Block) -> bool:
        function = definition.function
        return function is use.function and lane_dominance.lane_dominates(self._solver.flows[function], definition, use)

    def cause(self, inst: Inst) -> Cause | None:
        """Why `inst` is not uniform, if it is not."""
        return self._solver.causes.get(inst)

    def _is_stale_at(self, value: Inst, block: Block) -> bool:
        anchor = self._solver.anchors[value.index]
        if anchor is None:
            return False
        function = anchor.function
        return function is not block.function or self._solver.flows[function].leaves_divergent_loop(anchor, block)
