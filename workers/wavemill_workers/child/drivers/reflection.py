"""What a module declares. Only the part before its first function is read, which takes far less than a compile."""

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from wavec.serve.vocabulary import RECORD_PREFIX, Decoration, StorageClass, op, stage_name
from wavemill.model.requests import Value
from wavemill_workers.child.drivers.errors import DriverError

Words = Sequence[int]
Marks = Mapping[int, int]
"""Decorations, each with its first operand."""

_MAGIC = 0x07230203
_HEADER_WORDS = 5
_WITH_ALL_GLOBALS_LISTED = 0x10400
_TYPES = (
    *(op.TypeBool, op.TypeInt, op.TypeFloat, op.TypeVector, op.TypeMatrix, op.TypeArray, op.TypeRuntimeArray),
    *(op.TypeStruct, op.TypePointer, op.TypeImage, op.TypeSampler, op.TypeSampledImage),
    *(op.TypeAccelerationStructureKHR, op.TypeCooperativeMatrixKHR),
)
_CONSTANTS = (op.Constant, op.SpecConstant, op.SpecConstantTrue, op.SpecConstantFalse)
_COMPOSITES = (op.ConstantComposite, op.SpecConstantComposite)
_MEMBER_MARKS = frozenset(
    (Decoration.Location, Decoration.Component, Decoration.BuiltIn, Decoration.Patch, Decoration.PerPrimitiveEXT)
)
_NO_MARKS: Marks = {}


class EntryPoint(NamedTuple):
    model: int
    function: int
    name: str
    interface: Words

    @property
    def stage(self) -> str:
        return stage_name(self.model)


class Variable(NamedTuple):
    storage: int
    type: int
    """What it points to."""
    marks: Marks


def _string(words: "array[int]") -> str:
    return words.tobytes().partition(b"\0")[0].decode(errors="surrogateescape")


class Declarations:
    def __init__(self, code: bytes) -> None:
        words = array("I", code[: len(code) & ~3])
        if words and words[0] != _MAGIC:
            words.byteswap()
            code = words.tobytes()
        if len(words) < _HEADER_WORDS or words[0] != _MAGIC:
            raise DriverError("it is not a SPIR-V module")
        self.code, self.version = code, words[1]
        self._found = found = _operands_by_opcode(words)
        self.capabilities = [operands[0] for operands in found[op.Capability]]
        self.extensions = [_string(operands) for operands in found[op.Extension]]
        self.entry_points = [_entry_point(operands) for operands in found[op.EntryPoint]]
        self.types = {operands[0]: (opcode, operands) for opcode in _TYPES for operands in found[opcode]}
        self._marks: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for operands in found[op.Decorate]:
            self._marks[operands[0]][operands[1]] = operands[2] if len(operands) > 2 else 0
        for group, *targets in found[op.GroupDecorate]:
            for target in targets:
                self._marks[target] |= self._marks[group]
        self._specialized: dict[int, int] = {}

    def marks(self, result: int) -> Marks:
        return self._marks.get(result, _NO_MARKS)

    def member_marks(self) -> dict[tuple[int, int], dict[int, int]]:
        """Those that place an input or an output, by struct and member."""
        marks: dict[tuple[int, int], dict[int, int]] = {}
        for operands in self._found[op.MemberDecorate]:
            if operands[2] in _MEMBER_MARKS:
                marks.setdefault((operands[0], operands[1]), {})[operands[2]] = operands[-1]
        return marks

    def variables(self, entry: EntryPoint) -> Iterator[Variable]:
        """All that it may use."""
        listed, lists_all = set(entry.interface), self.version >= _WITH_ALL_GLOBALS_LISTED
        for operands in self._found[op.Variable]:
            result, storage = operands[1], operands[2]
            if result in listed or not (lists_all or storage in (StorageClass.Input, StorageClass.Output)):
                yield Variable(storage, self.types[operands[0]][1][2], self.marks(result))

    def modes(self, entry: EntryPoint) -> dict[int, Words]:
        modes = self._found[op.ExecutionMode] + self._found[op.ExecutionModeId]
        return {operands[1]: operands[2:] for operands in modes if operands[0] == entry.function}

    def number(self, result: int) -> int | None:
        """The value of an integer constant, unless the driver has to work it out."""
        return self._specialized.get(result, self._defaults.get(result))

    @cached_property
    def _defaults(self) -> dict[int, int]:
        return {operands[1]: operands[2] for opcode in _CONSTANTS[:2] for operands in self._found[opcode]}

    def composites(self) -> Iterator[tuple[Marks, Words]]:
        for opcode in _COMPOSITES:
            for operands in self._found[opcode]:
                if operands[1] in self._marks:
                    yield self._marks[operands[1]], operands[2:]

    def required_subgroup_size(self, entry: EntryPoint) -> int | None:
        for record in map(_string, self._found[op.SourceExtension]):
            size, _, subject = record.removeprefix(RECORD_PREFIX).partition(" for ")
            if record.startswith(RECORD_PREFIX) and subject in ("", f"{entry.stage} {entry.name}"):
                return int(size)
        return None

    def by_id(self, values: Mapping[str, Value]) -> dict[str, Value]:
        """Those that it has. If it has lost all its names, nobody can tell which it has, so names stay."""
        ids = self._spec_ids()
        known = {str(number): str(number) for number in ids.values()}
        known |= {_string(words[1:]): str(ids[words[0]]) for words in self._found[op.Name] if words[0] in ids}
        is_stripped = bool(ids) and not self._found[op.Name]
        return {
            known.get(key, key): value
            for key, value in values.items()
            if key in known or (is_stripped and not key.isdigit())
        }

    def specialize(self, values: Mapping[str, Value]) -> dict[int, bytes]:
        """Gives the constants that it has their values, and returns those by id."""
        if not values:
            return {}
        values, ids, data = self.by_id(values), self._spec_ids(), {}
        if reason := why_unresolved(values):
            raise DriverError(reason)
        for kind, result, *_ in (item for opcode in _CONSTANTS[1:] for item in self._found[opcode] if item[1] in ids):
            if (key := str(ids[result])) in values:
                data[ids[result]] = _encoded(key, values[key], *self.types[kind])
                self._specialized[result] = int.from_bytes(data[ids[result]], "little")
        return data

    def _spec_ids(self) -> dict[int, int]:
        return {result: marks[Decoration.SpecId] for result, marks in self._marks.items() if Decoration.SpecId in marks}


def why_unresolved(by_id: Mapping[str, Value]) -> str | None:
    names = ", ".join(key for key in by_id if not key.isdigit())
    return f"the module has no names, so pipeline_constants must give {names[:200]} by constant_id" if names else None


def _operands_by_opcode(words: "array[int]") -> "defaultdict[int, list[array[int]]]":
    found: defaultdict[int, list[array[int]]] = defaultdict(list)
    start, size, function = _HEADER_WORDS, len(words), op.Function
    while start < size:
        first = words[start]
        opcode = first & 0xFFFF
        if opcode == function or first == opcode:
            break
        end = start + (first >> 16)
        found[opcode].append(words[start + 1 : end])
        start = end
    return found


def _entry_point(operands: "array[int]") -> EntryPoint:
    name = _string(operands[2:])
    return EntryPoint(operands[0], operands[1], name, operands[3 + len(name.encode(errors="surrogateescape")) // 4 :])


def _encoded(key: str, value: Value, opcode: int, operands: Words) -> bytes:
    try:
        if opcode == op.TypeFloat and not isinstance(value, bool):
            return struct.pack({16: "<e", 32: "<f", 64: "<d"}[operands[1]], value)
        if opcode == op.TypeInt and value == int(value):
            return int(value).to_bytes(operands[1] // 8, "little", signed=bool(operands[2]))
        if opcode == op.TypeBool and value in (False, True):
            return struct.pack("<I", bool(value))
    except (struct.error, OverflowError, KeyError, ValueError):
        pass
    raise DriverError(f"the specialization constant {key} cannot be {str(value).lower()[:80]}")
