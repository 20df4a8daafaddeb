"""Rewrites the subgroup operations and built-in masks that the target lacks in terms of those that it has.

    %r = OpGroupNonUniformShuffleUp %v2uint %subgroup %v %n

becomes, with `relative_shuffle` and `to_scalar`, one OpGroupNonUniformShuffle from `lane - %n` for each component. Each
lowering makes only simpler operations, which are lowered in their turn. Ballots and broadcasts are the simplest.
The new code stands where the old did, so it sees the same active lanes. If it relies on the wave size, the module
records that size as required.
"""

from collections.abc import Callable
from typing import Final, final

from wavec.analysis import subgroup_forms as forms
from wavec.analysis.calls import has_linkage, with_callers
from wavec.ir.core import Function, Inst
from wavec.ir.edit import replace
from wavec.ir.operands import function_named
from wavec.ir.subgroup_size import EVERY_ENTRY_POINT, record_size
from wavec.ir.summary import stage_and_name
from wavec.ir.types import pointee
from wavec.passes.context import PassContext
from wavec.passes.subgroups import ballots, built_ins, masks, moves, reductions, votes
from wavec.passes.subgroups.emitter import Emitter
from wavec.passes.subgroups.features import built_in_of, may_use_subgroups, settle_features, subgroup_operations
from wavec.passes.subgroups.lane_ids import LaneIds
from wavec.spirv import op
from wavec.spirv.enums import Capability, GroupOperation
from wavec.spirv.grammar import enumerant_name, opcode_name
from wavec.targets.target import ONE_LANE_LOWERINGS

_GROWTH_LIMIT: Final = 1_000_000


def _in_one_lane(code: Emitter, inst: Inst) -> Inst:
    """Reading any other lane is undefined, so a move may as well read this one."""
    if inst.op == op.GroupNonUniformElect:
        return code.pool.boolean(True)
    value = forms.operands_of(inst)[0]
    if forms.form_of(inst) == op.GroupNonUniformBallot:
        return masks.as_vector(code, [code.select(value, code.uint(1), code.uint(0))], inst.result_type())
    return reductions.identity(code, inst) if GroupOperation.ExclusiveScan in inst.literals else value


_LOWERINGS: Final[dict[str, Callable[[Emitter, Inst], Inst]]] = {
    "to_scalar": moves.by_component,
    "shuffle_to_32bit": moves.by_halves,
    "single_lane": _in_one_lane,
    "vote_trivial": votes.of_one_value,
    "vote": votes.from_ballot,
    "vote_feq": votes.all_equal,
    "vote_ieq": votes.all_equal,
    "vote_bool_eq": votes.all_equal,
    "elect": ballots.elect,
    "inverse_ballot": ballots.extract_bit,
    "ballot_bit_extract": ballots.extract_bit,
    "ballot_bit_count": ballots.count_bits,
    "ballot_find": ballots.find_bit,
    "read_first_invocation": moves.read_first,
    "shuffle": moves.to_broadcasts,
    "boolean_shuffle": moves.boolean_as_integer,
    "relative_shuffle": moves.to_shuffle,
    "rotate": moves.to_shuffle,
    "clustered_rotate": moves.to_shuffle,
    "quad": moves.to_shuffle,
    "quad_broadcast_dynamic": moves.to_broadcasts,
    "quad_vote": votes.from_ballot,
    "reduce": reductions.from_shuffles,
    "clustered_reduce": reductions.from_shuffles,
    "boolean_reduce": reductions.from_ballots,
}


def lower_subgroups(context: PassContext) -> bool:
    module = context.module
    if not may_use_subgroups(module):
        return False
    lowering = Lowering(context)
    if lowering.obstacle:
        context.declined(None, lowering.obstacle)
        return False
    lowering.compute_masks()
    for inst in subgroup_operations(module):
        lowering.lower(inst)
    lowering.narrow_ballots()
    lowering.record_size()
    if lowering.changed:
        settle_features(module, prune=True)
    return lowering.changed


@final
class Lowering:
    def __init__(self, context: PassContext) -> None:
        self._context = context
        self._module = module = context.module
        self._target = context.machine
        self._sized: set[Function] = set()  # Those whose code now depends on the subgroup size.
        self._lane_ids = LaneIds(context)
        self._limit = len(module.arena) + _GROWTH_LIMIT
        self.changed = False
        self.obstacle = ""
        if Capability.Kernel in module.capabilities:
            self.obstacle = "it is an OpenCL kernel"
        elif not self._lane_ids.is_readable:
            self.obstacle = "one function is the entry point of stages that cannot share SubgroupLocalInvocationId"

    def emitter_at(self, position: Inst) -> Emitter:
        return Emitter(self._context, self._lane_ids, self._sized, position)

    def record_size(self) -> None:
        """Note in the module which entry points now depend on the subgroup size."""
        module = self._module
        if not self._sized:
            return
        reaching = with_callers(module, self._sized)
        subjects = [
            stage_and_name(inst) for inst in module.entry_points if module.function_of[function_named(inst)] in reaching
        ]
        if any(has_linkage(function.definition) for function in reaching):
            subjects = [EVERY_ENTRY_POINT]
        record_size(module, subjects, self._target.wave_size)

    def lower(self, inst: Inst) -> None:
        context, lowerings = self._context, self._target.subgroup_lowering
        first = forms.lowering_for(inst, lowerings)
        if first and len(self._module.arena) > self._limit:
            context.declined(inst, f"lowering has already added {_GROWTH_LIMIT:,} instructions")
        elif first:
            context.did(inst, f"lowered {opcode_name(inst.op)}, since {self._target.name} asks for {first}")
            self._lower_fully(inst)
        elif lowerings and not forms.is_understood(inst):
            context.declined(inst, f"cannot lower {opcode_name(inst.op)} with this scope, partition or type")

    def _lower_fully(self, inst: Inst) -> None:
        self.changed = True
        pending = [inst]
        while pending:
            inst = pending.pop()
            name = forms.lowering_for(inst, self._target.subgroup_lowering)
            if name:
                code = self.emitter_at(inst)
                if name in ONE_LANE_LOWERINGS:
                    code.rely_on_size()
                replace(inst, _LOWERINGS[name](code, inst))
                pending += code.made

    def compute_masks(self) -> None:
        if "subgroup_masks" not in self._target.subgroup_lowering:
            return
        for variable in [inst for inst in self._module.globals if built_in_of(inst) in forms.MASK_BUILT_INS]:
            built_in, content = built_in_of(variable), pointee(variable.type)
            name, reads = enumerant_name("BuiltIn", built_in), built_ins.reads_of(self._module, variable)
            if reads is None or content is None or not forms.is_ballot_type(content):
                self._context.declined(variable, f"{name} is not just read as four 32-bit words")
                continue
            for read in reads:
                self._context.did(read, f"computed {name} from the lane's index")
                code = self.emitter_at(read)
                built_ins.replace_read(code, read, masks.as_vector(code, masks.built_in_mask(code, built_in), content))
            built_ins.remove_variable(self._context, variable)
            self.changed = True
        self._module.drop_removed()

    def narrow_ballots(self) -> None:
        words = max(self._target.ballot_bits, self._target.wave_size + 31) // 32
        for inst in subgroup_operations(self._module):
            if forms.form_of(inst) == op.GroupNonUniformBallot and forms.is_understood(inst):
                if ballots.is_read_beyond(self._module, inst, words):
                    self._context.did(inst, f"narrowed a ballot to {32 * words} bits")
                    replace(inst, ballots.narrow(self.emitter_at(inst), inst, words))
                    self.changed = True
