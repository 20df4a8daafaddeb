"""Subgroup and other group instructions."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import execution_scope, group_operation
from wavec.ir.types import UNKNOWN, integer_value
from wavec.spirv import op
from wavec.spirv.enums import GroupOperation
from wavec.spirv.opcode_traits import IS_CONSTANT
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.scopes import check_execution_scope
from wavec.validator.instructions.shapes import OperandShape, refuse
from wavec.validator.instructions.signatures import signatures

_CLUSTER_SIZE: Final = OperandShape("uint/constant")
_PARTITION: Final = OperandShape("intx4")


def _scoped(context: Context, inst: Inst) -> None:
    check_execution_scope(context, inst, execution_scope(inst), non_uniform=True)


def _broadcast(context: Context, inst: Inst) -> None:
    _scoped(context, inst)
    _, _, invocation = inst.args
    if context.module.version < 0x10500 and not IS_CONSTANT[invocation.op]:
        refuse(context, inst, "group.constant", "before SPIR-V 1.5 the invocation to read must be a constant")


def _bit_count(context: Context, inst: Inst) -> None:
    _scoped(context, inst)
    if context.vulkan and group_operation(inst) > GroupOperation.ExclusiveScan:
        message = "the operation must be Reduce, InclusiveScan or ExclusiveScan"
        refuse(context, inst, "group.operation", message, "OpGroupNonUniformBallotBitCount-04685")


def _reduction(context: Context, inst: Inst) -> None:
    _scoped(context, inst)
    operation = group_operation(inst)
    partitioned = operation >= GroupOperation.PartitionedReduceEXT
    if len(inst.args) < 3:
        if partitioned or operation == GroupOperation.ClusteredReduce:
            missing = "ballot" if partitioned else "cluster size"
            refuse(context, inst, "group.operation", f"this group operation needs a {missing} as its last operand")
    elif partitioned:
        _PARTITION.check(context, inst, inst.args[2], "group.operand", "the ballot")
    else:
        _check_cluster_size(context, inst, inst.args[2])


def _rotate(context: Context, inst: Inst) -> None:
    _scoped(context, inst)
    if len(inst.args) > 3:
        _check_cluster_size(context, inst, inst.args[3])


def _check_cluster_size(context: Context, inst: Inst, operand: Inst) -> None:
    if _CLUSTER_SIZE.check(context, inst, operand, "group.cluster-size", "the cluster size"):
        size = integer_value(operand)
        if inst.op == op.GroupNonUniformRotateKHR and size != UNKNOWN and (not size or size & (size - 1)):
            refuse(context, inst, "group.cluster-size", f"the cluster size is {size}, but must be a power of two")


def _non_uniform(table: dict[str, str], then: Rule) -> dict[int, Rule]:
    prefixed = {" ".join(["GroupNonUniform" + name for name in names.split()]): text for names, text in table.items()}
    return signatures("group", prefixed, then)


RULES: Final[dict[int, Rule]] = {
    **_non_uniform(
        {
            "Elect All Any": "bool <- _ bool",
            "AllEqual": "bool <- _ any*",
            "BroadcastFirst Shuffle ShuffleXor ShuffleUp ShuffleDown": "any* <- _ result uint",
            "QuadSwap": "any* <- _ result uint/constant",
            "Ballot": "uintx4 <- _ bool",
            "InverseBallot BallotBitExtract": "bool <- _ uintx4 uint",
            "BallotFindLSB BallotFindMSB": "uint <- _ uintx4",
        },
        _scoped,
    ),
    **_non_uniform({"Broadcast QuadBroadcast": "any* <- _ result uint"}, _broadcast),
    **_non_uniform({"BallotBitCount": "uint <- _ uintx4"}, _bit_count),
    **_non_uniform({"RotateKHR": "any* <- _ result uint"}, _rotate),
    **_non_uniform(
        {
            "IAdd IMul SMin SMax BitwiseAnd BitwiseOr BitwiseXor": "int* <- _ result",
            "UMin UMax": "uint* <- _ result",
            "FAdd FMul FMin FMax": "float* <- _ result",
            "LogicalAnd LogicalOr LogicalXor": "bool* <- _ result",
        },
        _reduction,
    ),
    **signatures(
        "group",
        {
            "GroupNonUniformQuadAllKHR GroupNonUniformQuadAnyKHR SubgroupAllKHR SubgroupAnyKHR": "bool <- bool",
            "GroupNonUniformPartitionEXT": "int32x4 <- any*",
            "SubgroupAllEqualKHR": "bool <- any*",
            "SubgroupBallotKHR": "int32x4 <- bool",
            "SubgroupFirstInvocationKHR SubgroupReadInvocationKHR": "any* <- result int",
            "GroupAll GroupAny": "bool <- int32 bool",
            "GroupBroadcast": "any* <- int32 result int*",
            "GroupIAdd GroupUMin GroupSMin GroupUMax GroupSMax": "int* <- int32 result",
            "GroupFAdd GroupFMin GroupFMax": "float* <- int32 result",
        },
    ),
}
