"""The rules for instructions that need all lanes of a quad or a workgroup to arrive together."""

from __future__ import annotations

from wavec.analysis.divergence.analysis import Divergence
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.types import integer_value
from wavec.linter.candidates import NEEDS_QUAD
from wavec.linter.hits import Hits
from wavec.linter.partial_flow import PartialFlow
from wavec.records.findings import DIVERGENT_BARRIER, DIVERGENT_DERIVATIVE
from wavec.spirv import op
from wavec.spirv.enums import Scope


def find_derivatives(module: Module) -> dict[Inst, str]:
    """Each with what to call it."""
    return {
        inst: "derivative" if op.DPdx <= inst.op <= op.FwidthCoarse else "implicit level of detail"
        for inst in module.arena
        if NEEDS_QUAD[inst.op]
    }


def check_derivatives(module: Module, derivatives: dict[Inst, str], in_quads: Divergence, hits: Hits) -> None:
    flow = PartialFlow(module, in_quads)
    for inst in flow.code:
        if inst in derivatives and flow.is_partial(inst) and hits.wants(DIVERGENT_DERIVATIVE, inst):
            what = derivatives[inst]
            message = f"this {what} is undefined, since only some lanes of a quad may get here"
            hits.add(DIVERGENT_DERIVATIVE, "warning", message, inst, flow.why(inst))


def check_barriers(module: Module, in_workgroups: Divergence, hits: Hits) -> None:
    """A subgroup's barrier waits only for the lanes that are active, so it may stand anywhere."""
    flow = PartialFlow(module, in_workgroups)
    for inst in flow.code:
        if inst.op == op.ControlBarrier and integer_value(inst.args[0]) == Scope.Workgroup:
            if flow.is_partial(inst) and hits.wants(DIVERGENT_BARRIER, inst):
                message = "only some invocations of a workgroup may reach this barrier, which can hang the device"
                hits.add(DIVERGENT_BARRIER, "warning", message, inst, flow.why(inst))
