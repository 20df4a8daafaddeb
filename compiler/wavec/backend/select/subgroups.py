"""Selects subgroup operations, barriers and the instructions about helper lanes."""

from __future__ import annotations

from typing import Final

from wavec.analysis.subgroup_forms import OLDER_FORMS, lowering_for
from wavec.backend import program as wave
from wavec.backend.program import Group
from wavec.backend.select.builder import CannotSelectError, Num, join_words
from wavec.backend.select.context import OPTIMISED, Selection
from wavec.backend.select.opaque import select_opaque
from wavec.ir.core import Inst
from wavec.ir.operands import execution_scope, group_operation
from wavec.ir.types import is_op, scalar_of
from wavec.spirv import op
from wavec.spirv.enums import GroupOperation, Scope
from wavec.spirv.grammar import opcode_name
from wavec.targets.target import Target

_BALLOT_BITS: Final = 128


def lacking(target: Target, what: str, lowering: str) -> CannotSelectError:
    return CannotSelectError(f"{target.name} lacks {what} (it asks for {lowering}); run lower-subgroups for it first")


def select_subgroup(selection: Selection, inst: Inst) -> None:
    target = selection.builder.program.target
    if selection.mode == OPTIMISED and (lowering := lowering_for(inst, target.subgroup_lowering)):
        raise lacking(target, f"this form of {opcode_name(inst.op)}", lowering)
    builder, opcode, args = selection.builder, OLDER_FORMS.get(inst.op, inst.op), inst.args
    operation = group_operation(inst) if inst.literals else GroupOperation.Reduce
    if opcode == inst.op and opcode != op.GroupNonUniformQuadAllKHR and opcode != op.GroupNonUniformQuadAnyKHR:
        if selection.number(args[0]).bits() != Scope.Subgroup or operation > GroupOperation.ClusteredReduce:
            select_opaque(selection, inst)
            return
        args = args[1:]
    has_cluster = operation == GroupOperation.ClusteredReduce or opcode == op.GroupNonUniformRotateKHR
    cluster_size = 0
    if has_cluster and len(args) > (2 if opcode == op.GroupNonUniformRotateKHR else 1):
        cluster_size, args = max(selection.number(args[-1]).bits(), 0), args[:-1]
    group = Group(operation, cluster_size, len(args) > 0 and is_op(scalar_of(args[0].type), op.TypeFloat))
    lane = [builder.resize(selection.number(arg), 32) for arg in args[1:2]]
    if opcode == op.GroupNonUniformElect:
        results = [_emit(selection, inst, opcode, group, [], 1)]
    elif opcode == op.GroupNonUniformBallot:
        results = [_emit(selection, inst, opcode, group, selection.numbers(args[0]), _BALLOT_BITS)]
    elif op.GroupNonUniformInverseBallot <= opcode <= op.GroupNonUniformBallotFindMSB:
        ballot, width = Num(selection.words(args[0]), _BALLOT_BITS), selection.width(inst)
        results = [
            builder.resize(_emit(selection, inst, opcode, group, [ballot, *lane], 1 if width == 1 else 32), width)
        ]
    else:
        width = selection.width(inst)
        results = [_emit(selection, inst, opcode, group, [part, *lane], width) for part in selection.numbers(args[0])]
        if opcode == op.GroupNonUniformAllEqual:
            results = [builder.chain(op.LogicalAnd, results)]
    selection.define_numbers(inst, results)


def _emit(selection: Selection, inst: Inst, opcode: int, group: Group, operands: list[Num], width: int) -> Num:
    builder = selection.builder
    dests = builder.result_regs(width, selection.is_uniform(inst))
    instruction = builder.emit(wave.SUBGROUP, wave.VALU, dests, join_words(operands), opcode)
    instruction.widths = [*[operand.width for operand in operands], width]
    instruction.group = group
    return Num(dests, width)


def select_barrier(selection: Selection, inst: Inst) -> None:
    scope = selection.number(execution_scope(inst)).bits() if inst.op == op.ControlBarrier else -1
    selection.builder.emit(wave.BARRIER, wave.BRANCH, [], [], scope).widths = [selection.number(inst.args[-1]).bits()]


def select_helper_lane(selection: Selection, inst: Inst) -> None:
    builder = selection.builder
    if inst.op == op.DemoteToHelperInvocation:
        builder.emit(wave.DEMOTE, wave.SALU, [], [])
    else:
        selection.define(inst, builder.emit(wave.IS_HELPER, wave.SALU, builder.result_regs(1, False), []).dests)
