"""Move the members of Slang's buffers to where DXC puts them, so that HLSL has one interface with either.

    cbuffer C { float a; float3 b; }    // Slang's std140 has b at 16, and DXC at 4

DXC aligns a vector as its components, unless it would then straddle 16 bytes. The rest is std140 or std430 for both.
Code reaches members by index, so only the decorations change.
"""

import re
from array import array
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wavec.serve.vocabulary import Decoration, op
from wavemill_workers.child.front_ends.words import instructions, text_of

_RULES_IN_NAME = re.compile(r"(?<=^_Array_)(?:std140|std430)|(?:std140|std430|natural|scalar|default)$")
"""Slang makes a struct for each set of rules, and wraps arrays in structs."""
Member = tuple[str, str]
"""The names of its struct and of itself."""


class _Extent(NamedTuple):
    alignment: int
    size: int


class UnknownLayoutError(Exception):
    """Its argument is the name of a member whose size is not known."""


class Layouts:
    def __init__(self, spirv: bytes) -> None:
        self._words = array("I", spirv)
        self._names: dict[int, str] = {}
        self._member_names: dict[tuple[int, int], str] = {}
        self._types: dict[int, tuple[int, Sequence[int]]] = {}
        self._constants: dict[int, int] = {}
        self._decorations: dict[tuple[int, ...], int] = {}
        """Where each one's value is, by its target, its member if any, and its kind."""
        self._possible_strides: set[int] = set()
        for position, opcode, operands in instructions(self._words):
            if opcode == op.Name:
                self._names[operands[0]] = text_of(operands[1:])
            elif opcode == op.MemberName:
                self._member_names[operands[0], operands[1]] = text_of(operands[2:])
            elif opcode in (op.Decorate, op.MemberDecorate):
                key = tuple(operands[: 2 if opcode == op.Decorate else 3])
                self._decorations[key] = position + 1 + len(key)
            elif op.TypeInt <= opcode <= op.TypePointer:
                self._types[operands[0]] = opcode, operands[1:]
            elif opcode in (op.Constant, op.SpecConstant):
                self._constants[operands[1]] = operands[2]
            elif opcode == op.ArrayLength and not self._possible_strides:
                self._possible_strides = self._numbers_in_code()

    def _numbers_in_code(self) -> set[int]:
        """`GetDimensions` pairs a length with the stride, which does not count if only the length is taken."""
        numbers, lengths, found, is_code = dict(self._constants), set(), {0}, False
        for _, opcode, operands in instructions(self._words):
            is_code |= opcode == op.Function
            if opcode == op.ArrayLength:
                lengths.add(operands[1])
            elif opcode == op.CompositeConstruct and len(operands) == 4 and operands[2] in lengths:
                numbers[operands[1]] = numbers.get(operands[3], 0)
            elif is_code and opcode != op.Line and not (opcode == op.CompositeExtract and operands[3] == 0):
                found.update(numbers[each] for each in operands if each in numbers)
        return found

    def offsets(self) -> dict[Member, int]:
        places = ((key, place) for key, place in self._decorations.items() if key[2:] == (Decoration.Offset,))
        return {self._member(key[0], key[1]): self._words[place] for key, place in places}

    def relaxed(self, when_packed: Mapping[Member, int]) -> tuple[bytes, bool]:
        """Also says whether the code may hold a stride that is now wrong, as one that `GetDimensions` gave.

        A member stays if it has the same offset `when_packed` by scalar rules. Either the source states that offset, or
        all rules agree on it.
        """
        words, extents, old_strides = array("I", self._words), dict[int, _Extent](), set()
        for result, (opcode, operands) in self._types.items():
            if opcode in (op.TypeInt, op.TypeFloat):
                extents[result] = _Extent(operands[0] // 8, operands[0] // 8)
            elif opcode == op.TypePointer:
                extents[result] = _Extent(8, 8)
            elif opcode == op.TypeVector and (component := extents.get(operands[0])):
                extents[result] = _Extent(component.size * (2 if operands[1] == 2 else 4), component.size * operands[1])
            elif (
                opcode in (op.TypeArray, op.TypeRuntimeArray) and (result, Decoration.ArrayStride) in self._decorations
            ):
                if element := extents.get(operands[0]):
                    place = self._decorations[result, Decoration.ArrayStride]
                    if self._types[operands[0]][0] in (op.TypeStruct, op.TypeArray):
                        words[place] = element.size
                    if opcode == op.TypeRuntimeArray and words[place] != self._words[place]:
                        old_strides.add(self._words[place])
                    length = self._constants.get(operands[1], 1) if opcode == op.TypeArray else 0
                    extents[result] = _Extent(element.alignment, words[place] * length)
            elif opcode == op.TypeStruct and self._rules(result).startswith("std"):
                extents[result] = self._relax_struct(result, words, extents, when_packed)
        return words.tobytes(), not old_strides.isdisjoint(self._possible_strides)

    def _relax_struct(
        self, struct: int, words: "array[int]", extents: Mapping[int, _Extent], when_packed: Mapping[Member, int]
    ) -> _Extent:
        least = 16 if self._rules(struct) == "std140" else 1
        widest, end, size = least, 0, 0
        for index, member in enumerate(self._types[struct][1]):
            extent = extents.get(member) or self._matrices(struct, index, member)
            if not (extent and (place := self._decorations.get((struct, index, Decoration.Offset)))):
                raise UnknownLayoutError(self._member(struct, index)[1])
            opcode, operands = self._types[member]
            offset = _round_up(end, max(extent.alignment, least if opcode == op.TypeArray else 1))
            if opcode == op.TypeVector:
                component = extents[operands[0]].size
                offset = _round_up(end, component) if component <= 4 else offset
                if offset % 16 + extent.size > 16:
                    offset = _round_up(offset, 16)
            if when_packed.get(self._member(struct, index)) != words[place]:
                words[place] = offset
            end = words[place] + extent.size
            widest, size = max(widest, extent.alignment), max(size, end)
        return _Extent(widest, _round_up(size, widest))

    def _matrices(self, struct: int, index: int, member: int) -> _Extent | None:
        """A matrix, or an array of them, has its layout from the member that holds it."""
        if not (place := self._decorations.get((struct, index, Decoration.MatrixStride))):
            return None
        stride, (opcode, operands) = self._words[place], self._types[member]
        if opcode != op.TypeMatrix:
            length = self._constants.get(operands[1], 1) if opcode == op.TypeArray else 0
            return _Extent(stride, self._words[self._decorations[member, Decoration.ArrayStride]] * length)
        is_by_rows = (struct, index, Decoration.RowMajor) in self._decorations
        return _Extent(stride, stride * (self._types[operands[0]][1][1] if is_by_rows else operands[1]))

    def _rules(self, struct: int) -> str:
        return match[0] if (match := _RULES_IN_NAME.search(self._names.get(struct, ""))) else ""

    def _member(self, struct: int, index: int) -> Member:
        return _RULES_IN_NAME.sub("", self._names.get(struct, "")), self._member_names.get((struct, index), str(index))


def _round_up(value: int, step: int) -> int:
    return -(-value // step) * step
