"""Takes local arrays with a dynamic index out of scratch memory, where a driver would.

x = a[i]    becomes    x = i == 1 ? a[1] : a[0]
a[i] = x    becomes    a[0] = i == 0 ? x : a[0]; a[1] = i == 1 ? x : a[1]

An array that holds only constants is read from a buffer instead.
"""

from typing import Final, final

from wavec.ir.constants import IS_KNOWN
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import replace
from wavec.ir.handles import is_data
from wavec.ir.operands import content_type, element_type, pointer_of, stored_value
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import UNKNOWN, bit_width, integer_value, lane_count, member_count, member_type
from wavec.passes.context import PassContext
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

_MOST_BYTES_IN_REGISTERS: Final = 256
_FEWEST_BYTES_IN_TABLE: Final = 16
_GROWTH_ALLOWANCE: Final = 20_000  # Accesses to single elements.

_Access = tuple[Inst, list[Inst]]
"""A load or store, and the indexes that lead to it from its variable."""


def lower_arrays(context: PassContext) -> bool:
    allowance, changed = _GROWTH_ALLOWANCE, False
    for function in context.module.defined_functions():
        for variable in function.variables():
            if variable.op != op.Variable or not is_data(content_type(variable)):
                continue
            array = _Array(context, variable)
            if array.escapes or not array.indirect:
                continue
            if array.is_table():
                array.move_to_buffer()
            elif array.indexed_bytes() <= _MOST_BYTES_IN_REGISTERS and array.growth() <= allowance:
                allowance -= array.growth()
                array.select_elements()
            else:
                continue
            changed = True
    return changed


@final
class _Array:
    def __init__(self, context: PassContext, variable: Inst) -> None:
        self.module = context.module
        self.pool = context.pool()
        self.variable = variable
        self.escapes = False
        self.chains: list[Inst] = []
        self.stores: list[_Access] = []
        self.indirect: list[_Access] = []  # With an index that is dynamic, or out of range.
        pending: list[_Access] = [(variable, [])]
        while pending:
            pointer, path = pending.pop()
            for user in sorted(pointer.users(), key=lambda user: user.index):
                if is_access_chain(user):
                    self.chains.append(user)
                    pending.append((user, path + user.args[1:]))
                elif user.op == op.Load or (user.op == op.Store and pointer_of(user) is pointer):
                    if user.op == op.Store:
                        self.stores.append((user, path))
                    if self._first_indirect(path) >= 0:
                        self.indirect.append((user, path))
                elif not is_debug(self.module, user):
                    self.escapes = True

    def _types_along(self, path: list[Inst]) -> list[Inst]:
        """What each index goes into, and then what the last one gives."""
        types = [content_type(self.variable)]
        for index in path:
            types.append(member_type(types[-1], integer_value(index)))
        return types

    def _first_indirect(self, path: list[Inst]) -> int:
        types = self._types_along(path)
        for level in range(len(path)):
            if not 0 <= integer_value(path[level]) < member_count(types[level]):
                return level
        return -1

    def _dynamic_levels(self, path: list[Inst]) -> list[Inst]:
        types = self._types_along(path)
        return [types[level] for level in range(len(path)) if integer_value(path[level]) == UNKNOWN]

    def indexed_bytes(self) -> int:
        """Of its largest piece, once structs and the levels with only constant indexes are split."""
        most = 0
        for _, path in self.indirect:
            vectors = [each for each in self._types_along(path) if each.op == op.TypeVector]
            size = _largest_vector(vectors[0] if vectors else self._types_along(path)[-1])
            for level in self._dynamic_levels(path):
                size *= 1 if level.op == op.TypeVector else member_count(level)
            most = max(most, size if size > 0 else _MOST_BYTES_IN_REGISTERS + 1)
        return most

    def growth(self) -> int:
        total = 0
        for _, path in self.indirect:
            elements = 1
            for level in self._dynamic_levels(path):
                elements *= member_count(level)
            total += elements
        return total

    def is_table(self) -> bool:
        if self.indexed_bytes() < _FEWEST_BYTES_IN_TABLE or content_type(self.variable).op == op.TypeVector:
            return False
        whole = {stored_value(store) for store, path in self.stores if not path}
        for store, path in self.stores:
            if not IS_KNOWN[stored_value(store).op] or self._first_indirect(path) >= 0:
                return False
            if path and store.block is not self.stores[0][0].block:
                return False
        return len(whole) <= 1 and len(self.stores) + len(self.variable.args) > 0

    def move_to_buffer(self) -> None:
        """What the table holds makes no difference to the figures."""
        for store, _ in self.stores:
            store.remove()
        variable = self.variable
        for pointer in [variable, *self.chains]:
            pointer.type = self.pool.pointer_type(StorageClass.PushConstant, content_type(pointer))
        variable.rewrite(op.Variable, [], [StorageClass.PushConstant])
        variable.unlink()
        variable.block = None
        self.module.globals.append(variable)

    def select_elements(self) -> None:
        pending = list(self.indirect)
        while pending:
            access, path = pending.pop()
            if self._first_indirect(path) >= 0:
                pending += self._for_each_element(access, path)
        for chain in reversed(self.chains):
            if not chain.users():
                chain.remove()

    def _for_each_element(self, access: Inst, path: list[Inst]) -> list[_Access]:
        """Replaces `access`, and gives the new accesses. One that is out of range never runs."""
        level, types = self._first_indirect(path), self._types_along(path)
        index, content, new = path[level], types[-1], self.module.new_before
        made: list[_Access] = []
        result = self.pool.undef(content)
        for element in range(member_count(types[level]) if integer_value(index) == UNKNOWN else 0):
            number = self.pool.scalar(index.result_type(), element)
            own_path = [*path[:level], number, *path[level + 1 :]]
            pointer = new(access, op.AccessChain, pointer_of(access).type, [self.variable, *own_path])
            self.chains.append(pointer)
            held = new(access, op.Load, content, [pointer])
            made.append((held, own_path))
            is_chosen = new(access, op.IEqual, self.pool.bool_type(), [index, number])
            if access.op == op.Store:
                value = new(access, op.Select, content, [is_chosen, stored_value(access), held])
                made.append((new(access, op.Store, None, [pointer, value]), own_path))
            else:
                result = new(access, op.Select, content, [is_chosen, held, result]) if element else held
        if access.op == op.Store:
            access.remove()
        else:
            replace(access, result)
        return made


def _largest_vector(content: Inst) -> int:
    """In bytes. A scalar is a vector of one."""
    most, pending, seen = 0, [content], {content}
    while pending:
        part = pending.pop()
        if part.op == op.TypeStruct or part.op == op.TypeArray or part.op == op.TypeMatrix:
            members = part.args if part.op == op.TypeStruct else [element_type(part)]
            pending += [member for member in members if member not in seen]
            seen.update(members)
        else:
            most = max(most, lane_count(part) * (bit_width(part) // 8 or 4))
    return most
