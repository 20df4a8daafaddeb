"""Aligns the two arms of a branch, as one would two gene sequences, and works out what fusing them would save."""

from typing import Final, final

from wavec.analysis.divergence.affine import is_integer
from wavec.ir.core import Inst
from wavec.ir.types import lane_count
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import can_speculate
from wavec.passes.divergent.fusion.matching import Choice, can_carry, can_merge, find_choices, is_address
from wavec.passes.divergent.machine import TWO_ARM_CYCLES, Machine

_MAX_UNGUARDED: Final = 6  # Operations between two merged instructions that all lanes may as well run.
_LATENCY_SHARE: Final = 8  # Loads overlap, so merging two saves only a part of one's latency.
_PROHIBITIVE: Final = 1 << 20
_BEFORE: Final = -1


@final
class Segment:
    """One merged pair, or what stays apart between two of those."""

    def __init__(self, sides: list[list[Inst]], is_merged: bool, is_branch: bool) -> None:
        self.sides = sides
        self.is_merged = is_merged
        self.is_branch = is_branch  # Otherwise every lane runs it.


@final
class Plan:
    """`saved` and `added` are cycles for a wave that would have run both arms. One that would not pays `added` too."""

    def __init__(self, context: PassContext, machine: Machine, arms: list[list[Inst]], results: list[Choice]) -> None:
        self._context = context
        self._machine = machine
        self._code = [[inst for inst in arm if not is_address(inst)] for arm in arms]
        self._local = {inst for arm in arms for inst in arm}
        self.segments: list[Segment] = []
        self.place: dict[Inst, int] = {}  # The segment of each instruction.
        self.merged = self.saved = self.added = 0
        self._partner: dict[Inst, Inst] = {}
        self._chosen: set[Choice] = set()
        self._carried: set[Inst] = set()
        self._gains: list[int] = []  # By segment.
        pairs = self._align()
        if pairs:
            self._lay_out(pairs)
            self._lay_out(self._worth_their_branch())
            self.added += self._cost_of(results)
            self.saved += TWO_ARM_CYCLES

    def _align(self) -> list[Choice]:
        """The heaviest common subsequence, taking like operands to be merged as well."""
        first, second = self._code
        candidates: dict[int, list[int]] = {}
        for column, inst in enumerate(second):
            if can_merge(self._context, inst):
                candidates.setdefault(inst.op, []).append(column)
        best = [[0] * (len(second) + 1)]
        for inst in first:
            above = best[-1]
            row = list(above)
            if inst.op in candidates and can_merge(self._context, inst):
                for column in candidates[inst.op]:
                    row[column + 1] = max(row[column + 1], above[column] + self._hope(inst, second[column]))
                for column in range(len(second)):
                    row[column + 1] = max(row[column + 1], row[column])
            best.append(row)
        pairs: list[Choice] = []
        line, column = len(first), len(second)
        while best[line][column]:
            if best[line][column] == best[line - 1][column]:
                line -= 1
            elif best[line][column] == best[line][column - 1]:
                column -= 1
            else:
                line, column = line - 1, column - 1
                pairs.append((first[line], second[column]))
        pairs.reverse()
        return pairs

    def _hope(self, first: Inst, second: Inst) -> int:
        choices: list[Choice] = []
        if not find_choices(self._context, first, second, choices):
            return 0
        gain = self._worth(first)
        for one, other in choices:
            if not (one.op == other.op and one in self._local and other in self._local):
                gain -= lane_count(one.type) * self._machine.vector_cycles
        return max(4 * gain + 1, 0)  # A pair that saves nothing may still spare its users a select.

    def _worth(self, inst: Inst) -> int:
        machine = self._machine
        addresses = sum([machine.cycles(arg) for arg in inst.args if arg in self._local and is_address(arg)])
        return machine.cycles(inst) + addresses + machine.latency(inst) // _LATENCY_SHARE

    def _lay_out(self, pairs: list[Choice]) -> None:
        self.segments, self.place, self._gains, self._partner = [], {}, [], {}
        self._chosen, self._carried = set(), set()
        self.merged = self.saved = self.added = 0
        first, second = self._code
        starts = [0, 0]
        for one, other in pairs:
            stops = [first.index(one, starts[0]), second.index(other, starts[1])]
            choices: list[Choice] = []
            find_choices(self._context, one, other, choices)
            choices = [choice for choice in choices if self._partner.get(choice[0]) is not choice[1]]
            if choices and (self._machine.is_scalar(one) or self._machine.is_scalar(other)):
                continue  # It would move to the vector unit, and all that depends on it too.
            selects = sum([lane_count(choice[0].type) for choice in choices if choice not in self._chosen])
            if selects * self._machine.vector_cycles > self._worth(one) and can_speculate(self._context.module, one):
                continue
            self._add_gap([first[starts[0] : stops[0]], second[starts[1] : stops[1]]])
            self._add(Segment([[one], [other]], True, False), self._worth(one), self._cost_of(choices))
            self._partner[one] = other
            self.merged += 1
            starts = [stops[0] + 1, stops[1] + 1]
        self._add_gap([first[starts[0] :], second[starts[1] :]])

    def _add_gap(self, sides: list[list[Inst]]) -> None:
        code = sides[0] + sides[1]
        if not code:
            return
        is_harmless = all(can_speculate(self._context.module, inst) for inst in code)
        is_branch = not is_harmless or sum([self._machine.operations(inst) for inst in code]) > _MAX_UNGUARDED
        cost = TWO_ARM_CYCLES if is_branch else 0
        seen: set[Inst] = set()
        while code:
            for arg in code.pop().args:
                if arg in self._local and arg not in seen:
                    seen.add(arg)
                    if is_address(arg):
                        code.append(arg)
                    else:
                        cost += self._carry(arg)
        self._add(Segment(sides, False, is_branch), 0, cost)

    def _add(self, segment: Segment, saved: int, added: int) -> None:
        for inst in segment.sides[0] + segment.sides[1]:
            self.place[inst] = len(self.segments)
        self.segments.append(segment)
        self._gains.append(saved - added)
        self.saved += saved
        self.added += added

    def joining_branch(self, choice: Choice) -> int:
        """The segment at whose end a phi can make the choice, or -1 if it takes a select."""
        latest = max(self.place.get(choice[0], _BEFORE), self.place.get(choice[1], _BEFORE))
        return latest if latest != _BEFORE and self.segments[latest].is_branch else _BEFORE

    def _cost_of(self, choices: list[Choice]) -> int:
        cost = 0
        for choice in choices:
            if choice in self._chosen or choice[0] is choice[1] or self._partner.get(choice[0]) is choice[1]:
                continue
            self._chosen.add(choice)
            branch = self.joining_branch(choice)
            earlier = [value for value in choice if branch == _BEFORE or self.place.get(value) != branch]
            cost += min(len(earlier), 1) * lane_count(choice[0].type) * self._machine.vector_cycles
            cost += sum([self._carry(value) for value in earlier])
        return cost

    def _carry(self, value: Inst) -> int:
        """The price of bringing a value out of an earlier branch, by a phi. That makes it divergent."""
        if value not in self.place or not self.segments[self.place[value]].is_branch or value in self._carried:
            return 0
        self._carried.add(value)
        if not can_carry(self._context, value) or (is_integer(value) and self._machine.is_scalar(value)):
            return _PROHIBITIVE
        return lane_count(value.type)

    def _worth_their_branch(self) -> list[Choice]:
        """Without the runs of merged pairs that do not pay for cutting a branch in two."""
        kept: list[Choice] = []
        run: list[Choice] = []
        gain, follows_branch = 0, False
        for index, segment in enumerate(self.segments):
            if segment.is_merged:
                run.append((segment.sides[0][0], segment.sides[1][0]))
            if not segment.is_branch or follows_branch:
                gain += self._gains[index]
            if segment.is_branch:
                kept += run if gain > 0 else []
                run, gain, follows_branch = [], 0, True
        return kept + run if gain > 0 else kept
