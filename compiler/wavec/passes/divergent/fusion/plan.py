"""Lays out the two arms of a branch as one sequence, and works out what that would save."""

from typing import Final, final

from wavec.analysis.divergence.affine import is_integer
from wavec.ir.core import Inst
from wavec.ir.operands import merge_label
from wavec.ir.types import lane_count
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import can_speculate
from wavec.passes.divergent.fusion.alignment import Aligner, arriving
from wavec.passes.divergent.fusion.matching import Choice, can_carry, find_choices, is_address
from wavec.passes.divergent.fusion.nests import TRIPS
from wavec.passes.divergent.machine import ONE_ARM_CYCLES, TWO_ARM_CYCLES, Machine
from wavec.spirv import op

_MAX_UNGUARDED: Final = 6  # Operations between two merged instructions that all lanes may as well run.
_LEAST_WORK: Final = 3  # Cycles. Anything less is for `flatten`.
_PROHIBITIVE: Final = 1 << 40
_BEFORE: Final = -1


@final
class Segment:
    """One merged pair, or what stays apart between two of those."""

    def __init__(self, sides: list[list[Inst]], is_merged: bool, is_branch: bool) -> None:
        self.sides = sides
        self.is_merged = is_merged
        self.is_branch = is_branch  # Otherwise every lane runs it.
        self.loop = _BEFORE  # The segment of the branch into the outermost merged loop around it.


@final
class Plan:
    """`saved` and `added` are cycles for a wave that would have run both arms. One that would not pays `added` too."""

    def __init__(
        self,
        context: PassContext,
        machine: Machine,
        arms: list[list[Inst]],
        results: list[Choice],
        nests: list[list[Inst]],
        twins: dict[Inst, Inst],
    ) -> None:
        """`nests` and `twins` are as in `nests.py`. A nest that has no twin stays whole in its own arm."""
        self._context = context
        self._machine = machine
        self._twins = twins
        self._code = [[inst for inst in arm if not is_address(inst)] for arm in arms]
        self._local = set(_with_phis(arms[0] + arms[1]))
        self._aligner = Aligner(context, machine, self._local)
        self.segments: list[Segment] = []
        self.place: dict[Inst, int] = {}  # The segment of each instruction.
        self.merged = self.saved = self.added = 0
        self._partner: dict[Inst, Inst] = {}
        self._chosen: set[Choice] = set()
        self._carried: set[Inst] = set()
        self._gains: list[int] = []  # By segment.
        self._loops: list[Inst] = []  # The merge labels of the merged loops around the latest segment.
        self._loop = _BEFORE
        pairs = self._align(nests)
        self.phis = self._aligner.pair_phis(pairs, results, twins) if twins else {}
        if pairs:
            self._lay_out(pairs)
            self._lay_out(self._worth_their_branch())
            self.added += self._cost_of(results) + self._cost_of_phis()
            self.saved += TWO_ARM_CYCLES

    def objection(self) -> str:
        """Lanes often agree at run time, and then nothing is saved, so the gain has to be clear."""
        if self.saved - TWO_ARM_CYCLES >= _LEAST_WORK and 2 * self.saved >= 3 * self.added:
            return ""
        return "choosing the operands would cost about what it saves" if self.merged else "too little is common"

    def _align(self, nests: list[list[Inst]]) -> list[Choice]:
        """The twins, and between each two the code that is alike."""
        paired = {*self._twins, *self._twins.values()}
        apart = {inst for nest in nests if nest[0] not in paired for inst in nest}
        first, second = [[inst for inst in code if inst not in apart] for code in self._code]
        pairs: list[Choice] = []
        top = left = 0
        for one, other in self._twins.items():
            line, column = first.index(one, top), second.index(other, left)
            pairs += [*self._aligner.align(first[top:line], second[left:column]), (one, other)]
            top, left = line + 1, column + 1
        return pairs + self._aligner.align(first[top:], second[left:])

    def _lay_out(self, pairs: list[Choice]) -> None:
        self.segments, self.place, self._gains, self._partner = [], {}, [], dict(self.phis)
        self._chosen, self._carried = set(), set()
        self.merged = self.saved = self.added = 0
        first, second = self._code
        starts = [0, 0]
        for one, other in pairs:
            stops = [first.index(one, starts[0]), second.index(other, starts[1])]
            choices: list[Choice] = []
            if one in self._twins:
                choices += [(one.args[0], other.args[0])] if one.op in (op.BranchConditional, op.Switch) else []
                worth = self._worth_of_branch(one, other) if choices else 0
            else:
                find_choices(self._context, one, other, choices)
                choices = [choice for choice in choices if self._partner.get(choice[0]) is not choice[1]]
                worth = self._aligner.worth(one)
                if not self._is_worth_choosing(one, other, choices, worth):
                    continue
                self.merged += 1
            self._add_gap([first[starts[0] : stops[0]], second[starts[1] : stops[1]]])
            self._follow_loops(one)
            self._add(Segment([[one], [other]], True, False), worth, self._cost_of(choices))
            self._partner[one] = other
            starts = [stops[0] + 1, stops[1] + 1]
        self._add_gap([first[starts[0] :], second[starts[1] :]])

    def _worth_of_branch(self, one: Inst, other: Inst) -> int:
        """Two uniform branches on different conditions make a divergent one."""
        is_same = one.args[0] is other.args[0] or self._partner.get(one.args[0]) is other.args[0]
        return 1 if is_same or self._machine.diverges(one) or self._machine.diverges(other) else -ONE_ARM_CYCLES

    def _is_worth_choosing(self, one: Inst, other: Inst, choices: list[Choice], worth: int) -> bool:
        if choices and (self._machine.is_scalar(one) or self._machine.is_scalar(other)):
            return False  # It would move to the vector unit, and all that depends on it too.
        selects = sum([lane_count(choice[0].type) for choice in choices if choice not in self._chosen])
        return selects * self._machine.vector_cycles <= worth or not can_speculate(self._context.module, one)

    def _follow_loops(self, merged: Inst) -> None:
        if merged.op == op.LoopMerge:
            self._loop = self._loop if self._loops else len(self.segments) - 2  # Its label lies between.
            self._loops.append(merge_label(merged))
        elif self._loops and merged is self._loops[-1]:
            self._loops.pop()
            self._loop = self._loop if self._loops else _BEFORE

    def _trips(self) -> int:
        return TRIPS * (TRIPS if len(self._loops) > 1 else 1) if self._loops else 1

    def _add_gap(self, sides: list[list[Inst]]) -> None:
        code = sides[0] + sides[1]
        if not code:
            return
        is_harmless = all(can_speculate(self._context.module, inst) for inst in code)
        is_branch = not is_harmless or sum([self._machine.operations(inst) for inst in code]) > _MAX_UNGUARDED
        cost = TWO_ARM_CYCLES if is_branch else 0
        seen: set[Inst] = set()
        code = _with_phis(code)
        while code:
            for arg in code.pop().args:
                if arg in self._local and arg not in seen:
                    seen.add(arg)
                    if is_address(arg):
                        code.append(arg)
                    else:
                        cost += self._carry(arg)
        self._add(Segment(sides, False, is_branch), 0, cost * self._trips())

    def _add(self, segment: Segment, saved: int, added: int) -> None:
        for inst in _with_phis(segment.sides[0] + segment.sides[1]):
            self.place[inst] = len(self.segments)
        saved, segment.loop = saved * self._trips(), self._loop
        self.segments.append(segment)
        self._gains.append(saved - added)
        self.saved += saved
        self.added += added

    def latest(self, choice: Choice) -> int:
        """The segment after which both values are at hand."""
        return max(self.place.get(choice[0], _BEFORE), self.place.get(choice[1], _BEFORE))

    def joining_branch(self, choice: Choice) -> int:
        """The segment at whose end a phi can make the choice, or -1 if it takes a select."""
        latest = self.latest(choice)
        return latest if latest != _BEFORE and self.segments[latest].is_branch else _BEFORE

    def _cost_of(self, choices: list[Choice]) -> int:
        cost = 0
        for choice in choices:
            if choice in self._chosen or choice[0] is choice[1] or self._partner.get(choice[0]) is choice[1]:
                continue
            self._chosen.add(choice)
            branch = self.joining_branch(choice)
            earlier = [value for value in choice if branch == _BEFORE or self.place.get(value) != branch]
            trips = 1 if self.latest(choice) < self._loop else self._trips()
            cost += min(len(earlier), 1) * lane_count(choice[0].type) * self._machine.vector_cycles * trips
            cost += sum([self._carry(value) for value in earlier])
        return cost

    def _cost_of_phis(self) -> int:
        """Those of merged blocks. One that has no partner stays, and the other arm's lanes ignore it."""
        cost, partnered = 0, {*self.phis, *self.phis.values()}
        for one, other in self.phis.items():
            cost += self._cost_of(arriving(one, other, self._twins))
        for phi in _with_phis([*self._twins, *self._twins.values()]):
            if phi.op == op.Phi and phi not in partnered:
                cost += sum([self._carry(value) for value in phi.args[::2]])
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
            if segment.is_merged and segment.sides[0][0] in self._twins:
                kept += [*(run if gain > 0 or not follows_branch else []), (segment.sides[0][0], segment.sides[1][0])]
                run, gain, follows_branch = [], 0, False
                continue
            if segment.is_merged:
                run.append((segment.sides[0][0], segment.sides[1][0]))
            if not segment.is_branch or follows_branch:
                gain += self._gains[index]
            if segment.is_branch:
                kept += run if gain > 0 else []
                run, gain, follows_branch = [], 0, True
        return kept + run if gain > 0 else kept


def _with_phis(code: list[Inst]) -> list[Inst]:
    """In the place of their labels."""
    return [each for inst in code for each in (inst.parent().phis() if inst.op == op.Label else [inst])]
