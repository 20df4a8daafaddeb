"""The rules for instructions that need all lanes of a quad or a workgroup to arrive together."""

from __future__ import annotations

from wavec.analysis.divergence.scopes import QUAD, WORKGROUP
from wavec.analysis.memory import accessed_storage
from wavec.ir.core import Function, Inst
from wavec.ir.operands import execution_scope, function_named, storage_of
from wavec.ir.pointers import is_access_chain, is_private_storage
from wavec.ir.types import integer_value
from wavec.linter.assumptions import NEEDS_QUAD
from wavec.linter.outline import Outline
from wavec.linter.partial_flow import PartialFlow
from wavec.linter.subject import Subject
from wavec.linter.trials.runs import Trials, Witness
from wavec.records.findings import DIVERGENT_BARRIER, DIVERGENT_DERIVATIVE
from wavec.spirv import op
from wavec.spirv.enums import Scope, StorageClass


def has_branch_and_derivative(outline: Outline) -> bool:
    return outline.has_branches() and outline.has_any(NEEDS_QUAD)


def check_derivatives(subject: Subject) -> None:
    divergence = subject.divergence(QUAD)
    flow, hits = PartialFlow(subject.module, divergence), subject.hits
    unsettled: list[Inst] = []
    roots: dict[Inst, Inst] = {}
    causes: dict[str, object] = {}
    for inst in flow.code:
        if not NEEDS_QUAD[inst.op] or not flow.is_partial(inst):
            continue
        branch = flow.cause(inst)
        if branch not in roots:
            roots[branch] = flow.why(inst)[-1][0]
        if _is_only_unknown(roots[branch]):
            unsettled.append(inst)
            continue
        # Some front ends inline. Without lines, the copies of a branch are known by their input and their image.
        place = hits.place(branch)
        if place not in causes:
            causes[place] = place if hits.has_line(branch) else (roots[branch], _image_variable(inst) or place)
        if hits.wants(DIVERGENT_DERIVATIVE, inst, causes[place]):
            what = "derivative" if op.DPdx <= inst.op <= op.FwidthCoarse else "implicit level of detail"
            message = f"this {what} is undefined, since only some lanes of a quad may get here"
            hits.add(DIVERGENT_DERIVATIVE, "warning", message, inst, flow.why(inst))
    _leave_open(subject, DIVERGENT_DERIVATIVE, unsettled, "the condition comes from memory that cannot be followed")


def _is_only_unknown(root: Inst) -> bool:
    """Whether a chain of causes ends where the analysis lost track, and not at something that differs by lane."""
    return root.op == op.FunctionParameter or (root.op == op.Load and is_private_storage(accessed_storage(root)))


def _image_variable(inst: Inst) -> Inst | None:
    image = inst.args[0]
    while image.op == op.SampledImage or image.op == op.Load or is_access_chain(image):
        image = image.args[0]
    return image if image.op == op.Variable and storage_of(image) == StorageClass.UniformConstant else None


def has_branch_and_barrier(outline: Outline) -> bool:
    return outline.has_branches() and op.ControlBarrier in outline.opcodes


def check_barriers(subject: Subject) -> None:
    """A subgroup's barrier waits only for the lanes that are active, so it may stand anywhere."""
    if subject.workgroup_shape() == [1, 1, 1]:
        return
    module, divergence = subject.module, subject.divergence(WORKGROUP)
    flow, hits = PartialFlow(module, divergence), subject.hits
    suspects: dict[Function, list[Inst]] = {}
    for inst in flow.code:
        if inst.op == op.ControlBarrier and integer_value(execution_scope(inst)) == Scope.Workgroup:
            if flow.is_partial(inst):
                suspects.setdefault(inst.parent().function, []).append(inst)
    entries = {function_named(entry_point) for entry_point in module.entry_points}
    unsettled: list[Inst] = []
    for function, barriers in suspects.items():
        shown: dict[Inst, Witness] = {}
        if function.definition in entries:
            shown = Trials(module, function, barriers, divergence).witnesses(subject.wave_size)
        settled = {flow.cause(barrier) for barrier in shown}
        for barrier in barriers:
            witness = shown.get(barrier)
            if witness is None and flow.cause(barrier) not in settled:
                unsettled.append(barrier)
            elif witness is not None and hits.wants(DIVERGENT_BARRIER, barrier, hits.in_input(flow.cause(barrier))):
                message = (
                    "only some invocations of a workgroup may reach this barrier, which can hang the device: in a trial"
                    f" of workgroup {witness.group_id}, invocation {witness.arriving} did and {witness.missing} did not"
                )
                hits.add(DIVERGENT_BARRIER, "warning", message, barrier, flow.why(barrier))
    reason = "the condition may differ between invocations, but no trial showed that it does"
    _leave_open(subject, DIVERGENT_BARRIER, unsettled, reason)


def _leave_open(subject: Subject, code: str, unsettled: list[Inst], reason: str) -> None:
    places = list(dict.fromkeys([subject.hits.place(inst) for inst in unsettled]))
    if places:
        more = f" and {len(places) - 1} more places" if len(places) > 1 else ""
        subject.unchecked.append(f"{code} was not settled at {places[0]}{more}: {reason}")
