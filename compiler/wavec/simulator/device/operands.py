"""An instruction as the device sees it."""

from __future__ import annotations

from typing import final

from wavec.simulator.code import NOT_CONSTANT, Code
from wavec.simulator.number_types import CannotRunError


@final
class Operand:
    """A pointer to an invocation's own memory is passed as what it points to, and any other as an address."""

    def __init__(self, rows: list[int], types: list[int], parameters: list[int]) -> None:
        self.rows = rows
        self.types = types  # One for each row.
        self.parameters = parameters  # The constants in the declaration of a matrix's or a tensor's type.
        self.pointee_bytes = 0
        self.is_ordered = False

    def row(self) -> int:
        return self.rows[0]

    def type(self) -> int:
        return self.types[0]


@final
class Call:
    """To change what a pointer points to, replace that operand's rows."""

    def __init__(self, code: Code, opcode: int, result: Operand, operands: list[Operand], literals: list[int]) -> None:
        self.code = code
        self.opcode = opcode
        self.result = result  # It has no rows.
        self.operands = operands
        self.literals = literals

    def constant(self, position: int) -> int:
        bits = self.code.bits_of(self.operands[position].row())
        if bits == NOT_CONSTANT:
            raise CannotRunError("an operand that must be a constant is none")
        return bits
