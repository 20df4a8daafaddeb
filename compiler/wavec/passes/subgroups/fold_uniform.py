"""Folds subgroup operations on a value that all lanes share.

subgroupAny(c); subgroupAdd(x)    become    c; x * bitCount(ballot(true))

The active lanes all hold one value, so an operation that only picks among them or combines them needs no other lane.
Which values are uniform is judged without the target, since Vulkan promises no order of lanes even at a required size.
Portable output also gains no capability that a device might lack.
"""

from typing import Final, final

from wavec.analysis import subgroup_forms as forms
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.divergence.inputs import ANY_WAVE
from wavec.analysis.float_rules import NO_INF, NO_NAN, NO_SIGNED_ZERO, ORDINARY, REASSOCIATE
from wavec.ir.constants import splat_bits
from wavec.ir.core import Inst
from wavec.ir.edit import replace
from wavec.ir.operands import execution_model, group_value, voted_value
from wavec.ir.types import integer_value, lane_count, pointee, scalar_of
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import is_used
from wavec.passes.subgroups import built_ins, reductions, votes
from wavec.passes.subgroups.emitter import Emitter
from wavec.passes.subgroups.features import built_in_of, may_use_subgroups, settle_features, subgroup_operations
from wavec.passes.subgroups.lane_ids import is_word
from wavec.passes.subgroups.lower import Lowering
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, ExecutionModel, GroupOperation
from wavec.spirv.grammar import opcode_name
from wavec.spirv.opcode_traits import IS_CONSTANT

_WITH_WORKGROUPS: Final = (
    ExecutionModel.GLCompute,
    ExecutionModel.Kernel,
    ExecutionModel.TaskEXT,
    ExecutionModel.MeshEXT,
    ExecutionModel.TaskNV,
    ExecutionModel.MeshNV,
)
_SUM_AS_PRODUCT: Final = ORDINARY | REASSOCIATE | NO_NAN | NO_INF | NO_SIGNED_ZERO
_RELATIVE: Final = (
    op.GroupNonUniformShuffleXor,
    op.GroupNonUniformShuffleUp,
    op.GroupNonUniformShuffleDown,
    op.GroupNonUniformRotateKHR,
)
_COUNTED: Final = (
    op.GroupNonUniformIAdd,
    op.GroupNonUniformFAdd,
    op.GroupNonUniformBitwiseXor,
    op.GroupNonUniformLogicalXor,
)


def fold_subgroups(context: PassContext) -> bool:
    return may_use_subgroups(context.module) and _Folder(context).run()


def fold_constant_vote(inst: Inst) -> Inst | None:
    """The result of an any or all vote on a constant. It needs no analysis, so any pass may ask."""
    form = forms.form_of(inst)
    is_vote = form == op.GroupNonUniformAll or form == op.GroupNonUniformAny or forms.IS_QUAD_VOTE[form] != 0
    return voted_value(inst) if is_vote and IS_CONSTANT[voted_value(inst).op] else None


@final
class _Folder:
    def __init__(self, context: PassContext) -> None:
        self._context = context
        self._module = context.module
        self._lowering = Lowering(context)
        self._divergence: Divergence | None = None
        self._analysed = 0  # How many instructions the analysis knows.

    def run(self) -> bool:
        context, module = self._context, self._module
        changed = self._fold_size()
        operations = [inst for inst in subgroup_operations(module) if forms.is_understood(inst)]
        if any(
            self._can_use_uniformity(inst) and not IS_CONSTANT[forms.operands_of(inst)[0].op] for inst in operations
        ):
            self._divergence = self._analyse()
            self._analysed = len(module.arena)
        made: list[Inst] = []
        for inst in operations:
            code = self._lowering.emitter_at(inst)
            value = self._fold(code, inst)
            if value is not None:
                context.did(inst, f"folded {opcode_name(inst.op)}, since no lane needs another's value")
                replace(inst, value)
                made += code.made
                changed = True
        if made and context.target is not None:
            if not self._lowering.obstacle:
                for inst in made:
                    self._lowering.lower(inst)
            settle_features(module, prune=False)
        self._lowering.record_size()
        return changed

    def _analyse(self) -> Divergence | None:
        context, module = self._context, self._module
        stages = [execution_model(entry_point) for entry_point in module.entry_points]
        if not stages or not all(stage in _WITH_WORKGROUPS for stage in stages):
            context.declined(None, "only constants are uniform where a subgroup may span commands or regroup")
            return None
        return Divergence(module, ANY_WAVE)

    def _fold_size(self) -> bool:
        target, changed = self._context.target, False
        if target is None:
            return False
        for variable in [inst for inst in self._module.globals if built_in_of(inst) == BuiltIn.SubgroupSize]:
            content = pointee(variable.type)
            if content is not None and is_word(content):
                for read in built_ins.reads_of(self._module, variable) or []:
                    if read.op == op.Load and not is_used(self._module, read):
                        continue  # Folding it would tie the output to the size for nothing.
                    self._context.did(read, f"SubgroupSize is {target.wave_size} on {target.name}")
                    code = self._lowering.emitter_at(read)
                    built_ins.replace_read(code, read, code.pool.scalar(content, code.wave_size))
                    changed = True
        return changed

    def _can_use_uniformity(self, inst: Inst) -> bool:
        form = forms.form_of(inst)
        if not forms.IS_REDUCTION[form]:
            return bool(forms.IS_VOTE[form] or forms.IS_QUAD_VOTE[form] or forms.IS_MOVE[form])
        if form not in _COUNTED:
            return form != op.GroupNonUniformIMul and form != op.GroupNonUniformFMul
        if form == op.GroupNonUniformFAdd and ~self._context.float_rules().freedoms(inst) & _SUM_AS_PRODUCT:
            return False
        has_ballots = self._context.target is not None or Capability.GroupNonUniformBallot in self._module.capabilities
        return has_ballots and forms.cluster_of(inst) is None

    def _is_uniform(self, value: Inst, user: Inst) -> bool:
        """A value that an earlier fold put in place was uniform where it replaced another, so the facts still hold."""
        if IS_CONSTANT[value.op]:
            return True
        divergence = self._divergence
        is_known = value.index < self._analysed and (value.block is not None or value.op == op.FunctionParameter)
        return divergence is not None and is_known and divergence.is_uniform_at(value, user.parent())

    def _fold(self, code: Emitter, inst: Inst) -> Inst | None:
        form, operands, cluster = forms.form_of(inst), forms.operands_of(inst), forms.cluster_of(inst)
        if form == op.GroupNonUniformBallot:
            return code.pool.null(inst.result_type()) if splat_bits(operands[0]) == 0 else None
        if (form in _RELATIVE and integer_value(operands[1]) == 0) or (
            cluster is not None and integer_value(cluster) == 1
        ):
            return operands[0]
        if not self._can_use_uniformity(inst) or not self._is_uniform(operands[0], inst):
            return None
        if forms.IS_VOTE[form] or forms.IS_QUAD_VOTE[form]:
            return votes.of_one_value(code, inst)
        if form in _COUNTED:
            return _times_count(code, inst)
        if GroupOperation.ExclusiveScan not in inst.literals:
            return operands[0]
        is_first = code.group(op.GroupNonUniformElect, code.pool.bool_type(), [])
        return code.select(is_first, reductions.identity(code, inst), operands[0])


def _times_count(code: Emitter, inst: Inst) -> Inst:
    value, value_type, word = group_value(inst), inst.result_type(), code.uint_type()
    active = code.group(op.GroupNonUniformBallot, code.pool.vector_type(word, 4), [code.pool.boolean(True)])
    count = code.group(op.GroupNonUniformBallotBitCount, word, [active], inst.literals)
    if inst.op == op.GroupNonUniformBitwiseXor or inst.op == op.GroupNonUniformLogicalXor:
        is_odd = code.compare(op.INotEqual, code.with_number(op.BitwiseAnd, count, 1), code.uint(0))
        return code.select(is_odd, value, code.splat(value_type, 0))
    scalar, is_float = scalar_of(value_type) or value_type, inst.op == op.GroupNonUniformFAdd
    factor = code.emit(op.ConvertUToF, scalar, [count]) if is_float else code.convert(count, scalar)
    factors = code.join(value_type, [factor] * lane_count(value_type))
    return code.emit(op.FMul if is_float else op.IMul, value_type, [value, factors])
