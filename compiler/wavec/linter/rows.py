"""Shows that a lane walks along a row of its own in a loop, and how long that row is."""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.constructs import Construct
from wavec.analysis.memory import accessed_storage
from wavec.ir.core import Block, Inst
from wavec.ir.memory_layout import array_stride
from wavec.ir.operands import base_of, composite_of, element_type, pointer_of
from wavec.ir.pointers import is_access_chain, is_private_storage
from wavec.ir.types import UNKNOWN, bit_width, integer_value, pointee
from wavec.spirv import op

_MAX_DEPTH: Final = 16
_IRREGULAR: Final = 1 << 40
_CASTS: Final = (op.Bitcast, op.UConvert, op.SConvert, op.CopyObject)
_TESTS: Final = (op.ULessThan, op.SLessThan, op.UGreaterThan, op.SGreaterThan, op.INotEqual)


def identity(value: Inst) -> tuple[int, ...]:
    """Equal for two casts of one value, and for two loads from one fixed place."""
    while value.op in _CASTS:
        value = value.args[0]
    path: list[int] = []
    if value.op == op.CompositeExtract:
        path, value = [-1, *value.literals], composite_of(value)
    if value.op == op.Load and not is_private_storage(accessed_storage(value)):
        pointer = pointer_of(value)
        parts = pointer.args if is_access_chain(pointer) else [pointer]
        if all(part.block is None for part in parts):
            return (*[part.index for part in parts], *path)
    return (value.index, *path)


@final
class Walk:
    """How values change from one trip of a loop to the next."""

    def __init__(self, loop: Construct, position: dict[Block, int]) -> None:
        """`position` is that of each block in the structured order."""
        self._loop = loop
        self._position = position
        self._counters: list[Inst] = []
        self._limits: set[tuple[int, ...]] | None = None
        self._known: dict[Inst, int] = {}

    def bytes_per_trip(self, pointer: Inst) -> int:
        """0 if the address does not move, or does so irregularly."""
        total = 0
        while is_access_chain(pointer):
            content = pointee(base_of(pointer).type)
            for index in pointer.args[1:]:
                if content is None:
                    return 0
                if content.op == op.TypeStruct:
                    content = content.args[integer_value(index)]
                    continue
                size = bit_width(content) // 8 if content.op == op.TypeVector else array_stride(content)
                total, content = total + self._per_trip(index, 0) * max(size, 1), element_type(content)
            pointer = base_of(pointer)
        return abs(total) if abs(total) < _IRREGULAR // 2 else 0

    def counts_to(self, length: Inst) -> bool:
        """Whether a counter that `bytes_per_trip` met is compared with `length`."""
        if self._limits is None:
            users = [user for counter in self._counters for user in counter.users()]
            users += [user for cast in users if cast.op in _CASTS for user in cast.users()]
            self._limits = {identity(arg) for user in users if user.op in _TESTS for arg in user.args}
        return identity(length) in self._limits

    def _is_inside(self, value: Inst) -> bool:
        block, position, loop = value.block, self._position, self._loop
        return block is not None and position[loop.header] <= position[block] < position[loop.merge]

    def _per_trip(self, value: Inst, depth: int) -> int:
        if value not in self._known:
            self._known[value] = self._derive(value, depth) if self._is_inside(value) else 0
        return self._known[value]

    def _derive(self, value: Inst, depth: int) -> int:
        opcode, args = value.op, value.args
        if opcode == op.Phi:
            return self._increment(value)
        if depth == _MAX_DEPTH or value.type is None or len(args) > 3:
            return _IRREGULAR
        steps = [self._per_trip(arg, depth + 1) for arg in args]
        if not any(steps):
            return 0
        if max([abs(step) for step in steps]) < _IRREGULAR // 2:
            if opcode in _CASTS or opcode == op.IAdd:
                return sum(steps)
            if opcode == op.ISub:
                return steps[0] - steps[1]
            factor = max([integer_value(arg) for arg in args])
            if opcode == op.IMul and 0 < factor < 1 << 16:
                return sum(steps) * factor
        return _IRREGULAR

    def _increment(self, phi: Inst) -> int:
        for following in phi.args if phi.block is self._loop.header and len(phi.args) == 4 else []:
            if (following.op == op.IAdd or following.op == op.ISub) and following.args[0] is phi:
                amount = integer_value(following.args[1])
                if amount != UNKNOWN and amount < 1 << 16:
                    self._counters.append(phi)
                    return amount if following.op == op.IAdd else -amount
        return _IRREGULAR
