"""The rules for instructions that need all lanes of a quad or a workgroup to arrive together."""

from __future__ import annotations

from wavec.analysis.divergence.scopes import QUAD, WORKGROUP
from wavec.ir.operands import execution_scope
from wavec.ir.types import integer_value
from wavec.linter.assumptions import NEEDS_QUAD
from wavec.linter.outline import Outline
from wavec.linter.partial_flow import PartialFlow
from wavec.linter.subject import Subject
from wavec.records.findings import DIVERGENT_BARRIER, DIVERGENT_DERIVATIVE
from wavec.spirv import op
from wavec.spirv.enums import Scope


def has_branch_and_derivative(outline: Outline) -> bool:
    return outline.has_branches() and outline.has_any(NEEDS_QUAD)


def check_derivatives(subject: Subject) -> None:
    flow, hits = PartialFlow(subject.module, subject.divergence(QUAD)), subject.hits
    for inst in flow.code:
        if NEEDS_QUAD[inst.op] and flow.is_partial(inst) and hits.wants(DIVERGENT_DERIVATIVE, inst):
            what = "derivative" if op.DPdx <= inst.op <= op.FwidthCoarse else "implicit level of detail"
            message = f"this {what} is undefined, since only some lanes of a quad may get here"
            hits.add(DIVERGENT_DERIVATIVE, "warning", message, inst, flow.why(inst))


def has_branch_and_barrier(outline: Outline) -> bool:
    return outline.has_branches() and op.ControlBarrier in outline.opcodes


def check_barriers(subject: Subject) -> None:
    """A subgroup's barrier waits only for the lanes that are active, so it may stand anywhere."""
    if subject.workgroup_shape() == [1, 1, 1]:
        return
    flow, hits = PartialFlow(subject.module, subject.divergence(WORKGROUP)), subject.hits
    for inst in flow.code:
        if inst.op == op.ControlBarrier and integer_value(execution_scope(inst)) == Scope.Workgroup:
            if flow.is_partial(inst) and hits.wants(DIVERGENT_BARRIER, inst):
                message = "only some invocations of a workgroup may reach this barrier, which can hang the device"
                hits.add(DIVERGENT_BARRIER, "warning", message, inst, flow.why(inst))
