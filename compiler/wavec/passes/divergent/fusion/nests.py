"""Finds the loops and branches that both arms have, so that one copy of their control flow can serve all lanes."""

from typing import Final, final

from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.passes.divergent.fusion.alignment import heaviest_sequence
from wavec.passes.divergent.fusion.matching import IS_CONTROL
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.regions import Regions
from wavec.spirv import op

TRIPS: Final = 8
"""What a loop is taken to make."""


@final
class Nest:
    """A construct directly in an arm, from the branch that enters it to the label of its merge block."""

    def __init__(self, machine: Machine, code: list[Inst]) -> None:
        self.code = code
        self.skeleton = [inst for inst in code if IS_CONTROL[inst.op]]
        self.cycles: dict[int, int] = {}  # By opcode.
        for inst in code:
            if not IS_CONTROL[inst.op]:
                self.cycles[inst.op] = self.cycles.get(inst.op, 0) + machine.cycles(inst)
        number = {inst: place for place, inst in enumerate(self.skeleton)}
        self.shape: list[list[int]] = []
        for inst in self.skeleton:
            operands = [number[arg] if arg.op == op.Label else -1 - arg.result_type().index for arg in inst.args]
            self.shape.append([inst.op, *operands, *inst.literals])


@final
class Arm:
    """`code` has the labels, merges and branches between the arm's blocks too. A label stands for its phis.

    An `OpLoopMerge` comes straight after its label, since the rest of its block may become several.
    """

    def __init__(self, machine: Machine, regions: Regions, blocks: list[Block]) -> None:
        self.code: list[Inst] = []
        self.nests: list[Nest] = []
        start, end = 0, blocks[0]
        for block in blocks:
            if block is not blocks[0]:
                self.code.append(block.label)
                if block is end:
                    self.nests.append(Nest(machine, self.code[start:]))
            merge = block.merge()
            if merge is not None and merge.op == op.LoopMerge:
                self.code.append(merge)
            for inst in block.instructions():
                if inst.op != op.Phi and not IS_CONTROL[inst.op] and not is_debug(machine.module, inst):
                    self.code.append(inst)
            if block is blocks[-1]:
                break
            if block is end:
                entered = regions.entered_from(block)
                start, end = len(self.code), block.successors[0] if entered is None else entered.merge
            if merge is not None and merge.op == op.SelectionMerge:
                self.code.append(merge)
            self.code.append(block.terminator())


def match_nests(first: Arm, second: Arm) -> dict[Inst, Inst]:
    """The twin of each label, merge and branch of the first arm's nests that have a like one in the second."""
    gains = [{column: _likeness(one, other) for column, other in enumerate(second.nests)} for one in first.nests]
    twins: dict[Inst, Inst] = {}
    for line, column in heaviest_sequence(gains, len(second.nests)):
        twins.update(zip(first.nests[line].skeleton, second.nests[column].skeleton, strict=True))
    return twins


def _likeness(first: Nest, second: Nest) -> int:
    if first.shape != second.shape:
        return 0
    common = sum([min(cycles, second.cycles.get(opcode, 0)) for opcode, cycles in first.cycles.items()])
    if 2 * common < min(sum(first.cycles.values()), sum(second.cycles.values())):
        return 0
    return (common + 1) * (TRIPS if any(inst.op == op.LoopMerge for inst in first.skeleton) else 1)
