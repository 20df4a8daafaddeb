"""Lowers the operations that read a ballot to integer arithmetic, and narrows ballots."""

from wavec.analysis.subgroup_forms import READS_BALLOT
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import group_index, group_operation, group_value, outer_index, voted_value
from wavec.passes.subgroups import masks
from wavec.passes.subgroups.emitter import Emitter
from wavec.spirv import op
from wavec.spirv.enums import GroupOperation


def extract_bit(code: Emitter, inst: Inst) -> Inst:
    lane = code.lane() if inst.op == op.GroupNonUniformInverseBallot else code.as_uint(group_index(inst))
    return masks.contains(code, masks.words_of(code, group_value(inst)), lane)


def count_bits(code: Emitter, inst: Inst) -> Inst:
    words, operation = masks.words_of(code, group_value(inst)), group_operation(inst)
    words = masks.trimmed(code, words) if operation == GroupOperation.Reduce else masks.scanned(code, words, operation)
    return code.convert(masks.count(code, words), inst.result_type())


def find_bit(code: Emitter, inst: Inst) -> Inst:
    words = masks.trimmed(code, masks.words_of(code, group_value(inst)))
    lane = masks.extreme_lane(code, words, inst.op == op.GroupNonUniformBallotFindMSB)
    return code.convert(lane, inst.result_type())


def elect(code: Emitter, inst: Inst) -> Inst:
    return masks.has_lanes(code, masks.scanned(code, masks.active_lanes(code), GroupOperation.ExclusiveScan), False)


def is_read_beyond(module: Module, ballot: Inst, words: int) -> bool:
    """Whether any code may look at more than the first `words` words of a ballot."""
    for user in ballot.users():
        if user.op == op.CompositeExtract:
            if outer_index(user) >= words:
                return True
        elif not READS_BALLOT[user.op] and not is_debug(module, user):
            return words < 4
    return False


def narrow(code: Emitter, inst: Inst, words: int) -> Inst:
    code.rely_on_size()
    ballot = code.again(inst, voted_value(inst), inst.result_type())
    return masks.as_vector(code, [code.part(ballot, index) for index in range(words)], inst.result_type())
