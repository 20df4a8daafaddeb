"""Traces a value back to the place that it was loaded from, through whatever took it apart and rebuilt it."""

from typing import Final, final

from wavec.analysis.memory import MemoryFacts, accessed_root
from wavec.ir import effects
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import (
    base_of,
    content_type,
    copy_source,
    element_type,
    inserted_into,
    inserted_value,
    pointer_of,
    storage_of,
    stored_value,
)
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import UNKNOWN, integer_value, member_count, member_type, pointee, storage_class
from wavec.passes.memory.copies.places import Assembly, Place, Places, is_wrapper
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.opcode_traits import opcode_set

IS_TRACEABLE: Final = opcode_set(
    [op.Load, op.CompositeExtract, op.CompositeConstruct, op.CompositeInsert, op.CopyObject, op.CopyLogical]
)
MAX_DEPTH: Final = 255  # The indexes that an access chain may have.
_MAX_LOOK_BACK: Final = 16


@final
class Origins:
    """Serves one variable, since propagating that changes the answers."""

    def __init__(self, module: Module, memory: MemoryFacts) -> None:
        self._module = module
        self._memory = memory
        self.places = Places()
        self.loads: list[tuple[Inst, Inst]] = []  # Each load or memory copy that was traced, with the root it reads.
        self.is_non_uniform = False
        self._values: dict[Inst, Place | None] = {}
        self._pointers: dict[Inst, Place | None] = {}
        self._indexes: dict[Inst, Inst] = {}
        self.work = 0

    def of_variable(self, writes: list[Inst]) -> Assembly:
        assembly = Assembly()
        for write in writes:
            assembly.add(self.place_of(pointer_of(write)), self._of_write(write))
        return assembly

    def of_columns(self, writes: list[Inst]) -> dict[int, Assembly]:
        """For an array of structs, the source of each member. HLSL gathers a patch from an input array for each."""
        columns: dict[int, Assembly] = {}
        for write in writes:
            written = self.place_of(pointer_of(write))
            if written is None or write.op != op.Store or not _is_table(written.path()[0]):
                return {}
            pending = [(written, stored_value(write))]
            while pending:
                part, value = pending.pop()
                self.work += 1
                if part.level >= 2:
                    number = part.path()[2].number
                    if number not in columns:
                        columns[number] = Assembly(is_column=True)
                    columns[number].add(part, self._of_value(value))
                elif value.op == op.CompositeConstruct:
                    for number in range(len(value.args)):
                        pending.append((self.places.follow(part, value.result_type(), [number]), value.args[number]))
                else:
                    return {}
        return columns

    def _of_write(self, write: Inst) -> Place | None:
        if write.op == op.CopyMemory:
            return self._of_read(write, copy_source(write))
        return self._of_value(stored_value(write))

    def place_of(self, pointer: Inst) -> Place | None:
        steps: list[Inst] = []
        while pointer not in self._pointers and (is_access_chain(pointer) or pointer.op == op.CopyObject):
            steps.append(pointer)
            pointer = base_of(pointer)
        if pointer not in self._pointers:
            self._pointers[pointer] = _root_place(pointer)
        place = self._pointers[pointer]
        while steps:
            pointer = steps.pop()
            place = self._pointers[pointer] = None if place is None else self._follow_chain(place, pointer)
        return place

    def _follow_chain(self, place: Place, chain: Inst) -> Place | None:
        self.work += len(chain.args)
        self.is_non_uniform = self.is_non_uniform or chain.has_decoration(Decoration.NonUniform)
        content = content_type(base_of(chain))
        for slot in range(1, len(chain.args)):
            index = chain.args[slot]
            number = integer_value(index)
            if not is_wrapper(content):
                place = self.places.member(place, number, self._first_load(index) if number == UNKNOWN else index)
            content = member_type(content, number)
        return place if place.depth <= MAX_DEPTH else None

    def _first_load(self, index: Inst) -> Inst:
        """Front ends load an index from its variable for each use. This gives one value for a run of such loads."""
        if index.op != op.Load or index.decorations is not None or not self._memory.is_plain(index):
            return index
        variable = pointer_of(index)
        if variable.op != op.Variable or storage_of(variable) != StorageClass.Function:
            return index
        first, steps, before = index, 0, index.prev
        while before is not None and steps < _MAX_LOOK_BACK and first not in self._indexes:
            steps += 0 if is_debug(self._module, before) else 1
            if before.op == op.Load and pointer_of(before) is variable and before.decorations is None:
                self.work += steps
                first, steps = before, 0
            elif before.op == op.Store:
                root = accessed_root(before)
                if root is variable or root.op != op.Variable:
                    break
            elif effects.effect_of(self._module, before) == effects.WRITES:
                break
            before = before.prev
        first = self._indexes[index] = self._indexes.get(first, first)
        return first

    def _of_read(self, read: Inst, pointer: Inst) -> Place | None:
        place = self.place_of(pointer)
        if place is None or not self._memory.is_plain(read) or self._memory.is_volatile(place.root):
            return None
        self.loads.append((read, place.root))
        return place

    def _of_value(self, wanted: Inst) -> Place | None:
        known, pending = self._values, [wanted]
        while pending:
            value = pending[-1]
            if value in known:
                pending.pop()
                continue
            operands = _traced_operands(value)
            self.work += len(operands) + 1
            missing = [operand for operand in operands if operand not in known]
            if missing:
                pending += missing
            else:
                known[value] = self._combine(value, operands)
        return known[wanted]

    def _combine(self, value: Inst, operands: list[Inst]) -> Place | None:
        if not IS_TRACEABLE[value.op]:
            return None
        self.is_non_uniform = self.is_non_uniform or value.has_decoration(Decoration.NonUniform)
        if value.op == op.Load:
            return self._of_read(value, pointer_of(value))
        if value.op == op.CompositeConstruct or value.op == op.CompositeInsert:
            return self._assemble(value, operands)
        place = self._values[operands[0]]
        if place is None or value.op != op.CompositeExtract:
            return place
        place = self.places.follow(place, operands[0].result_type(), value.literals)
        return place if place.depth <= MAX_DEPTH else None

    def _assemble(self, value: Inst, operands: list[Inst]) -> Place | None:
        value_type = value.result_type()
        whole, assembly = Place(value, value_type, None, UNKNOWN, None), Assembly()
        if value.op == op.CompositeInsert:
            paths = [insert.literals for insert in _inserts(value)]
        elif member_count(value_type) == len(operands):
            paths = [[number] for number in range(len(operands))]
        else:
            return None
        for position in range(len(paths)):
            assembly.add(self.places.follow(whole, value_type, paths[position]), self._values[operands[position]])
            if not assembly.fits:
                return None
        if assembly.is_complete or (value.op == op.CompositeInsert and self._values[operands[-1]] is assembly.source):
            return assembly.source
        return None


def _root_place(root: Inst) -> Place | None:
    content = pointee(root.type)
    if content is None or (root.op != op.Variable and root.op != op.FunctionParameter):
        return None
    if storage_class(root.type) == StorageClass.PhysicalStorageBuffer:  # Each access would need its own alignment.
        return None
    place = Place(root, content, None, UNKNOWN, None)
    return place if place.depth <= MAX_DEPTH else None


def _is_table(place: Place) -> bool:
    if place.content.op != op.TypeArray:
        return False
    return Place(place.root, element_type(place.content), None, UNKNOWN, None).content.op == op.TypeStruct


def _inserts(last: Inst) -> list[Inst]:
    found: list[Inst] = []
    while last.op == op.CompositeInsert:
        found.append(last)
        last = inserted_into(last)
    return found


def _traced_operands(value: Inst) -> list[Inst]:
    """For a chain of inserts: each value that is inserted, and then what the chain starts from."""
    if value.op == op.CompositeInsert:
        inserts = _inserts(value)
        return [inserted_value(insert) for insert in inserts] + [inserted_into(inserts[-1])]
    return value.args if IS_TRACEABLE[value.op] and value.op != op.Load else []
