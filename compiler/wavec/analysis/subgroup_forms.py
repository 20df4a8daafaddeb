"""The forms of subgroup operation, and which of them a target lacks. Lowering and the back end both go by this."""

from typing import Final

from wavec.ir.constants import arithmetic_width
from wavec.ir.core import Inst
from wavec.ir.operands import execution_scope, group_index, group_operation
from wavec.ir.types import bit_width, integer_value, is_op, is_scalar, lane_count, scalar_of
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, GroupOperation, Scope
from wavec.spirv.opcode_traits import IS_CONSTANT, opcode_set

OLDER_FORMS: Final = {
    op.SubgroupBallotKHR: op.GroupNonUniformBallot,
    op.SubgroupFirstInvocationKHR: op.GroupNonUniformBroadcastFirst,
    op.SubgroupReadInvocationKHR: op.GroupNonUniformBroadcast,
    op.SubgroupAllKHR: op.GroupNonUniformAll,
    op.SubgroupAnyKHR: op.GroupNonUniformAny,
    op.SubgroupAllEqualKHR: op.GroupNonUniformAllEqual,
}
MASK_BUILT_INS: Final = (
    BuiltIn.SubgroupEqMask,
    BuiltIn.SubgroupGeMask,
    BuiltIn.SubgroupGtMask,
    BuiltIn.SubgroupLeMask,
    BuiltIn.SubgroupLtMask,
)

_QUAD_VOTES: Final = [op.GroupNonUniformQuadAllKHR, op.GroupNonUniformQuadAnyKHR]
_CORE: Final = list(range(op.GroupNonUniformElect, op.GroupNonUniformQuadSwap + 1))
IS_SUBGROUP: Final = opcode_set([*_CORE, *OLDER_FORMS, *_QUAD_VOTES, op.GroupNonUniformRotateKHR])
HAS_SCOPE: Final = opcode_set([*_CORE, op.GroupNonUniformRotateKHR])

# The rest go by `form_of`.
IS_VOTE: Final = opcode_set([op.GroupNonUniformAll, op.GroupNonUniformAny, op.GroupNonUniformAllEqual])
IS_QUAD_VOTE: Final = opcode_set(_QUAD_VOTES)
IS_REDUCTION: Final = opcode_set(range(op.GroupNonUniformIAdd, op.GroupNonUniformLogicalXor + 1))
READS_BALLOT: Final = opcode_set(range(op.GroupNonUniformInverseBallot, op.GroupNonUniformBallotFindMSB + 1))
IS_MOVE: Final = opcode_set(
    [
        op.GroupNonUniformBroadcast,
        op.GroupNonUniformBroadcastFirst,
        op.GroupNonUniformShuffle,
        op.GroupNonUniformShuffleXor,
        op.GroupNonUniformShuffleUp,
        op.GroupNonUniformShuffleDown,
        op.GroupNonUniformRotateKHR,
        op.GroupNonUniformQuadBroadcast,
        op.GroupNonUniformQuadSwap,
    ]
)

_LOWERING_BY_FORM: Final = {
    op.GroupNonUniformElect: "elect",
    op.GroupNonUniformAll: "vote",
    op.GroupNonUniformAny: "vote",
    op.GroupNonUniformInverseBallot: "inverse_ballot",
    op.GroupNonUniformBallotBitExtract: "ballot_bit_extract",
    op.GroupNonUniformBallotBitCount: "ballot_bit_count",
    op.GroupNonUniformBallotFindLSB: "ballot_find",
    op.GroupNonUniformBallotFindMSB: "ballot_find",
    op.GroupNonUniformBroadcastFirst: "read_first_invocation",
    op.GroupNonUniformShuffle: "shuffle",
    op.GroupNonUniformShuffleXor: "relative_shuffle",
    op.GroupNonUniformShuffleUp: "relative_shuffle",
    op.GroupNonUniformShuffleDown: "relative_shuffle",
    op.GroupNonUniformQuadBroadcast: "quad",
    op.GroupNonUniformQuadSwap: "quad",
    op.GroupNonUniformQuadAllKHR: "quad_vote",
    op.GroupNonUniformQuadAnyKHR: "quad_vote",
}


def form_of(inst: Inst) -> int:
    """The opcode, with the older KHR instructions taken for their successors."""
    return OLDER_FORMS.get(inst.op, inst.op)


def operands_of(inst: Inst) -> list[Inst]:
    """Those after the scope."""
    return inst.args[1:] if HAS_SCOPE[inst.op] else inst.args[:]


def cluster_of(inst: Inst) -> Inst | None:
    """The cluster size, which may be a specialization constant."""
    if inst.op == op.GroupNonUniformRotateKHR:
        return inst.args[3] if len(inst.args) > 3 else None
    is_clustered = IS_REDUCTION[inst.op] and group_operation(inst) == GroupOperation.ClusteredReduce
    return group_index(inst) if is_clustered else None


def is_understood(inst: Inst) -> bool:
    """False for other scopes, partitions, and types such as long vectors or a vote on bfloat16."""
    if not IS_SUBGROUP[inst.op] or (HAS_SCOPE[inst.op] and integer_value(execution_scope(inst)) != Scope.Subgroup):
        return False
    if inst.literals and group_operation(inst) > GroupOperation.ClusteredReduce:
        return False
    form = form_of(inst)
    if form == op.GroupNonUniformElect:
        return True
    value_type = operands_of(inst)[0].result_type()
    if form == op.GroupNonUniformBallot:
        return is_ballot_type(inst.type)
    if READS_BALLOT[form]:
        return is_ballot_type(value_type) and GroupOperation.ClusteredReduce not in inst.literals
    return is_scalar(scalar_of(value_type)) if IS_MOVE[form] else arithmetic_width(value_type) != 0


def is_ballot_type(value_type: Inst | None) -> bool:
    return lane_count(value_type) == 4 and bit_width(value_type) == 32 and is_op(scalar_of(value_type), op.TypeInt)


def lowering_for(inst: Inst, lowerings: frozenset[str]) -> str:
    """The first of a target's `lowerings` that applies to `inst`, or nothing if the target has it as it is."""
    if lowerings and is_understood(inst):
        for name in _applicable(inst):
            if name in lowerings:
                return name
    return ""


def _applicable(inst: Inst) -> list[str]:
    """Splitting comes last, so that the parts of a value share the lane arithmetic of the other lowerings."""
    form, operands = form_of(inst), operands_of(inst)
    names = [] if READS_BALLOT[form] else ["vote_trivial" if IS_VOTE[form] else "single_lane"]
    if form in _LOWERING_BY_FORM:
        names.append(_LOWERING_BY_FORM[form])
    if not (IS_MOVE[form] or IS_REDUCTION[form] or form == op.GroupNonUniformAllEqual):
        return names
    value_type = operands[0].type
    is_boolean = is_op(scalar_of(value_type), op.TypeBool)
    if form == op.GroupNonUniformAllEqual:
        is_float = is_op(scalar_of(value_type), op.TypeFloat)
        names.append("vote_bool_eq" if is_boolean else "vote_feq" if is_float else "vote_ieq")
    elif form == op.GroupNonUniformRotateKHR:
        names.append("rotate" if cluster_of(inst) is None else "clustered_rotate")
    elif form == op.GroupNonUniformQuadBroadcast and not IS_CONSTANT[operands[1].op]:
        names.append("quad_broadcast_dynamic")
    if is_boolean and form != op.GroupNonUniformAllEqual:
        names.append("boolean_shuffle" if IS_MOVE[form] else "boolean_reduce")
    if IS_REDUCTION[form]:
        names.append("reduce" if cluster_of(inst) is None else "clustered_reduce")
    if lane_count(value_type) > 1:
        names.append("to_scalar")
    if IS_MOVE[form] and bit_width(value_type) == 64:
        names.append("shuffle_to_32bit")
    return names
