"""Writes the code that stands in for a subgroup operation."""

from typing import Final, final

from wavec.analysis.subgroup_forms import HAS_SCOPE, OLDER_FORMS
from wavec.ir.arithmetic import NO_RESULT, evaluate
from wavec.ir.constants import IS_KNOWN
from wavec.ir.core import NO_LITERALS, Function, Inst
from wavec.ir.operands import element_type, is_signed
from wavec.ir.types import UNKNOWN, bit_width, integer_value, lane_count, scalar_of
from wavec.passes.context import PassContext
from wavec.passes.subgroups.features import CORE_VERSION, import_glsl
from wavec.passes.subgroups.lane_ids import LaneIds
from wavec.spirv import op
from wavec.spirv.enums import Scope

_OLDER_SPELLINGS: Final = {form: opcode for opcode, form in OLDER_FORMS.items()}


@final
class Emitter:
    """Adds instructions ahead of `position`. No control flow is added, so the active lanes are those of that place."""

    def __init__(self, context: PassContext, lane_ids: LaneIds, sized: set[Function], position: Inst) -> None:
        self.context = context
        self.module = context.module
        self.pool = context.pool()
        self.position = position
        self.made: list[Inst] = []  # The new subgroup operations, which the target may lack in their turn.
        self._lane_ids = lane_ids
        self._lane: Inst | None = None
        self._sized = sized

    @property
    def wave_size(self) -> int:
        """Code that is made with knowledge of the size is right at that size alone."""
        self.rely_on_size()
        return self.context.machine.wave_size

    def rely_on_size(self) -> None:
        self._sized.add(self.position.parent().function)

    def emit(self, opcode: int, result_type: Inst, args: list[Inst], literals: list[int] = NO_LITERALS) -> Inst:
        return self.module.new_before(self.position, opcode, result_type, args, literals)

    def uint(self, value: int) -> Inst:
        return self.pool.uint(value & 0xFFFFFFFF)

    def uint_type(self) -> Inst:
        return self.pool.uint(Scope.Subgroup).result_type()

    def shaped_like(self, value: Inst, scalar_type: Inst) -> Inst:
        count = lane_count(value.type)
        return scalar_type if count == 1 else self.pool.vector_type(scalar_type, count)

    def splat(self, value_type: Inst, bits: int) -> Inst:
        return self.pool.from_lanes(value_type, [bits] * lane_count(value_type))

    def binary(self, opcode: int, left: Inst, right: Inst) -> Inst:
        """Integer constants fold at once, since a wave of one lane makes most lane arithmetic constant."""
        left_bits, right_bits = integer_value(left), integer_value(right)
        if left_bits != UNKNOWN and right_bits != UNKNOWN:
            width = bit_width(left.type)
            bits = evaluate(opcode, [left_bits, right_bits], width, width)
            if bits != NO_RESULT:
                return self.pool.scalar(left.result_type(), bits)
        return self.emit(opcode, left.result_type(), [left, right])

    def with_number(self, opcode: int, left: Inst, right: int) -> Inst:
        return self.binary(opcode, left, self.uint(right))

    def compare(self, opcode: int, left: Inst, right: Inst) -> Inst:
        return self.emit(opcode, self.shaped_like(left, self.pool.bool_type()), [left, right])

    def negate(self, condition: Inst) -> Inst:
        return self.emit(op.LogicalNot, condition.result_type(), [condition])

    def glsl(self, number: int, args: list[Inst]) -> Inst:
        return self.emit(op.ExtInst, args[0].result_type(), [import_glsl(self.module), *args], [number])

    def select(self, condition: Inst, chosen: Inst, otherwise: Inst) -> Inst:
        count = lane_count(chosen.type)
        if count > lane_count(condition.type) and self.module.version < 0x10400:
            condition = self.join(self.shaped_like(chosen, condition.result_type()), [condition] * count)
        return self.emit(op.Select, chosen.result_type(), [condition, chosen, otherwise])

    def part(self, vector: Inst, index: int) -> Inst:
        if IS_KNOWN[vector.op]:
            return self.pool.member(vector, index)
        return self.emit(op.CompositeExtract, element_type(vector.result_type()), [vector], [index])

    def parts(self, value: Inst) -> list[Inst]:
        count = lane_count(value.type)
        return [value] if count == 1 else [self.part(value, index) for index in range(count)]

    def join(self, value_type: Inst, parts: list[Inst]) -> Inst:
        return parts[0] if len(parts) == 1 else self.emit(op.CompositeConstruct, value_type, parts)

    def all_parts(self, flags: Inst) -> Inst:
        return flags if lane_count(flags.type) == 1 else self.emit(op.All, self.pool.bool_type(), [flags])

    def convert(self, value: Inst, value_type: Inst) -> Inst:
        """An integer as another integer type, truncated or extended with zeros."""
        if value.type is value_type:
            return value
        width = bit_width(value_type)
        if integer_value(value) != UNKNOWN:
            return self.pool.scalar(value_type, integer_value(value) & ((1 << width) - 1))
        if bit_width(value.type) == width:
            return self.emit(op.Bitcast, value_type, [value])
        scalar = scalar_of(value_type)
        has_sign = scalar is not None and is_signed(scalar)
        # Only lane numbers and counts become signed, and those have no sign bit to extend.
        return self.emit(op.SConvert if has_sign else op.UConvert, value_type, [value])

    def as_uint(self, value: Inst) -> Inst:
        return self.convert(value, self.uint_type())

    def lane(self) -> Inst:
        """The index of each lane in its subgroup."""
        lane = self._lane
        if lane is None:
            if self.context.machine.wave_size == 1:
                self.rely_on_size()
                lane = self.uint(0)
            else:
                lane = self.as_uint(self._lane_ids.load(self.position))
            self._lane = lane
        return lane

    def group(self, form: int, result_type: Inst, operands: list[Inst], literals: list[int] = NO_LITERALS) -> Inst:
        """A subgroup operation, spelled as the module's version allows."""
        opcode = form if self.module.version >= CORE_VERSION else _OLDER_SPELLINGS[form]
        args = [self.uint(Scope.Subgroup), *operands] if HAS_SCOPE[opcode] else operands
        return self._note(self.emit(opcode, result_type, args, literals))

    def again(self, inst: Inst, value: Inst, result_type: Inst) -> Inst:
        """The operation `inst` on another value."""
        args = list(inst.args)
        args[HAS_SCOPE[inst.op]] = value
        copy = self.emit(inst.op, result_type, args, inst.literals)
        if scalar_of(result_type) is scalar_of(inst.type):
            self.module.copy_decorations(inst, copy)
        return self._note(copy)

    def _note(self, inst: Inst) -> Inst:
        self.made.append(inst)
        return inst
