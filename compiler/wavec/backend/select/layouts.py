"""Gives each type of a module its `Layout`: as decorated where it is, and packed where it is not."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import layout as kinds
from wavec.backend.layout import Layout
from wavec.backend.select.builder import CannotSelectError
from wavec.ir.core import Inst
from wavec.ir.device_operands import HELD_AS_WORDS
from wavec.ir.memory_layout import Member, aligned, array_stride, members_of
from wavec.ir.module import Module
from wavec.ir.operands import (
    announced_type,
    decorated_member,
    element_count,
    element_type,
    is_signed,
    pointee_type,
    target_of,
    width_of,
)
from wavec.ir.types import UNKNOWN, is_array, storage_class
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.words import decode_string

MAX_VALUE_WORDS: Final = 1 << 16

Leaf = tuple[int, Layout]
"""A scalar and its byte offset."""


@final
class Layouts:
    def __init__(self, module: Module, is_measured: bool) -> None:
        self.is_measured = is_measured
        self.of: dict[Inst, Layout] = {}
        self._leaves: dict[Layout, list[Leaf]] = {}
        self._names: dict[Inst, Inst] = {}
        self._member_names: dict[Inst, list[Inst]] = {}
        for inst in module.names:
            if inst.op == op.Name:
                self._names[target_of(inst)] = inst
            else:
                self._member_names.setdefault(target_of(inst), []).append(inst)

    def name_of(self, inst: Inst) -> str:
        name = self._names.get(inst)
        return ("" if name is None else decode_string(name.literals)) or f"%{inst.id}"

    def declare(self, declaration: Inst, length: int, parameters: list[int]) -> None:
        """Add the next type of the module. `length` is its number of elements, if constants give that."""
        opcode = declaration.op
        if opcode == op.TypeForwardPointer:
            self.of[announced_type(declaration)] = _pointer(announced_type(declaration))
        elif opcode == op.TypePointer or opcode == op.TypeUntypedPointerKHR:
            layout = self.of.setdefault(declaration, _pointer(declaration))
            if layout.kind == kinds.ADDRESS and declaration.args:
                layout.members = [self.of[pointee_type(declaration)]]
        elif opcode == op.TypeStruct:
            self.of[declaration] = self._struct(declaration)
        elif opcode == op.TypeVector or opcode == op.TypeMatrix:
            self.of[declaration] = _array(self.of[element_type(declaration)], element_count(declaration), 0)
        elif length or opcode == op.TypeRuntimeArray:
            element = Layout(kinds.UINT, 4) if opcode in HELD_AS_WORDS else self.of[element_type(declaration)]
            self.of[declaration] = _array(element, length, array_stride(declaration))
            self.of[declaration].parameters = parameters
        else:
            self.of[declaration] = _scalar(declaration)

    def leaves(self, layout: Layout) -> list[Leaf]:
        """The scalars of a value, in the order of its registers."""
        found = self._leaves.get(layout)
        if found is not None:
            return found
        check_size(layout)
        found = self._leaves[layout] = []
        pending = [(0, layout)]
        while pending:
            offset, part = pending.pop()
            if not part.words:
                continue
            if part.kind == kinds.STRUCT:
                pending += [(offset + part.offsets[i], part.members[i]) for i in range(len(part.members) - 1, -1, -1)]
            elif part.kind == kinds.ARRAY:
                pending += [(offset + i * part.stride, part.members[0]) for i in range(part.count - 1, -1, -1)]
            else:
                found.append((offset, part))
        return found

    def word_kinds(self, value_type: Inst) -> list[int]:
        return [leaf.kind for _, leaf in self.leaves(self.of[value_type]) for _ in range(leaf.words)]

    def _struct(self, declaration: Inst) -> Layout:
        members = members_of(declaration)
        offsets = [member.offset for member in members]
        layout = _aggregate([self._member(member) for member in members], None if UNKNOWN in offsets else offsets)
        layout.built_ins = {member.index: member.builtin for member in members if member.builtin != UNKNOWN}
        for name in self._member_names.get(declaration, []):
            layout.names[decorated_member(name)] = decode_string(name.literals, 1)
        return layout

    def _member(self, member: Member) -> Layout:
        """The strides of a matrix are given by the member that holds it, through any arrays."""
        member_type, stride = member.type, member.matrix_stride
        arrays: list[Inst] = []
        while is_array(member_type):
            arrays.append(member_type)
            member_type = element_type(member_type)
        if stride <= 0 or member_type.op != op.TypeMatrix:
            return self.of[member.type]
        column, columns = self.of[element_type(member_type)], element_count(member_type)
        scalar = column.members[0]
        if member.majorness == Decoration.RowMajor:
            layout = _array(_array(scalar, column.count, stride), columns, scalar.size)
            layout.size = column.count * stride
        else:
            layout = _array(column, columns, stride)
        for array in reversed(arrays):
            layout = _array(layout, self.of[array].count, array_stride(array))
        return layout


def check_size(layout: Layout) -> None:
    if layout.words > MAX_VALUE_WORDS:
        raise CannotSelectError(f"a value takes {layout.words} registers, and the limit is {MAX_VALUE_WORDS}")


def member_of(layout: Layout, index: int) -> tuple[Layout, int]:
    """A member of a composite, and the first of its registers."""
    if layout.kind == kinds.ARRAY:
        return layout.members[0], index * layout.members[0].words
    return layout.members[index], sum([member.words for member in layout.members[:index]])


def _scalar(declaration: Inst) -> Layout:
    if declaration.op == op.TypeInt:
        return Layout(kinds.SINT if is_signed(declaration) else kinds.UINT, max(width_of(declaration) // 8, 1))
    if declaration.op == op.TypeFloat:
        layout = Layout(kinds.FLOAT, max(width_of(declaration) // 8, 1))
        layout.bits, layout.encoding = width_of(declaration), [*declaration.literals, -1][1]
        return layout
    if declaration.op == op.TypeSampledImage:
        return _two_words()
    if declaration.op == op.TypeVoid:
        return _aggregate([], None)
    return Layout(kinds.BOOL if declaration.op == op.TypeBool else kinds.OPAQUE, 4)


def _pointer(declaration: Inst) -> Layout:
    is_physical = storage_class(declaration) == StorageClass.PhysicalStorageBuffer
    return Layout(kinds.ADDRESS, 8) if is_physical else _two_words()


def _two_words() -> Layout:
    return _array(Layout(kinds.OPAQUE, 4), 2, 0)


def _array(element: Layout, count: int, stride: int) -> Layout:
    stride = stride or aligned(element.size, element.alignment)
    layout = Layout(kinds.ARRAY, count * stride)
    layout.members = [element]
    layout.count = count
    layout.stride = stride
    layout.alignment = element.alignment
    layout.words = count * element.words
    return layout


def _aggregate(members: list[Layout], offsets: list[int] | None) -> Layout:
    layout = Layout(kinds.STRUCT, 0)
    layout.members = members
    layout.names = [""] * len(members)
    layout.alignment = max([1, *[member.alignment for member in members]])
    layout.words = sum([member.words for member in members])
    for index in range(len(members)):
        member = members[index]
        layout.offsets.append(aligned(layout.size, member.alignment) if offsets is None else offsets[index])
        layout.size = max(layout.size, layout.offsets[index] + member.size)
    return layout
