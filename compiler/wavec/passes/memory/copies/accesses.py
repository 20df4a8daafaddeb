"""Sorts the uses of a variable into reads and writes."""

from typing import final

from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import pointer_of, stored_value
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import is_pointer
from wavec.spirv import op


@final
class Accesses:
    def __init__(self, module: Module, variable: Inst) -> None:
        self.reads: list[Inst] = []
        self.writes: list[Inst] = []  # Stores and memory copies.
        self.calls: list[Inst] = []
        self.escapes = False  # Whether a pointer into it has a use that is none of these.
        self.is_indexed_dynamically = False
        self.pointers = [variable]
        for pointer in self.pointers:  # `_sort` adds to them.
            for user in pointer.users():
                if not is_debug(module, user):
                    self._sort(pointer, user)

    def may_be_written(self) -> bool:
        return self.escapes or len(self.writes) > 0 or len(self.calls) > 0

    def _sort(self, pointer: Inst, user: Inst) -> None:
        opcode = user.op
        if opcode == op.Load or opcode == op.ImageTexelPointer or opcode == op.ArrayLength:
            self.reads.append(user)
        elif is_access_chain(user) or opcode == op.CopyObject:
            self.pointers.append(user)
            for slot in range(1, len(user.args)):
                if user.args[slot].op != op.Constant:
                    self.is_indexed_dynamically = True
        elif opcode == op.CopyMemory or (opcode == op.Store and stored_value(user) is not pointer):
            (self.writes if pointer_of(user) is pointer else self.reads).append(user)
        elif opcode == op.FunctionCall and not is_pointer(user.type):
            self.calls.append(user)
        elif opcode != op.EntryPoint:
            self.escapes = True


def read_slot(read: Inst) -> int:
    """Which operand is the pointer that is read."""
    return 1 if read.op == op.CopyMemory else 0
