"""Subgroup operations, barriers and the instructions about helper lanes."""

from __future__ import annotations

from wavec.analysis.subgroup_forms import HAS_SCOPE, OLDER_FORMS
from wavec.ir.core import Inst
from wavec.simulator.device.subgroups import subgroup
from wavec.simulator.engine import isa
from wavec.simulator.number_types import BOOL, U32, CannotRunError, width_in
from wavec.simulator.reference.context import Translation
from wavec.spirv import op
from wavec.spirv.enums import GroupOperation, Scope
from wavec.spirv.grammar import opcode_name


def translate_subgroup(translation: Translation, inst: Inst) -> None:
    code, opcode, args = translation.code, OLDER_FORMS.get(inst.op, inst.op), inst.args
    operation = inst.literals[0] if inst.literals else GroupOperation.Reduce
    if HAS_SCOPE[inst.op]:
        if translation.known.number(args[0]) != Scope.Subgroup or operation > GroupOperation.ClusteredReduce:
            raise CannotRunError(f"it uses {opcode_name(opcode)} on something other than a whole subgroup")
        args = args[1:]
    cluster = 0
    if len(args) == (3 if opcode == op.GroupNonUniformRotateKHR else 2 if inst.literals else -1):
        cluster, args = max(translation.known.number(args[-1]), 0), args[:-1]
    number_type = translation.type(args[0]) if args else 0
    index = [code.resized(translation.row(arg), width_in(translation.type(arg)), U32) for arg in args[1:]]
    values = translation.rows(args[0]) if args else []
    if op.GroupNonUniformBallot <= opcode <= op.GroupNonUniformBallotFindMSB or not args:
        rows = subgroup(code, opcode, operation, cluster, number_type, values + index)
    else:
        rows = [subgroup(code, opcode, operation, cluster, number_type, [row, *index])[0] for row in values]
    while opcode == op.GroupNonUniformAllEqual and len(rows) > 1:
        rows = [code.same(op.LogicalAnd, BOOL, rows[0], rows[1]), *rows[2:]]
    translation.values[inst] = rows


def translate_barrier(translation: Translation, inst: Inst) -> None:
    scope = translation.known.number(inst.args[0]) if inst.op == op.ControlBarrier else -1
    translation.code.depends_on_waves = translation.code.depends_on_waves or scope == Scope.Subgroup
    translation.code.emit(isa.BARRIER, x=scope, y=translation.known.number(inst.args[-1]))


def translate_helper_lane(translation: Translation, inst: Inst) -> None:
    if inst.op == op.DemoteToHelperInvocation:
        translation.code.emit(isa.DEMOTE)
    else:
        translation.values[inst] = [translation.code.value(isa.IS_HELPER)]
