"""The blocks of a program on virtual registers, and both views of its control flow."""

from __future__ import annotations

from typing import final

from wavec.analysis.graph import DominatorTree, reverse_postorder
from wavec.backend import program as wave
from wavec.backend.intervals import Loops
from wavec.backend.program import Instruction, Program, Reg


@final
class Flow:
    """A block starts with a label, or ends with another control instruction. The first and last are empty.

    Steps edit `blocks`, and may move or drop anything but control instructions.
    """

    def __init__(self, program: Program) -> None:
        self.blocks: list[list[Instruction]] = [[], []]
        self.labels: dict[int, int] = {}
        self.loop_of = [-1, -1]  # The first block of the innermost loop around each.
        self.depths = [0, 0]  # How many loops are around each.
        self.latches: dict[int, int] = {}  # The last block of each loop, by its first.
        self._split(program.code)
        self.linear: list[list[int]] = [[] for _ in self.blocks]  # Where the wave goes next.
        self.logical: list[list[int]] = [[] for _ in self.blocks]  # Where its lanes do.
        self._link()
        self.dominators = DominatorTree(self.logical, reverse_postorder(self.logical, 0))

    def code(self) -> list[Instruction]:
        return [instruction for block in self.blocks for instruction in block]

    def ending(self, block: int) -> int:
        """The kind of its last instruction. An empty block counts as a label."""
        return self.blocks[block][-1].op if self.blocks[block] else wave.LABEL

    def _split(self, code: list[Instruction]) -> None:
        loops = Loops(code)
        headers = {-1: -1}
        for index, instruction in enumerate(code):
            if instruction.op == wave.LABEL:
                self._begin()
                self.labels[instruction.number] = headers[index] = len(self.blocks) - 1
            self.blocks[-1].append(instruction)
            self.loop_of[-1], self.depths[-1] = headers[loops.headers[index]], loops.depths[index]
            if ends_block(instruction):
                if loops.last_of.get(loops.headers[index], -1) == index:
                    self.latches[self.loop_of[-1]] = len(self.blocks) - 1
                self._begin()
        self._begin()

    def _begin(self) -> None:
        if self.blocks[-1]:
            self.blocks.append([])
            self.loop_of.append(-1)
            self.depths.append(0)

    def _link(self) -> None:
        waiting: dict[Reg, list[int]] = {}  # The blocks that left lanes in a mask.
        self.linear[0], self.logical[0] = [1], [1]
        for block in range(1, len(self.blocks) - 1):
            last, following = self.blocks[block][-1], block + 1
            kind = last.op
            if kind != wave.JUMP:
                self.linear[block].append(following)
            if kind not in (wave.JUMP, wave.SWAP, wave.PARK, wave.KILL, wave.TRAP):
                self.logical[block].append(following)
            if wave.JUMP <= kind <= wave.JUMP_IF_NO_LANES:
                self.linear[block].append(self.labels[last.number])
                if kind != wave.JUMP_IF_NO_LANES:
                    self.logical[block].append(self.labels[last.number])
            if kind == wave.SWAP or kind == wave.JOIN:
                for source in waiting.pop(last.sources[0], []):
                    self.logical[source].append(following)
            if kind == wave.SPLIT or kind == wave.SWAP or kind == wave.PARK:
                waiting.setdefault(last.dests[0], []).append(block)


def ends_block(instruction: Instruction) -> bool:
    return wave.LABEL < instruction.op <= wave.TRAP and instruction.op != wave.CLEAR
