"""Runs the static rules on a private copy of the module, brought into a form that analyses can see through."""

from __future__ import annotations

from typing import Final

from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.divergence.inputs import Inputs
from wavec.analysis.divergence.scopes import QUAD, WORKGROUP
from wavec.ir.constants import IS_KNOWN
from wavec.ir.core import Function, Inst
from wavec.ir.module import Module
from wavec.ir.pointers import is_access_chain
from wavec.ir.reader import read_into
from wavec.ir.types import integer_value, pointee, storage_class
from wavec.linter.accesses import check_accesses
from wavec.linter.candidates import NEEDS_QUAD, Candidates
from wavec.linter.control_rules import check_barriers, check_derivatives, find_derivatives
from wavec.linter.descriptors import check_descriptors, unmarked_accesses
from wavec.linter.hits import Hits
from wavec.linter.lane_steps import BUFFERS
from wavec.linter.whole_workgroups import deciding_values
from wavec.passes.context import PassContext
from wavec.passes.registry import Step
from wavec.records.findings import Finding
from wavec.spirv import op
from wavec.spirv.enums import Decoration, Dim, FunctionControl, StorageClass

# Nothing here moves code, removes what is merely unused, or turns a branch into a select.
_INTO_VALUES: Final = [
    Step("dead-functions"),
    Step("inline"),
    Step("private-to-local"),
    Step("local-single-store"),
    Step("sroa"),
    Step("ssa"),
    Step("fold"),
    Step("dead-branches"),
    Step("sroa", after=("ssa", "fold", "dead-branches")),
    Step("ssa", after=("sroa", "fold", "dead-branches")),
    Step("fold", after=("ssa", "dead-branches")),
]
_SHARED: Final = frozenset([*BUFFERS, StorageClass.Workgroup, StorageClass.TaskPayloadWorkgroupEXT])


def static_findings(spirv: bytes, candidates: Candidates, wave_size: int) -> list[Finding]:
    """The module must be a valid shader."""
    checks_accesses = candidates.accesses and wave_size > 1
    if not (candidates.derivatives or candidates.barriers or candidates.descriptors or checks_accesses):
        return []
    module = Module()
    try:
        read_into(module, spirv)
        hits = Hits(module)
        _prepare(module, hits)
        if checks_accesses:
            check_accesses(module, hits)
        accesses = unmarked_accesses(module) if candidates.descriptors else []
        derivatives = find_derivatives(module)
        shape = Inputs(module, wave_size, WORKGROUP).workgroup_shape()
        checks_barriers = candidates.barriers and shape != [1, 1, 1]
        if checks_barriers and shape is not None:
            _settle_id_comparisons(module, shape)
        if accesses or checks_barriers or derivatives:
            _assume_no_races(module)
        if accesses or checks_barriers:
            widest = Divergence(module, wave_size, WORKGROUP)
            check_descriptors(module, accesses, widest, wave_size, hits)
            if checks_barriers:
                check_barriers(module, widest, hits)
        if derivatives:
            _assume_one_primitive(module)
            check_derivatives(module, derivatives, Divergence(module, wave_size, QUAD), hits)
        return hits.findings()
    finally:
        module.release()


def _prepare(module: Module, hits: Hits) -> None:
    context = PassContext(module, None, True)
    Step("strip-debug").run(context)
    hits.tag_instructions()
    for function in module.functions:
        function.definition.literals = [function.definition.literals[0] & ~FunctionControl.DontInline]
    for step in _INTO_VALUES:
        if step.is_due(context):
            step.run(context)
    for function in module.defined_functions():
        _cut_false_back_edges(function)


def _cut_false_back_edges(function: Function) -> None:
    """`do { } while (false)` must keep its back edge to be valid SPIR-V, but it does not repeat."""
    for block in function.blocks:
        branch = block.terminator()
        if branch.op != op.BranchConditional or not IS_KNOWN[branch.args[0].op]:
            continue
        taken, untaken = branch.args[1:] if branch.args[0].op == op.ConstantTrue else branch.args[:0:-1]
        header = untaken.parent()
        if header.is_loop_header() and header.body_end().args[0] is taken:
            branch.rewrite(op.Branch, [taken])
            for phi in header.phis():
                kept = [slot for slot in range(0, len(phi.args), 2) if phi.args[slot + 1] is not block.label]
                phi.set_args([phi.args[slot + side] for slot in kept for side in (0, 1)])
            function.control_flow_changed()


def _settle_id_comparisons(module: Module, shape: list[int]) -> None:
    for inst in module.arena:
        if inst.block is not None and (values := deciding_values(inst, shape)) is not None:
            _make_function_of(inst, values)


def _assume_no_races(module: Module) -> None:
    """Lanes that read or sample one place together get one value, unless the shader has a race.

    A compiler may not count on that, so the analysis does not. A shader may: it is how a workgroup agrees on a flag.
    """
    for inst in module.arena:
        if inst.block is None:
            continue
        if NEEDS_QUAD[inst.op]:
            if not op.DPdxCoarse <= inst.op <= op.FwidthCoarse:  # Those are uniform in a quad whatever they get.
                _make_function_of(inst, inst.args)
        elif inst.op == op.Load:
            if storage_class(inst.args[0].type) in _SHARED:
                _make_function_of(inst, inst.args)
        elif inst.op == op.ImageRead or inst.op == op.ImageSparseRead:
            if inst.args[0].result_type().literals[0] != Dim.SubpassData:
                _make_function_of(inst, inst.args)


def _assume_one_primitive(module: Module) -> None:
    """The analysis knows that a flat variable is uniform in a quad. So is a flat member of a block."""
    for inst in module.arena:
        if inst.op == op.Load and inst.block is not None and storage_class(inst.args[0].type) == StorageClass.Input:
            if _is_in_flat_member(inst.args[0]):
                _make_function_of(inst, inst.args)


def _is_in_flat_member(pointer: Inst) -> bool:
    while is_access_chain(pointer):
        block = pointee(pointer.args[0].type)
        if block is not None and block.op == op.TypeStruct and len(pointer.args) > 1:
            mark = [integer_value(pointer.args[1]), Decoration.Flat]
            if any(annotation.literals == mark for annotation in block.decorations or []):
                return True
        pointer = pointer.args[0]
    return False


def _make_function_of(inst: Inst, operands: list[Inst]) -> None:
    """A fetch from a constant image is uniform exactly when its operands are. Findings show the input's text."""
    inst.rewrite(op.ImageFetch, list(operands))
