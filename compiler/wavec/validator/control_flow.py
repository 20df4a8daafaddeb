"""Branches, the order of blocks, phis, and SSA dominance."""

from __future__ import annotations

from typing import Final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.dominators import Dominators, dominators_of
from wavec.ir.core import Block, Function, Inst
from wavec.ir.operands import control_mask, selector_of, width_of
from wavec.ir.types import is_pointer
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel, Capability, LoopControl
from wavec.spirv.opcode_traits import IS_BRANCH
from wavec.spirv.words import SPIRV_1_6
from wavec.validator.constants import check_literal
from wavec.validator.context import Context, Rule
from wavec.validator.structure import check_structure

_MAX_CASES: Final = 16_383
_UNROLLING: Final = LoopControl.Unroll | LoopControl.PeelCount | LoopControl.PartialCount
_COUNTS_BEFORE_MULTIPLE: Final = LoopControl.DependencyLength | LoopControl.MinIterations | LoopControl.MaxIterations


def check_control_flow(context: Context, function: Function) -> None:
    blocks = function.blocks
    if len(blocks) == 1 and not IS_BRANCH[blocks[0].terminator().op]:
        _check_uses(context, blocks[0], None)
        return
    cfg_of(function)
    tree = dominators_of(function)
    faults = len(context.faults)
    for source in blocks[0].predecessors:
        context.error(source.terminator(), "cfg.entry-block", "nothing may branch to the first block of a function")
    for block in blocks:
        above = tree.parent(block)
        if above is not None and above.index > block.index:
            message = f"this block must come after %{above.label.id}, which dominates it"
            context.error(block.label, "cfg.block-order", message)
    if len(context.faults) == faults and context.has(Capability.Shader):
        check_structure(context, function)
    awaited_by = [0] * len(blocks)
    for block in blocks:
        _check_uses(context, block, tree)
        inst = block.first
        while inst is not None and (inst.op == op.Phi or inst.op == op.ExtInst):
            if inst.op == op.Phi:
                _check_phi_edges(context, inst, tree, awaited_by)
            inst = inst.next


def _check_uses(context: Context, block: Block, tree: Dominators | None) -> None:
    inst = block.first
    while inst is not None:
        if inst.op != op.Phi:
            for arg in inst.args:
                home = arg.block
                if home is not block and (home is not None or arg.op == op.FunctionParameter) and arg.op != op.Label:
                    _check_available(context, inst, arg, block, tree)
        inst = inst.next


def _check_available(context: Context, user: Inst, value: Inst, block: Block, tree: Dominators | None) -> None:
    function, home = block.function, value.block
    if home is None:
        is_ours = function.definition.offset < value.offset < function.blocks[0].label.offset
        if value.op == op.FunctionParameter and not is_ours:
            context.error(user, "id.other-function", f"%{value.id} is a parameter of another function")
    elif home.function is not function:
        context.error(user, "id.other-function", f"%{value.id} is defined in another function")
    elif tree is not None and tree.reaches(block) and not tree.dominates(home, block):
        message = f"%{value.id} is defined in block %{home.label.id}, which does not dominate %{block.label.id}"
        context.error(user, "ssa.dominance", message)


def _check_phi_edges(context: Context, phi: Inst, tree: Dominators, awaited_by: list[int]) -> None:
    args, predecessors = phi.args, phi.parent().predecessors
    if len(args) != 2 * len(predecessors):
        message = f"the phi has {len(args) // 2} incoming values, but its block has {len(predecessors)} predecessors"
        context.error(phi, "phi.predecessors", message)
        return
    for source in predecessors:
        awaited_by[source.index] = phi.offset
    for slot in range(0, len(args), 2):
        source = args[slot + 1].parent()
        if awaited_by[source.index] != phi.offset:
            message = f"%{source.label.id} is listed twice, or does not branch to this block"
            context.error(phi, "phi.predecessors", message)
            return
        awaited_by[source.index] = 0
        _check_available(context, phi, args[slot], source, tree)


def _check_phi_type(context: Context, phi: Inst) -> None:
    result_type = phi.result_type()
    kind = result_type.op
    if kind == op.TypeVoid:
        context.error(phi, "phi.type", "a phi cannot be void")
    elif context.before_legalizing:
        pass
    elif kind == op.TypeImage or kind == op.TypeSampler or kind == op.TypeSampledImage:
        if not context.has(Capability.BindlessTextureNV):
            context.error(phi, "phi.type", "a phi cannot choose between images or samplers")
    elif is_pointer(result_type) and context.addressing_model == AddressingModel.Logical:
        if not context.has(Capability.VariablePointersStorageBuffer):
            context.error(phi, "phi.type", "a phi of pointers needs variable pointers")
    for slot in range(0, len(phi.args), 2):
        if phi.args[slot].type is not result_type:
            context.error(phi, "phi.type", f"%{phi.args[slot].id} must have the phi's type, %{result_type.id}")
            break


def _check_conditional_branch(context: Context, branch: Inst) -> None:
    args = branch.args
    if args[0].result_type().op != op.TypeBool:
        context.error(branch, "cfg.condition", f"the condition %{args[0].id} is not a boolean")
    if branch.literals and len(branch.literals) != 2:
        context.error(branch, "cfg.weights", "a branch has two weights or none")
    if args[1] is args[2] and context.module.version >= SPIRV_1_6:
        context.error(branch, "cfg.same-targets", "from SPIR-V 1.6 the two targets must differ")


def _check_switch(context: Context, switch: Inst) -> None:
    selector_type = selector_of(switch).result_type()
    if selector_type.op != op.TypeInt:
        context.error(switch, "cfg.selector", f"the selector %{selector_of(switch).id} is not an integer")
    elif len(switch.args) - 2 > _MAX_CASES:
        context.error(switch, "limit.cases", f"a switch may have {_MAX_CASES} cases, not {len(switch.args) - 2}")
    elif width_of(selector_type) < 32:
        for word in switch.literals:
            check_literal(context, switch, selector_type, [word])


def _check_loop_merge(context: Context, merge: Inst) -> None:
    control = control_mask(merge)
    if control & LoopControl.DontUnroll and control & _UNROLLING:
        context.error(merge, "cfg.loop-control", "DontUnroll rules out Unroll, PeelCount and PartialCount")
    if control & LoopControl.IterationMultiple:
        if merge.literals[1 + (control & _COUNTS_BEFORE_MULTIPLE).bit_count()] == 0:
            context.error(merge, "cfg.loop-control", "IterationMultiple must be at least 1")


RULES: Final[dict[int, Rule]] = {
    op.Phi: _check_phi_type,
    op.BranchConditional: _check_conditional_branch,
    op.Switch: _check_switch,
    op.LoopMerge: _check_loop_merge,
}
