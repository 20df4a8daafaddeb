"""Places in memory: a root and a path of indexes. Equal places are one object.

A struct of one member is the same place as its member, since Slang wraps an array in one to give it a layout.
"""

from __future__ import annotations

from typing import final

from wavec.ir.core import Inst
from wavec.ir.operands import array_length, wrapped_type
from wavec.ir.types import UNKNOWN, member_count, member_type
from wavec.spirv import op


def is_wrapper(value_type: Inst) -> bool:
    return value_type.op == op.TypeStruct and len(value_type.args) == 1


@final
class Place:
    """A place knows only its parent, so that places form no cycles. `Places` finds the children."""

    def __init__(self, root: Inst, content: Inst, parent: Place | None, number: int, index: Inst | None) -> None:
        self.root = root
        self.parent = parent
        self.number = number  # Which member of the parent this is, or `UNKNOWN`.
        self.index = index  # The same as a value. A known number need not have one.
        self.wrapped = content
        self.wrappers = 0
        while is_wrapper(content):
            content = wrapped_type(content)
            self.wrappers += 1
        self.content = content
        self.level: int = 0 if parent is None else parent.level + 1
        self.depth: int = self.wrappers + (0 if parent is None else parent.depth + 1)  # Counts wrappers too.

    def path(self) -> list[Place]:
        """The places from the root's down to this one."""
        found: list[Place] = []
        place: Place | None = self
        while place is not None:
            found.append(place)
            place = place.parent
        found.reverse()
        return found

    def dynamic_indexes(self) -> list[Inst]:
        return [place.index for place in self.path() if place.number == UNKNOWN and place.index is not None]


@final
class Places:
    def __init__(self) -> None:
        self._members: dict[Place, dict[int, Place]] = {}

    def member(self, place: Place, number: int, index: Inst | None) -> Place:
        members = self._members.get(place)
        if members is None:
            members = self._members[place] = {}
        key = ~index.index if number == UNKNOWN and index is not None else number
        found = members.get(key)
        if found is None:
            found = members[key] = Place(place.root, member_type(place.content, number), place, number, index)
        return found

    def follow(self, place: Place, value_type: Inst, path: list[int]) -> Place:
        """Where a member of a value of `value_type` is, if the value is at `place`."""
        for number in path:
            if not is_wrapper(value_type):
                place = self.member(place, number, None)
            value_type = member_type(value_type, number)
        return place


@final
class Assembly:
    """Finds the one place that all the parts of a variable or value were copied from, each to its own position."""

    def __init__(self, is_column: bool = False) -> None:
        """A column is one member of each struct in an array, taken as an array of its own."""
        self.is_column = is_column
        self.fits = True
        self.source: Place | None = None
        self.is_complete = False
        self.is_indexed_dynamically = False  # `a[i] = b[i]` leaves each element a copy, or as it was.
        self._filled: set[Place] = set()
        self._filled_members: dict[Place, int] = {}

    def add(self, part: Place | None, origin: Place | None) -> None:
        source = None if part is None or origin is None else self._whole_origin(part, origin)
        if source is None or (self.source is not None and self.source is not source):
            self.fits = False
        else:
            self.source = source

    def _whole_origin(self, part: Place, origin: Place) -> Place | None:
        is_filled = True
        while True:
            is_filled = is_filled and part not in self._filled
            if is_filled:
                self._filled.add(part)
            whole, source = part.parent, origin.parent
            if whole is None:
                self.is_complete = self.is_complete or is_filled
                return origin
            if self.is_column and part.level == 2:
                part = whole
                continue
            if source is None or not _corresponds(part, origin) or not _has_same_members(whole.content, source.content):
                return None
            if part.number == UNKNOWN:
                self.is_indexed_dynamically = True
            elif is_filled:
                count = self._filled_members[whole] = self._filled_members.get(whole, 0) + 1
                is_filled = count == member_count(whole.content)
            part, origin = whole, source


def _corresponds(part: Place, origin: Place) -> bool:
    if part.number == UNKNOWN:
        return origin.number == UNKNOWN and part.index is origin.index
    whole = part.parent
    return part.number == origin.number and whole is not None and part.number < member_count(whole.content)


def _has_same_members(copy: Inst, source: Inst) -> bool:
    if source.op == op.TypeStruct and copy.op != op.TypeStruct:  # The index of a struct cannot be dynamic.
        return False
    if copy.op == op.TypeArray and source.op == op.TypeArray and array_length(copy) is array_length(source):
        return True
    return member_count(copy) > 0 and member_count(copy) == member_count(source)
