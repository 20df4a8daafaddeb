"""How each instruction's result depends on the lanes. One that is not listed is divergent."""

from typing import Final

from wavec.analysis.divergence.scopes import LANE, QUAD, SUBGROUP
from wavec.ir.core import Inst
from wavec.ir.effects import PURE, effect_of
from wavec.ir.module import Module
from wavec.ir.operands import execution_scope, group_index, group_operation
from wavec.ir.types import integer_value
from wavec.spirv import op
from wavec.spirv.enums import GroupOperation, Scope
from wavec.spirv.opcode_traits import opcode_table, opcodes_in, opcodes_named

VARIES: Final = 0
FOLLOWS: Final = 1  # A function of its operands alone.
AGREES: Final = 2  # Uniform if its operands are, but it also depends on when it runs.
UNIFORM: Final = 3
SHUFFLE: Final = 4  # Uniform if either of its last two operands is.
SPECIAL: Final = 5  # The solver has a rule of its own.


def _group_opcodes(*names: str) -> list[int]:
    """The exact names in their OpGroupNonUniform*, OpGroup* and AMD spellings."""
    return opcodes_named(*[prefix + name for name in names for prefix in ("OpGroupNonUniform", "OpGroup")])


_SUMS: Final = _group_opcodes("IAdd", "FAdd", "IMul", "FMul", "BitwiseXor", "LogicalXor")
_EXTREMES: Final = _group_opcodes(
    "SMin", "UMin", "FMin", "SMax", "UMax", "FMax", "BitwiseAnd", "BitwiseOr", "LogicalAnd", "LogicalOr"
)
_VOTES: Final = [
    op.GroupNonUniformAll,
    op.GroupNonUniformAny,
    op.GroupNonUniformAllEqual,
    op.GroupNonUniformBroadcastFirst,
    op.GroupAll,
    op.GroupAny,
    op.SubgroupAllKHR,
    op.SubgroupAnyKHR,
    op.SubgroupAllEqualKHR,
    op.SubgroupFirstInvocationKHR,
]
_SHUFFLES: Final = [op.GroupNonUniformShuffle, op.GroupNonUniformBroadcast, op.SubgroupReadInvocationKHR]
_FUNCTIONS: Final = [
    op.GroupNonUniformBallotBitExtract,
    op.GroupNonUniformBallotFindLSB,
    op.GroupNonUniformBallotFindMSB,
    op.GroupNonUniformBallotBitCount,
    op.ImageGather,
    op.ImageDrefGather,
    op.ImageSparseGather,
    op.ImageSparseDrefGather,
    op.ImageQueryFormat,
    op.ImageQueryOrder,
    op.UntypedArrayLengthKHR,
    op.UntypedImageTexelPointerEXT,
    op.BufferPointerEXT,
    op.RawAccessChainNV,
    op.ExpectKHR,
    op.ArithmeticFenceEXT,
    op.Variable,
    op.UntypedVariableKHR,
    *opcodes_named("OpConvertUTo", "OpFDot"),
]

# Opcodes, a scope, the rule up to that scope, and the rule beyond it.
_ROWS: Final[list[tuple[list[int], int, int, int]]] = [
    (_FUNCTIONS, LANE, FOLLOWS, FOLLOWS),
    ([op.Phi, op.Load, op.FunctionCall], LANE, SPECIAL, SPECIAL),
    ([*_SUMS, op.GroupNonUniformBallot, op.SubgroupBallotKHR], SUBGROUP, UNIFORM, VARIES),
    ([*_EXTREMES, *_VOTES], SUBGROUP, UNIFORM, AGREES),
    (_SHUFFLES, SUBGROUP, SHUFFLE, AGREES),
    ([op.GroupNonUniformQuadAllKHR, op.GroupNonUniformQuadAnyKHR], QUAD, UNIFORM, AGREES),
    ([op.GroupNonUniformQuadBroadcast], QUAD, SHUFFLE, VARIES),
    ([op.DPdxCoarse, op.DPdyCoarse, op.FwidthCoarse], QUAD, UNIFORM, VARIES),
]
_UNLISTED: Final = 255
_HAS_GROUP_OPERATION: Final = frozenset([*_SUMS, *_EXTREMES, op.GroupNonUniformBallotBitCount])


_ROW_OF: Final = opcode_table(_UNLISTED, [(index, row[0]) for index, row in enumerate(_ROWS)])
_REASONS: Final = {
    opcode: reason
    for opcodes, reason in [
        (opcodes_in("Non-Uniform", "Group"), "this group operation can give each lane its own result"),
        (opcodes_in("Derivative", "Image"), "it depends on the lane's place in the image, or on what others write"),
        (opcodes_in("Atomic"), "each lane's atomic operation sees another value"),
        ([op.IsHelperInvocationEXT], "only some lanes are helpers"),
    ]
    for opcode in opcodes
}


def rule_of(module: Module, inst: Inst, scope: int, wave_size: int) -> int:
    index = _ROW_OF[inst.op]
    if index == _UNLISTED:
        return FOLLOWS if effect_of(module, inst) <= PURE else VARIES
    _, reach, within, beyond = _ROWS[index]
    if inst.op in _HAS_GROUP_OPERATION:
        operation = group_operation(inst)
        if operation == GroupOperation.ClusteredReduce and len(inst.args) > 2:
            cluster = integer_value(group_index(inst))
            reach = SUBGROUP if cluster >= wave_size else QUAD if cluster >= 4 else LANE
        elif operation != GroupOperation.Reduce:
            return AGREES if beyond == AGREES and operation == GroupOperation.InclusiveScan else VARIES
        if integer_value(execution_scope(inst)) not in (Scope.Subgroup, Scope.Workgroup):
            return VARIES
    return within if scope <= reach else beyond


def why_it_varies(inst: Inst) -> str:
    return _REASONS.get(inst.op, "this instruction is not known to give all lanes one result")
