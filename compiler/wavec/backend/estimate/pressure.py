"""The most registers that are live at once. Vector ones follow the logical view, and the others the linear one."""

from __future__ import annotations

from typing import Final, final

from wavec.backend import program as wave
from wavec.backend.abi import reserved_registers
from wavec.backend.estimate.flow import Flow
from wavec.backend.program import MASK, SCALAR, VECTOR, Instruction, Program, Reg

# Where thousands of values cross thousands of blocks, the rest count as live in every block between their ends.
_STEPS_ALLOWED: Final = 1_000_000
_STEPS_PER_INSTRUCTION: Final = 16


@final
class Pressure:
    """`idle_moves` are those whose source dies there, so that both sides can be one register."""

    def __init__(self, program: Program, flow: Flow) -> None:
        self.idle_moves: set[Instruction] = set()
        size = len(program.code)
        counts = [[0] * (size + 1) for _ in (SCALAR, VECTOR, MASK)]  # After each instruction.
        for file, start, end in reserved_registers(program):
            counts[file][start // 2] += 1
            counts[file][(end + 1) // 2] -= 1
        for row in counts:
            for index in range(size):
                row[index + 1] += row[index]
        self._add_live(flow, _Crossings(flow, _STEPS_ALLOWED + _STEPS_PER_INSTRUCTION * size), counts, size)
        mask_size = program.target.sgprs_per_mask
        self.vgprs = max(counts[VECTOR])
        self.sgprs = max([counts[SCALAR][index] + counts[MASK][index] * mask_size for index in range(size + 1)])

    def _add_live(self, flow: Flow, crossings: _Crossings, counts: list[list[int]], index: int) -> None:
        """An instruction's results count whether or not they are read."""
        for block in range(len(flow.blocks) - 1, -1, -1):
            live, totals = crossings.named[block], [row[block] for row in crossings.totals]
            for instruction in reversed(flow.blocks[block]):
                index -= 1
                for file in range(len(counts)):
                    counts[file][index] += totals[file]
                for reg in instruction.dests:
                    if reg in live:
                        live.remove(reg)
                        totals[reg.file] -= 1
                    else:
                        counts[reg.file][index] += 1
                for reg in instruction.sources:
                    if reg.file <= MASK and reg not in live:
                        live.add(reg)
                        totals[reg.file] += 1
                        if instruction.op == wave.MOVE and instruction.dests[0].file == reg.file:
                            self.idle_moves.add(instruction)


@final
class _Crossings:
    """What is live at the end of each block: `totals` counts it by file, and `named` has what the block mentions."""

    def __init__(self, flow: Flow, steps: int) -> None:
        count = len(flow.blocks)
        self.named: list[set[Reg]] = [set() for _ in range(count)]
        self.totals = [[0] * count for _ in (SCALAR, VECTOR, MASK)]
        self._steps = steps
        writers: dict[Reg, list[int]] = {}
        readers: dict[Reg, list[int]] = {}  # The blocks that read what another one wrote.
        for block, code in enumerate(flow.blocks):
            for instruction in code:
                for reg in instruction.sources:
                    if reg in writers and writers[reg][-1] != block:
                        readers.setdefault(reg, []).append(block)
                for reg in instruction.dests:
                    writers.setdefault(reg, []).append(block)
        logical, linear = _predecessors(flow.logical), _predecessors(flow.linear)
        spans = [[0] * (count + 1) for _ in (SCALAR, VECTOR, MASK)]
        for reg, blocks in readers.items():
            if self._steps > 0:
                self._trace(reg, set(writers[reg]), set(blocks), logical if reg.file == VECTOR else linear)
            else:
                spans[reg.file][writers[reg][0] + 1] += 1
                spans[reg.file][max(blocks[-1], writers[reg][0] + 1)] -= 1
        for file, row in enumerate(spans):
            for block in range(count):
                row[block + 1] += row[block]
                self.totals[file][block] += row[block]

    def _trace(self, reg: Reg, writers: set[int], readers: set[int], predecessors: list[list[int]]) -> None:
        """Before its first write it is undefined, and needs no register."""
        first, totals = min(writers), self.totals[reg.file]
        seen: set[int] = set()
        pending = list(readers)
        while pending:
            for block in predecessors[pending.pop()]:
                if block >= first and block not in seen:
                    seen.add(block)
                    totals[block] += 1
                    if block in writers or block in readers:
                        self.named[block].add(reg)
                    else:
                        pending.append(block)
        self._steps -= len(seen)


def _predecessors(successors: list[list[int]]) -> list[list[int]]:
    predecessors: list[list[int]] = [[] for _ in successors]
    for block, targets in enumerate(successors):
        for target in targets:
            predecessors[target].append(block)
    return predecessors
