"""Joins the loads, and the stores, of a block whose addresses differ by small constants, and shares addresses.

A load joins the first of its run and a store the last, however far apart they are. So their data stays in registers
for longer, which is where many real shaders have their peak.
"""

from __future__ import annotations

from typing import Final, final

from wavec.backend import program as wave
from wavec.backend.estimate.flow import Flow
from wavec.backend.estimate.memories import Memories, memory_of, writes_memory
from wavec.backend.program import CONSTANT, Access, Instruction, Reg
from wavec.ir.arithmetic import to_signed
from wavec.spirv import op

_SPACES: Final = (wave.BUFFER, wave.PHYSICAL, wave.SHARED)
_WIDEST: Final = 16  # Bytes.
_VECTOR_OFFSETS: Final = 4096  # What the constant in such an instruction can hold.
_MOST_TERMS: Final = 12
_WORD: Final = 0xFFFFFFFF


@final
class _Sum:
    """A constant plus multiples of registers, modulo 2 ** 32."""

    def __init__(self, terms: dict[Reg, int], constant: int) -> None:
        self.terms = terms
        self.constant = constant & _WORD
        self.root: Reg | None = None  # From which only constants were applied, if there is one.

    def is_word_aligned(self) -> bool:
        """Leaving the constant out."""
        return all(factor % 4 == 0 for factor in self.terms.values())

    def plus(self, other: _Sum, factor: int) -> _Sum:
        terms = dict(self.terms)
        for reg, count in other.terms.items():
            terms[reg] = (terms.get(reg, 0) + count * factor) & _WORD
        total = _Sum(terms, self.constant + other.constant * factor)
        total.root = other.root if not self.terms else self.root if not other.terms else None
        return total


_ZERO: Final = _Sum({}, 0)


@final
class _Member:
    def __init__(
        self, instruction: Instruction, access: Access, position: int, start: int, has_aligned_base: bool
    ) -> None:
        self.instruction = instruction
        self.access = access
        self.position = position
        self.start = start
        self.is_aligned = access.size >= 4 or (has_aligned_base and start % 4 == 0)
        self.data = instruction.dests or instruction.sources[access.address_sources() :]
        self.end = start + len(self.data) * min(access.size, 4)


@final
class _Base:
    """An address that later accesses reach by their constant offset."""

    def __init__(self, reg: Reg, constant: int, block: int) -> None:
        self.reg = reg
        self.constant = constant
        self.block = block


_Terms = frozenset[tuple[Reg, int]]
_Groups = dict[_Terms, list[_Member]]
"""Accesses to one memory that may still be joined, by the terms of their addresses."""


def widen_accesses(flow: Flow, memories: Memories) -> None:
    sums: dict[Reg, _Sum] = {}
    bases: dict[tuple[Reg | None, _Terms], _Base] = {}
    for block, code in enumerate(flow.blocks):
        groups: list[list[_Member]] = []
        loads: dict[int, _Groups] = {}
        stores: dict[int, _Groups] = {}
        fixed: dict[int, _Groups] = {}
        for position, instruction in enumerate(code):
            access, kind = instruction.access, instruction.op
            if kind == wave.ALU:
                _note_sum(instruction, sums)
            elif kind == wave.BARRIER or kind == wave.DEMOTE or kind == wave.ATOMIC or instruction.is_ordered():
                loads, stores = {}, {}
            elif access is not None and access.space in _SPACES:
                memory = memory_of(instruction)
                slot = 1 if access.space == wave.BUFFER else 0
                address = _sum_of(instruction.sources[slot], sums)
                key = frozenset(address.terms.items())
                start = to_signed((address.constant + access.offset) & _WORD, 32)
                fits = instruction.unit != wave.VMEM or 0 <= start < _VECTOR_OFFSETS
                if address.root is not None and fits and access.space != wave.PHYSICAL:
                    origin = (None if access.space == wave.SHARED else address.root, key)
                    base = bases.get(origin)
                    if base is None or not flow.dominators.dominates(base.block, block):
                        base = bases[origin] = _Base(instruction.sources[slot], address.constant, block)
                    instruction.sources[slot], access.offset = base.reg, (start - base.constant) & _WORD
                if memories.is_fixed_read(instruction):
                    own = fixed.setdefault(memory, {})
                else:
                    stores[memory] = _only(stores.get(memory, {}), key)
                    if writes_memory(instruction):
                        loads[memory] = _only(loads.get(memory, {}), key)
                    elif instruction.unit == wave.SMEM:
                        instruction.unit = wave.VMEM  # The scalar cache would not see the shader's own stores.
                    own = stores[memory] if writes_memory(instruction) else loads.setdefault(memory, {})
                if key not in own:
                    own[key] = []
                    groups.append(own[key])
                own[key].append(_Member(instruction, access, position, start, address.is_word_aligned()))
        gone: set[Instruction] = set()
        for members in groups:
            if len(members) > 1:
                _join_runs(members, gone)
        if gone:
            flow.blocks[block] = [instruction for instruction in code if instruction not in gone]


def _only(groups: _Groups, key: _Terms) -> _Groups:
    """An access with other terms may overlap any of the rest."""
    return {key: groups[key]} if key in groups else {}


def _sum_of(reg: Reg, sums: dict[Reg, _Sum]) -> _Sum:
    if reg.file == CONSTANT:
        return _Sum({}, reg.number)
    found = sums.get(reg)
    if found is None:
        found = sums[reg] = _Sum({reg: 1}, 0)
    found.root = found.root or reg
    return found


def _note_sum(instruction: Instruction, sums: dict[Reg, _Sum]) -> None:
    """Of 64 bits, only the low word is followed."""
    operation, sources = instruction.number, instruction.sources
    right = sources[len(instruction.dests)] if len(sources) > len(instruction.dests) else sources[0]
    if operation == op.IAdd or operation == op.ISub:
        total = _sum_of(sources[0], sums).plus(_sum_of(right, sums), 1 if operation == op.IAdd else -1)
    elif (operation == op.IMul or operation == op.ShiftLeftLogical) and right.file == CONSTANT:
        total = _ZERO.plus(_sum_of(sources[0], sums), right.number if operation == op.IMul else 1 << right.number % 64)
    else:
        return
    if len(total.terms) <= _MOST_TERMS:
        sums[instruction.dests[0]] = total


def _join_runs(members: list[_Member], gone: set[Instruction]) -> None:
    first = members[0]
    runs: list[list[_Member]] = []
    end = 0
    for member in sorted(members, key=lambda each: each.start):
        run = runs[-1] if runs else []
        if run and run[0].is_aligned and member.start <= end and member.end - run[0].start <= _WIDEST:
            run.append(member)
            end = max(end, member.end)
        else:
            runs.append([member])
            end = member.end
    for run in runs:
        is_load = first.instruction.op == wave.LOAD
        host = sorted(run, key=lambda each: each.position)[0 if is_load else -1]
        instruction, data = host.instruction, [reg for member in run for reg in member.data]
        address = instruction.sources[: host.access.address_sources()]
        instruction.dests, instruction.sources = (data, address) if is_load else ([], address + data)
        host.access.is_combined = len(run) > 1
        gone.update([member.instruction for member in run if member is not host])
