"""Moves inputs, comparisons and reads of unchanging memory down towards their uses, but never into a loop."""

from __future__ import annotations

from typing import Final

from wavec.backend import abi
from wavec.backend import program as wave
from wavec.backend.estimate.flow import Flow, ends_block
from wavec.backend.estimate.memories import Memories
from wavec.backend.program import CONSTANT, MASK, Instruction, Program, Reg

_FARTHEST: Final = 64  # Levels of the dominator tree.
_STAYS: Final = 0
_TO_BLOCK: Final = 1  # To the start of the last block that comes before all uses.
_TO_USE: Final = 2  # And there to the first use.


def sink_to_uses(program: Program, flow: Flow, memories: Memories) -> None:
    inputs = abi.InputDelivery(program)
    reach: dict[Instruction, int] = {}
    readers: dict[Reg, list[int]] = {}
    for instruction in program.code:
        if (distance := _reach(program, instruction, inputs, memories)) != _STAYS:
            reach[instruction] = distance
            for reg in instruction.dests:
                readers[reg] = []
    arrivals: list[list[Instruction]] = [[] for _ in flow.blocks]
    for block in range(len(flow.blocks) - 1, -1, -1):
        kept: list[Instruction] = []
        for instruction in reversed(flow.blocks[block]):
            home = block
            if instruction in reach:
                home = _home(flow, block, [reader for reg in instruction.dests for reader in readers[reg]])
            (kept if home == block else arrivals[home]).append(instruction)
            for reg in instruction.sources:
                if reg in readers:
                    readers[reg].append(home)
        flow.blocks[block] = kept[::-1]
    for block, code in enumerate(flow.blocks):
        first = 1 if code and code[0].op == wave.LABEL else 0
        flow.blocks[block] = _delayed([*code[:first], *reversed(arrivals[block]), *code[first:]], reach)


def _reach(program: Program, instruction: Instruction, inputs: abi.InputDelivery, memories: Memories) -> int:
    if instruction.op == wave.ALU:
        return _TO_USE if instruction.dests[0].file == MASK and instruction.widths[0] != 1 else _STAYS
    if (offset := abi.input_offset(instruction)) >= 0:
        return _STAYS if inputs.delivery(offset) == abi.PRELOADED else _TO_USE
    access, descriptor = instruction.access, instruction.sources[:1]
    if access is None or access.space != wave.BUFFER or not memories.is_fixed_read(instruction):
        return _STAYS
    index = descriptor[0].number >> wave.DESCRIPTOR_SHIFT
    if descriptor[0].file != CONSTANT or index >= len(program.resources) or program.resources[index].is_writable:
        return _TO_BLOCK
    return _TO_USE


def _home(flow: Flow, block: int, readers: list[int]) -> int:
    dominators = flow.dominators
    if not readers or not all(dominators.dominates(block, reader) for reader in readers):
        return block
    home = readers[0]
    for _ in range(_FARTHEST):
        if flow.loop_of[home] == flow.loop_of[block] and all(dominators.dominates(home, each) for each in readers):
            return home
        home = dominators.parent[home]
    return block


def _delayed(code: list[Instruction], reach: dict[Instruction, int]) -> list[Instruction]:
    waiting: dict[Reg, Instruction] = {}
    ordered: list[Instruction] = []
    for instruction in code:
        if reach.get(instruction, _STAYS) == _TO_USE:
            for reg in instruction.dests:
                waiting[reg] = instruction
            continue
        if waiting:
            _release(list(waiting) if ends_block(instruction) else instruction.sources, waiting, ordered)
        ordered.append(instruction)
    _release(list(waiting), waiting, ordered)
    return ordered


def _release(needed: list[Reg], waiting: dict[Reg, Instruction], ordered: list[Instruction]) -> None:
    """Append what gives these registers, each after what it reads."""
    pending = [reg for reg in reversed(needed) if reg in waiting]
    while pending:
        instruction = waiting.get(pending[-1])
        earlier = [] if instruction is None else [reg for reg in instruction.sources if reg in waiting]
        if earlier:
            pending += earlier
            continue
        pending.pop()
        if instruction is not None:
            ordered.append(instruction)
            for reg in instruction.dests:
                waiting.pop(reg, None)
