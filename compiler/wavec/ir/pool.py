"""Finds or makes types and constants, so that equal ones are one object."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.constants import IS_KNOWN, scalar_bits
from wavec.ir.core import NO_LITERALS, Inst
from wavec.ir.module import Module
from wavec.ir.operands import element_type, is_signed, width_of
from wavec.ir.structure import has_structure, structural_hash
from wavec.ir.types import bit_width, is_op, member_type, scalar_of
from wavec.spirv import op
from wavec.spirv.enums import Capability
from wavec.spirv.opcode_traits import opcode_set

_POOLED_TYPES: Final = opcode_set([op.TypeInt, op.TypeVector, op.TypePointer])


@final
class Pool:
    """Entries that a pass has removed from the module are made again on request."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._entries: dict[int, Inst] = {}
        self.duplicates: list[tuple[Inst, Inst]] = []  # Constants of the input, each with the first that equals it.
        for inst in module.globals:
            if inst.decorations is None and (IS_KNOWN[inst.op] or _POOLED_TYPES[inst.op] or inst.op == op.Undef):
                first = self._entries.setdefault(structural_hash(inst.op, inst.type, inst.args, inst.literals), inst)
                if (
                    first is not inst
                    and inst.type is not None
                    and has_structure(first, inst.op, inst.type, inst.args, inst.literals)
                ):
                    self.duplicates.append((inst, first))

    def pointer_type(self, storage: int, pointee: Inst) -> Inst:
        return self._get(op.TypePointer, None, [pointee], [storage])

    def vector_type(self, scalar: Inst, lanes: int) -> Inst:
        return self._unique_type(op.TypeVector, [scalar], [lanes])

    def bool_type(self) -> Inst:
        return self._unique_type(op.TypeBool, [], NO_LITERALS)

    def unsigned_type(self, width: int) -> Inst:
        return self._unique_type(op.TypeInt, [], [width, 0])

    def uint(self, value: int) -> Inst:
        return self.scalar(self.unsigned_type(32), value)

    def boolean(self, value: bool) -> Inst:
        return self.scalar(self.bool_type(), int(value))

    def undef(self, value_type: Inst) -> Inst:
        return self._get(op.Undef, value_type, [], NO_LITERALS)

    def null(self, value_type: Inst) -> Inst:
        return self._get(op.ConstantNull, value_type, [], NO_LITERALS)

    def scalar(self, scalar_type: Inst, bits: int) -> Inst:
        if scalar_type.op == op.TypeBool:
            return self._get(op.ConstantTrue if bits else op.ConstantFalse, scalar_type, [], NO_LITERALS)
        width = width_of(scalar_type)
        if width > 32:
            return self._get(op.Constant, scalar_type, [], [bits & 0xFFFFFFFF, bits >> 32])
        if width < 32 and scalar_type.op == op.TypeInt and is_signed(scalar_type) and bits >> (width - 1):
            bits |= 0xFFFFFFFF >> width << width  # Only signed types are sign-extended to fill their word.
        return self._get(op.Constant, scalar_type, [], [bits])

    def composite(self, composite_type: Inst, parts: list[Inst]) -> Inst:
        return self._get(op.ConstantComposite, composite_type, parts, NO_LITERALS)

    def from_lanes(self, value_type: Inst, lanes: list[int]) -> Inst:
        """A scalar or vector constant."""
        if value_type.op != op.TypeVector:
            return self.scalar(value_type, lanes[0])
        return self.composite(value_type, [self.scalar(element_type(value_type), bits) for bits in lanes])

    def member(self, constant: Inst, index: int) -> Inst:
        """A member of an `OpConstantComposite`, `OpSpecConstantComposite`, `OpConstantNull` or `OpUndef`."""
        if constant.args:
            return constant.args[index]
        part_type = member_type(constant.result_type(), index)
        if constant.op == op.Undef:
            return self.undef(part_type)
        is_number = part_type.op == op.TypeInt or part_type.op == op.TypeFloat or part_type.op == op.TypeBool
        return self.scalar(part_type, scalar_bits(constant)) if is_number else self.null(part_type)

    def can_hold(self, value_type: Inst) -> bool:
        """Whether a scalar or vector type may have constants. Narrow types may be declared for storage alone."""
        width = bit_width(value_type)
        if width == 0 or width >= 32:
            return True
        if is_op(scalar_of(value_type), op.TypeFloat):
            return Capability.Float16 in self._module.capabilities
        return (Capability.Int8 if width == 8 else Capability.Int16) in self._module.capabilities

    def _unique_type(self, opcode: int, args: list[Inst], literals: list[int]) -> Inst:
        # These may not be declared twice, so one that is decorated, and thus not pooled, must still be found.
        key = structural_hash(opcode, None, args, literals)
        found = self._entries.get(key)
        if found is None or not has_structure(found, opcode, None, args, literals):
            for inst in self._module.globals:
                if has_structure(inst, opcode, None, args, literals):
                    self._entries[key] = inst
        return self._get(opcode, None, args, literals)

    def _get(self, opcode: int, value_type: Inst | None, args: list[Inst], literals: list[int]) -> Inst:
        key = structural_hash(opcode, value_type, args, literals)
        found = self._entries.get(key)
        if found is None or not has_structure(found, opcode, value_type, args, literals):
            found = self._entries[key] = self._module.new(opcode, value_type, list(args), literals)
            self._module.globals.append(found)
        return found
