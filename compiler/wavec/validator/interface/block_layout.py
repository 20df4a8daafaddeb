"""Explicit layout: where types must have it, where they must not, and whether offsets and strides fit the rules."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.memory_layout import Member, aligned
from wavec.ir.operands import (
    array_length,
    content_type,
    element_count,
    element_type,
    pointee_type,
    pointer_of,
    storage_of,
    stored_value,
)
from wavec.ir.pointers import data_type, without_array
from wavec.ir.types import UNKNOWN, integer_value, is_array, is_op, storage_class
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, StorageClass
from wavec.validator.instructions.memory_survey import IS_UNTYPED_CHAIN, is_block
from wavec.validator.instructions.shapes import is_vector
from wavec.validator.interface import type_layouts
from wavec.validator.interface.survey import InterfaceSurvey, class_name
from wavec.validator.interface.type_layouts import AggregateLayout

_STD140: Final = 0
_STD430: Final = 1
_SCALAR: Final = 2
_RULE_NAMES: Final = ("std140", "std430", "scalar")
_ROW: Final = 16  # The bytes that std140 rounds up to, and that a vector must not straddle.

_REQUIRED: Final = (
    (type_layouts.LACKS_OFFSET, "block-layout.missing-offset", "an Offset on every member"),
    (type_layouts.LACKS_ARRAY_STRIDE, "block-layout.missing-array-stride", "an ArrayStride on every array"),
    (type_layouts.LACKS_MATRIX_STRIDE, "block-layout.missing-matrix-stride", "a MatrixStride on every matrix"),
    (type_layouts.LACKS_MAJORNESS, "block-layout.missing-majorness", "RowMajor or ColMajor on every matrix"),
)
_LACKS_ANY: Final = (
    type_layouts.LACKS_OFFSET
    | type_layouts.LACKS_ARRAY_STRIDE
    | type_layouts.LACKS_MATRIX_STRIDE
    | type_layouts.LACKS_MAJORNESS
)


def check_block_layout(survey: InterfaceSurvey) -> None:
    if not survey.vulkan:
        return
    checker = _Checker(survey)
    for variable in survey.variables:
        checker.check_variable(variable)
    physical: set[Inst] = set()
    forbidden = False
    for pointer in survey.pointer_types:
        if storage_of(pointer) == StorageClass.PhysicalStorageBuffer:
            physical.add(pointer)
        elif not forbidden:
            forbidden = _has_forbidden_layout(survey, pointer, pointee_type(pointer))
    names_types = survey.context.has_any([Capability.UntypedPointersKHR, Capability.AbortKHR])
    # Most modules have no type that could break the rules below, and so skip this walk.
    if physical or forbidden or names_types:
        for inst in survey.module.input:
            if forbidden and inst.op == op.Variable:
                _check_no_layout(survey, inst, inst.result_type(), data_type(inst))
            elif physical and inst.type in physical:
                physical.remove(inst.result_type())
                checker.check_type(content_type(inst), StorageClass.PhysicalStorageBuffer, False)
            if names_types:
                _check_named_type(survey, checker, inst)


def _check_named_type(survey: InterfaceSurvey, checker: _Checker, inst: Inst) -> None:
    """An instruction that says for itself which type lies in memory."""
    opcode = inst.op
    pointer: Inst | None
    data: Inst | None
    if opcode == op.Load or opcode == op.Store:
        pointer, data = pointer_of(inst).type, inst.type if opcode == op.Load else stored_value(inst).type
    elif IS_UNTYPED_CHAIN[opcode] or opcode == op.UntypedArrayLengthKHR:
        pointer, data = inst.args[1].type, inst.args[0]
    elif opcode == op.UntypedVariableKHR or opcode == op.BufferPointerEXT:
        pointer, data = inst.type, data_type(inst)
    else:
        if opcode == op.AbortKHR:
            checker.check_under(inst.args[0], _SCALAR)
        return
    if data is None or not (is_op(pointer, op.TypeUntypedPointerKHR) or opcode == op.BufferPointerEXT):
        return
    storage = storage_class(pointer)
    if is_array(data) and is_block(element_type(data)):
        data = element_type(data)
    checker.check_type(
        data, storage, storage == StorageClass.Uniform and not data.has_decoration(Decoration.BufferBlock)
    )


def _allows_layout(survey: InterfaceSurvey, storage: int, data: Inst | None) -> bool:
    if storage == StorageClass.Function or storage == StorageClass.Private:
        return survey.module.version <= 0x10400
    if storage == StorageClass.Workgroup:
        return data is not None and is_block(data) and survey.context.has(Capability.WorkgroupMemoryExplicitLayoutKHR)
    return storage != StorageClass.UniformConstant


def _has_forbidden_layout(survey: InterfaceSurvey, pointer: Inst, data: Inst | None) -> bool:
    laid_out = data is not None and (data.op == op.TypeStruct or is_array(data))
    if data is not None and laid_out:
        laid_out = survey.layouts.of(data).traits & type_layouts.HAS_LAYOUT != 0
    laid_out = laid_out or (pointer.op == op.TypePointer and pointer.has_decoration(Decoration.ArrayStride))
    return laid_out and not _allows_layout(survey, storage_of(pointer), data)


def _check_no_layout(survey: InterfaceSurvey, inst: Inst, pointer: Inst, data: Inst | None) -> None:
    if _has_forbidden_layout(survey, pointer, data):
        message = f"a type in {class_name(storage_of(pointer))} storage cannot have Block, Offset or stride decorations"
        survey.error(inst, "block-layout.forbidden", message, "None-10684")


@final
class _Checker:
    def __init__(self, survey: InterfaceSurvey) -> None:
        self.survey = survey
        self.layouts = survey.layouts
        self.flags = survey.context.environment.flags
        self.relaxed = self.layouts.relaxed
        self.rules = _STD430
        # A struct is checked once for each set of rules and each place within a row at which it can start.
        self.seen: set[int] = set()
        self.pending: list[tuple[AggregateLayout, int]] = []
        self.reported: set[tuple[int, int, str]] = set()

    def check_variable(self, variable: Inst) -> None:
        storage, data = storage_of(variable), data_type(variable)
        if data is None:
            return
        if storage == StorageClass.Workgroup:
            if not self.survey.context.has(Capability.WorkgroupMemoryExplicitLayoutKHR):
                return
        elif storage in (StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant):
            data = without_array(data)
        else:
            return
        struct = self.survey.struct_of(data)
        if struct is None or not (struct.block or (struct.buffer_block and storage == StorageClass.Uniform)):
            return
        if struct.traits & type_layouts.HAS_UNSIZED_VECTOR:
            message = f"a vector in {class_name(storage)} storage cannot take its length from a specialization constant"
            self.survey.error(variable, "block-layout.vector-length", message, "Function-12294")
        elif struct.traits & _LACKS_ANY:
            for trait, code, needed in _REQUIRED:
                if struct.traits & trait and self._is_new(struct.inst, 0, code):
                    self.survey.error(struct.inst, code, f"a block in {class_name(storage)} storage needs {needed}")
        else:
            self.check_type(struct.inst, storage, storage == StorageClass.Uniform and struct.block)

    def check_type(self, data: Inst, storage: int, uniform: bool) -> None:
        scalar = "--workgroup-scalar-block-layout" if storage == StorageClass.Workgroup else "--scalar-block-layout"
        extended = uniform and "--uniform-buffer-standard-layout" not in self.flags
        self.check_under(data, _SCALAR if scalar in self.flags else _STD140 if extended else _STD430)

    def check_under(self, data: Inst, rules: int) -> None:
        if "--skip-block-layout" in self.flags:
            return
        self.rules = rules
        if data.op == op.TypeStruct:
            self._visit(self.layouts.of(data), 0)
        elif is_array(data):
            whole = Member(0, data)
            whole.offset = 0
            self._check_member(data, whole, 0, 0)
        while self.pending:
            struct, start = self.pending.pop()
            self._check_struct(struct, start)

    def _visit(self, struct: AggregateLayout, start: int) -> None:
        start = start % _ROW if self.relaxed and self.rules != _SCALAR else 0
        key = (struct.inst.index * _ROW + start) * len(_RULE_NAMES) + self.rules
        if key not in self.seen:
            self.seen.add(key)
            self.pending.append((struct, start))

    def _check_struct(self, struct: AggregateLayout, start: int) -> None:
        members = struct.members if struct.in_offset_order else sorted(struct.members, key=lambda each: each.offset)
        end = 0
        for member in members:
            if member.offset != UNKNOWN:
                end = self._check_member(struct.inst, member, start, end)
            elif not member.has_offset_id:
                self._report(struct.inst, member, "missing-offset", "has no Offset")
            elif self.layouts.leaf(member.type).op == op.TypeMatrix:
                self._check_matrix(struct.inst, member, self.layouts.leaf(member.type), 1)
            if member.type.op == op.TypeRuntimeArray and member is not members[-1] and member.offset != UNKNOWN:
                problem = "is a runtime array, so it needs the largest offset"
                self._report(struct.inst, member, "runtime-array", problem, "OpTypeRuntimeArray-04680")

    def _check_member(self, owner: Inst, member: Member, start: int, free: int) -> int:
        """`free` is the first offset that earlier members leave unused. Returns the next such offset."""
        data, offset = member.type, member.offset
        size, base_alignment, scalar_alignment = self.layouts.measure(member)
        padded = data.op == op.TypeStruct or is_array(data)
        alignment = scalar_alignment if self.rules == _SCALAR else base_alignment
        is_empty = data.op == op.TypeStruct and not data.args  # DXC puts one at any offset.
        if self.rules == _STD140 and (padded or data.op == op.TypeMatrix) and not is_empty:
            alignment = aligned(alignment, _ROW)
        loose = self.relaxed and self.rules != _SCALAR and is_vector(data)
        if loose:
            alignment = scalar_alignment
        if offset % alignment:
            self._report(owner, member, "alignment", f"is at offset {offset}, which is not a multiple of {alignment}")
        elif offset < free:
            self._report(owner, member, "overlap", f"is at offset {offset}, but the one before takes up to {free}")
        elif loose and (start + offset) % _ROW and (start + offset) % _ROW + size > _ROW:
            self._report(owner, member, "straddle", f"is a vector at offset {offset} that crosses a 16-byte boundary")
        leaf = self.layouts.leaf(data)
        if leaf.op == op.TypeMatrix and owner.op == op.TypeStruct:
            self._check_matrix(owner, member, leaf, alignment)
        if leaf is not data:
            self._check_array(owner, member, start + offset, alignment)
        elif data.op == op.TypeStruct:
            self._visit(self.layouts.of(data), start + offset)
        return aligned(offset + size, alignment) if padded and self.rules != _SCALAR else offset + size

    def _check_matrix(self, owner: Inst, member: Member, matrix: Inst, alignment: int) -> None:
        stride = member.matrix_stride
        lanes = element_count(matrix if member.majorness == Decoration.RowMajor else element_type(matrix))
        if stride == UNKNOWN:
            self._report(owner, member, "missing-matrix-stride", "has no MatrixStride")
        elif member.majorness == UNKNOWN:
            self._report(owner, member, "missing-majorness", "is neither RowMajor nor ColMajor")
        elif stride % alignment:
            problem = f"has a MatrixStride of {stride}, which is not a multiple of {alignment}"
            self._report(owner, member, "matrix-stride", problem)
        elif stride < lanes * self.layouts.scalar_size(matrix):
            self._report(
                owner, member, "matrix-stride", f"has a MatrixStride of {stride}, with which it overlaps itself"
            )

    def _check_array(self, owner: Inst, member: Member, start: int, alignment: int) -> None:
        array = self.layouts.of(member.type)
        if array.stride_divisor % alignment:
            self._report(owner, member, "array-stride", f"has an ArrayStride that is not a multiple of {alignment}")
        elif self.layouts.leaf_size(array.leaf, member) > array.leaf_room:
            code = "missing-array-stride" if array.stride == UNKNOWN else "array-stride"
            self._report(owner, member, code, "needs an ArrayStride of at least the size of an element")
        elif is_op(array.leaf, op.TypeStruct):
            row = array.innermost
            length = integer_value(array_length(row)) if row.op == op.TypeArray else 1
            stride = max(self.layouts.of(row).stride, 0)
            for index in range(min(max(length, 1), _ROW if stride % _ROW else 1)):
                self._visit(self.layouts.of(array.leaf), start + index * stride)

    def _is_new(self, owner: Inst, member: int, code: str) -> bool:
        count = len(self.reported)
        self.reported.add((owner.index, member, code))
        return len(self.reported) > count

    def _report(self, owner: Inst, member: Member, code: str, problem: str, rule: str = "") -> None:
        if self._is_new(owner, member.index, code):
            rules = ("relaxed " if self.relaxed and self.rules != _SCALAR else "") + _RULE_NAMES[self.rules]
            subject = f"member {member.index}" if owner.op == op.TypeStruct else "the type"
            self.survey.error(owner, f"block-layout.{code}", f"in {rules} layout, {subject} {problem}", rule)
