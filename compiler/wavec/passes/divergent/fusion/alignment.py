"""Aligns the two arms of a branch, as one would two gene sequences."""

from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.structure import have_same_decorations
from wavec.ir.types import lane_count
from wavec.passes.context import PassContext
from wavec.passes.divergent.fusion.matching import Choice, can_carry, can_merge, find_choices, is_address
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.regions import incoming
from wavec.spirv import op

WINDOW: Final = 128
"""The instructions of each arm that are aligned at once, which takes the product of the two numbers."""

_LATENCY_SHARE: Final = 8  # Loads overlap, so merging two saves only a part of one's latency.


def heaviest_sequence(gains: list[dict[int, int]], columns: int) -> list[tuple[int, int]]:
    """The lines and columns, both rising, with the greatest sum. `gains` has for each line what its columns give."""
    best = [[0] * (columns + 1)]
    for offers in gains:
        above = best[-1]
        row = list(above)
        for column, gain in offers.items():
            row[column + 1] = max(row[column + 1], above[column] + gain)
        for column in range(columns if offers else 0):
            row[column + 1] = max(row[column + 1], row[column])
        best.append(row)
    pairs: list[tuple[int, int]] = []
    line, column = len(gains), columns
    while best[line][column]:
        if best[line][column] == best[line - 1][column]:
            line -= 1
        elif best[line][column] == best[line][column - 1]:
            column -= 1
        else:
            line, column = line - 1, column - 1
            pairs.append((line, column))
    pairs.reverse()
    return pairs


@final
class Aligner:
    """`local` holds the values of both arms."""

    def __init__(self, context: PassContext, machine: Machine, local: set[Inst]) -> None:
        self._context = context
        self._machine = machine
        self._local = local

    def align(self, first: list[Inst], second: list[Inst]) -> list[Choice]:
        """Of a window that does not reach the ends, only the first half is trusted."""
        pairs: list[Choice] = []
        top = left = 0
        while top < len(first) and left < len(second):
            found = self._align_window(first[top : top + WINDOW], second[left : left + WINDOW])
            is_last = top + WINDOW >= len(first) and left + WINDOW >= len(second)
            if not is_last:
                found = [pair for pair in found if max(pair[0], pair[1]) < WINDOW // 2] or found[:1]
            pairs += [(first[top + line], second[left + column]) for line, column in found]
            if is_last:
                break
            if found:
                top, left = top + found[-1][0] + 1, left + found[-1][1] + 1
            elif len(first) - top > len(second) - left:
                top += WINDOW // 2
            else:
                left += WINDOW // 2
        return pairs

    def _align_window(self, first: list[Inst], second: list[Inst]) -> list[tuple[int, int]]:
        candidates: dict[int, list[int]] = {}
        for column, inst in enumerate(second):
            if can_merge(self._context, inst):
                candidates.setdefault(inst.op, []).append(column)
        gains: list[dict[int, int]] = []
        for inst in first:
            columns = candidates[inst.op] if inst.op in candidates and can_merge(self._context, inst) else []
            gains.append({column: self._hope(inst, second[column]) for column in columns})
        return heaviest_sequence(gains, len(second))

    def _hope(self, first: Inst, second: Inst) -> int:
        """It takes like operands to be merged as well."""
        choices: list[Choice] = []
        if not find_choices(self._context, first, second, choices):
            return 0
        gain = self.worth(first)
        for one, other in choices:
            if not (one.op == other.op and one in self._local and other in self._local):
                gain -= lane_count(one.type) * self._machine.vector_cycles
        return max(4 * gain + 1, 0)  # A pair that saves nothing may still spare its users a select.

    def worth(self, inst: Inst) -> int:
        machine = self._machine
        addresses = sum([machine.cycles(arg) for arg in inst.args if arg in self._local and is_address(arg)])
        return machine.cycles(inst) + addresses + machine.latency(inst) // _LATENCY_SHARE

    def pair_phis(self, pairs: list[Choice], results: list[Choice], twins: dict[Inst, Inst]) -> dict[Inst, Inst]:
        """Two phis of twin blocks become one if merged code uses them in the same place."""
        wanted: list[Choice] = []
        for one, other in pairs:
            if one not in twins:
                find_choices(self._context, one, other, wanted)
            elif one.args:
                wanted.append((one.args[0], other.args[0]))
        wanted += results
        partners: dict[Inst, Inst] = {}
        taken: set[Inst] = set()
        for one, other in wanted:  # It grows.
            if one.op != op.Phi or other.op != op.Phi or one in partners or other in taken:
                continue
            is_twin = twins.get(one.parent().label) is other.parent().label
            if is_twin and can_carry(self._context, one) and have_same_decorations(one, other):
                partners[one] = other
                taken.add(other)
                wanted += arriving(one, other, twins)
        return partners


def arriving(first: Inst, second: Inst, twins: dict[Inst, Inst]) -> list[Choice]:
    """What two phis of twin blocks take, edge by edge."""
    sources = [twins[label.parent().terminator()].parent() for label in first.args[1::2]]
    return [(first.args[2 * edge], incoming(second, source)) for edge, source in enumerate(sources)]
