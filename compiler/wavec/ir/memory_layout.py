"""Reads the decorations that say where the elements of an array, and the members of a struct, lie."""

from __future__ import annotations

from typing import final

from wavec.ir.core import NO_ARGS, Inst, is_member_decoration
from wavec.ir.operands import decorated_member, decoration_value, member_decoration_kind, member_decoration_value
from wavec.ir.types import UNKNOWN
from wavec.spirv.enums import Decoration


@final
class Member:
    """A struct's member, in memory or between stages. What no decoration gives is `UNKNOWN`."""

    def __init__(self, index: int, member_type: Inst) -> None:
        self.index = index
        self.type = member_type
        self.offset = UNKNOWN
        self.has_offset_id = False
        self.matrix_stride = UNKNOWN  # Of the matrix that the member is or, through any arrays, holds.
        self.majorness = UNKNOWN  # The decoration RowMajor or ColMajor.
        self.location = UNKNOWN
        self.component = 0
        self.builtin = UNKNOWN
        self.patch = False
        self.per_primitive = False


def members_of(struct: Inst) -> list[Member]:
    """Decorations of members that do not exist are passed over, since the validator asks before it knows."""
    types = struct.args
    members = [Member(index, types[index]) for index in range(len(types))]
    for annotation in struct.decorations or NO_ARGS:
        if is_member_decoration(annotation) and decorated_member(annotation) < len(members):
            _note(members[decorated_member(annotation)], annotation)
    return members


def _note(member: Member, annotation: Inst) -> None:
    kind = member_decoration_kind(annotation)
    if kind == Decoration.Offset:
        member.offset = member_decoration_value(annotation)
    elif kind == Decoration.OffsetIdEXT:
        member.has_offset_id = True
    elif kind == Decoration.MatrixStride:
        member.matrix_stride = member_decoration_value(annotation)
    elif kind == Decoration.RowMajor or kind == Decoration.ColMajor:
        member.majorness = kind
    elif kind == Decoration.Location:
        member.location = member_decoration_value(annotation)
    elif kind == Decoration.Component:
        member.component = member_decoration_value(annotation)
    elif kind == Decoration.BuiltIn:
        member.builtin = member_decoration_value(annotation)
    elif kind == Decoration.Patch:
        member.patch = True
    elif kind == Decoration.PerPrimitiveEXT:
        member.per_primitive = True


def array_stride(array_or_pointer_type: Inst, otherwise: int = 0) -> int:
    decoration = array_or_pointer_type.decoration(Decoration.ArrayStride)
    return otherwise if decoration is None else decoration_value(decoration)


def aligned(offset: int, alignment: int) -> int:
    return (offset + alignment - 1) // alignment * alignment
