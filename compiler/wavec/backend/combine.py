"""Combines loads, and stores, of adjacent memory. A load joins an earlier one, and a store a later one."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from wavec.backend import program as wave
from wavec.backend.costs import registers_per_access
from wavec.backend.program import Access, Instruction, Program, Reg

# Bindings and device addresses may all be the same memory.
_MEMORIES: Final = {wave.BUFFER: 0, wave.PHYSICAL: 0, wave.SHARED: 1, wave.SCRATCH: 2}
_READ_ONLY: Final = 3
_FENCES: Final = (wave.ATOMIC, wave.BARRIER, wave.DEMOTE, wave.OPAQUE)
# The data stays in registers for as far as an access moves.
_VECTOR_REACH: Final = 12
_SCALAR_REACH: Final = 64
_SHARE_OF_FILE: Final = 4  # An access is never made too wide for a small register file.

Key = tuple[int, ...]


@final
@mypyc_attr(acyclic=True)
class _Span:
    """An access that another may still join."""

    def __init__(self, instruction: Instruction, access: Access, position: int, key: Key, widest: int) -> None:
        self.widest = widest
        self.instruction = instruction
        self.access = access
        self.position = position
        self.key = key

    def data(self) -> list[Reg]:
        return self.instruction.dests or self.instruction.sources[self.access.address_sources() :]

    def start(self) -> int:
        return self._wrapped(self.access.offset)

    def end(self) -> int:
        return self._wrapped(self.access.offset + 4 * len(self.data()))

    def _wrapped(self, offset: int) -> int:
        return offset if self.access.space == wave.PHYSICAL else offset & 0xFFFFFFFF

    def take_in(self, other: _Span) -> bool:
        """Do the work of `other` too, if it is adjacent and near."""
        instruction, access, unit = self.instruction, self.access, self.instruction.unit
        reach = _SCALAR_REACH if unit == wave.SMEM else _VECTOR_REACH
        if self.key != other.key or abs(self.position - other.position) > reach:
            return False
        if len(self.data()) + len(other.data()) > self.widest:
            return False
        if self.end() == other.start():
            data = self.data() + other.data()
        elif other.end() == self.start():
            data, access.offset = other.data() + self.data(), other.access.offset
        else:
            return False
        if instruction.op == wave.LOAD:
            instruction.dests = data
        else:
            instruction.sources = instruction.sources[: access.address_sources()] + data
        access.is_combined = True
        return True


def combine_accesses(program: Program, max_vgprs: int) -> None:
    code, max_sgprs = program.code, program.target.max_sgprs
    gone: set[int] = set()
    written_at = [[-1] * count for count in program.register_counts]
    is_empty = True
    loads: list[dict[Key, list[_Span]]] = [{}, {}, {}, {}]  # By memory: those that nothing has been stored since.
    stores: list[list[_Span]] = [[], [], [], []]  # By memory: those that nothing has been loaded since.
    for position, instruction in enumerate(code):
        access, kind = instruction.access, instruction.op
        if kind <= wave.TRAP or kind in _FENCES or instruction.is_ordered():
            if not is_empty:
                loads, stores, is_empty = [{}, {}, {}, {}], [[], [], [], []], True
        elif kind == wave.IMAGE:  # A texel buffer may be any buffer's memory.
            stores[0] = []
            if not instruction.dests:
                loads[0] = {}
        elif access is not None and access.space in _MEMORIES:
            memory = _READ_ONLY if _is_read_only(program, instruction, access) else _MEMORIES[access.space]
            registers = max_sgprs if instruction.unit == wave.SMEM else max_vgprs
            widest = min(registers_per_access(instruction.unit), registers // _SHARE_OF_FILE)
            span = _Span(instruction, access, position, _key(instruction, access, position, written_at), widest)
            is_empty = False
            if kind == wave.LOAD:
                stores[memory] = []
                _join_earlier(span, loads[memory].setdefault(span.key, []), gone)
            else:
                loads[memory] = {}
                _take_earlier(span, stores[memory], written_at, gone)
        for reg in instruction.dests:
            written_at[reg.file][reg.number] = position
    if gone:
        program.code = [instruction for position, instruction in enumerate(code) if position not in gone]


def _last_write(written_at: list[list[int]], reg: Reg) -> int:
    return written_at[reg.file][reg.number] if reg.file < wave.CONSTANT else -1


def _is_read_only(program: Program, instruction: Instruction, access: Access) -> bool:
    """Whether it reads a uniform buffer or the push constants."""
    descriptor, resources = instruction.sources[0], program.resources
    index = descriptor.number >> wave.DESCRIPTOR_SHIFT
    is_known = access.space == wave.BUFFER and descriptor.file == wave.CONSTANT and index < len(resources)
    return is_known and not resources[index].is_writable


def _key(instruction: Instruction, access: Access, position: int, written_at: list[list[int]]) -> Key:
    """Equal for accesses that differ only in their constant offsets."""
    if access.size < 4:
        return (position,)  # Narrow elements would need packing.
    key = [access.space, instruction.unit, access.size, access.kind if instruction.op == wave.STORE else 0]
    for reg in instruction.sources[: access.address_sources()]:
        key += [reg.file, reg.number, _last_write(written_at, reg)]
    return tuple(key)


def _join_earlier(span: _Span, earlier: list[_Span], gone: set[int]) -> None:
    while earlier and span.position - earlier[0].position > _SCALAR_REACH:
        del earlier[0]
    for host in earlier:
        if host.take_in(span):
            gone.add(span.position)
            for other in earlier:  # It may have closed the gap to one in between.
                if other.position > host.position and host.take_in(other):
                    gone.add(other.position)
                    earlier.remove(other)
                    break
            return
    earlier.append(span)


def _take_earlier(span: _Span, earlier: list[_Span], written_at: list[list[int]], gone: set[int]) -> None:
    """Only the latest store can move down, since it passes no other."""
    while earlier:
        latest = earlier[-1]
        if any(_last_write(written_at, reg) > latest.position for reg in latest.data()) or not span.take_in(latest):
            break
        gone.add(earlier.pop().position)
    earlier.append(span)
