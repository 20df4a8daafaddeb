"""What rules are given: a private copy of the module, and the analyses that they share."""

from __future__ import annotations

from typing import final

from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.divergence.inputs import InputStrides
from wavec.analysis.divergence.scopes import WORKGROUP
from wavec.ir.constants import IS_KNOWN
from wavec.ir.core import Function
from wavec.ir.module import Module
from wavec.ir.operands import condition_of, control_mask, merge_label
from wavec.linter.assumptions import assumptions_for
from wavec.linter.hits import Hits
from wavec.linter.outline import Outline
from wavec.passes.context import PassContext
from wavec.passes.pipeline import INTO_SSA
from wavec.passes.steps import Step
from wavec.spirv import op
from wavec.spirv.enums import FunctionControl


@final
class Subject:
    """Rules read `module` and never change it. They report to `hits`, and to `unchecked` what they cannot judge."""

    def __init__(self, module: Module, spirv: bytes, outline: Outline, wave_size: int) -> None:
        self.module = module
        self.spirv = spirv
        self.wave_size = wave_size
        self.hits = Hits(module)
        self.unchecked: list[str] = []
        self.outline = outline
        self._divergences: dict[int, Divergence] = {}

    def workgroup_shape(self) -> list[int] | None:
        return InputStrides(self.module, self.wave_size, WORKGROUP).workgroup_shape()

    def divergence(self, scope: int) -> Divergence:
        """Under the lint's assumptions."""
        if scope not in self._divergences:
            # Comparisons with the workgroup's size guard barriers, so only then are they worth looking for.
            shape = self.workgroup_shape() if op.ControlBarrier in self.outline.opcodes else None
            assumed = assumptions_for(self.module, scope, shape)
            self._divergences[scope] = Divergence(self.module, self.wave_size, scope, assumed)
        return self._divergences[scope]


def bring_into_values(module: Module, hits: Hits) -> None:
    """Inline calls and turn locals into values, so that analyses can see through them."""
    context = PassContext(module, None, True)
    Step("strip-debug").run(context)
    hits.tag_instructions()
    for function in module.functions:
        function.definition.literals = [control_mask(function.definition) & ~FunctionControl.DontInline]
    for step in INTO_SSA:
        if step.is_due(context):
            step.run(context)
    for function in module.defined_functions():
        _cut_false_back_edges(function)


def _cut_false_back_edges(function: Function) -> None:
    """`do { } while (false)` must keep its back edge to be valid SPIR-V, but it does not repeat."""
    for block in function.blocks:
        branch = block.terminator()
        if branch.op != op.BranchConditional or not IS_KNOWN[condition_of(branch).op]:
            continue
        condition, if_true, if_false = branch.args
        taken, untaken = (if_true, if_false) if condition.op == op.ConstantTrue else (if_false, if_true)
        header = untaken.parent()
        if header.is_loop_header() and merge_label(header.body_end()) is taken:
            branch.rewrite(op.Branch, [taken])
            for phi in header.phis():
                kept = [slot for slot in range(0, len(phi.args), 2) if phi.args[slot + 1] is not block.label]
                phi.set_args([phi.args[slot + side] for slot in kept for side in (0, 1)])
            function.control_flow_changed()
