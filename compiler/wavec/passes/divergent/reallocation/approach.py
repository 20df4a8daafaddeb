"""Checks that a whole workgroup can be brought to a branch together, and plans how.

A guard is a divergent `if` around the branch, such as a bounds check. All invocations are to run the guard's arm. What
is uniform there runs in them all, so they pass through the same loops. The rest goes into runs that idle ones skip.
"""

from typing import Final, final

from wavec.analysis.constructs import Construct
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.memory import accessed_storage
from wavec.ir import effects
from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.handles import is_data
from wavec.ir.operands import merge_block
from wavec.ir.pointers import is_private_storage
from wavec.ir.types import is_op
from wavec.passes.context import PassContext
from wavec.passes.divergent.flatten import can_run_anyway
from wavec.passes.divergent.machine import reads_constant_memory
from wavec.passes.divergent.regions import Regions, code_of
from wavec.passes.inline.returns import can_carry
from wavec.spirv import op

_MOST_GUARDS: Final = 4
_NOT_TOGETHER: Final = "a barrier needs the whole workgroup, and invocations part ways before the branch"


@final
class Guard:
    def __init__(self, construct: Construct, arms: list[list[Block]], side: int) -> None:
        self.merge = construct.header.body_end()
        self.side = side  # The arm that holds the branch.
        self.blocks = set(arms[side])
        self.end = arms[side][-1].terminator()
        self.other = arms[1 - side]
        self.is_in_loop = construct.outer_loop is not None
        self.needs_vote = False  # Whether its uniform code could fault or hang in a workgroup where all are idle.


@final
class Run:
    """Code up to `stop` that only the invocations within `guard` may run. `lifted` moves ahead of it, for all."""

    def __init__(self, guard: Guard, stop: Inst) -> None:
        self.guard = guard
        self.code: list[Inst] = []
        self.lifted: list[Inst] = []
        self.stop = stop


@final
class Approach:
    def __init__(self, context: PassContext, regions: Regions, divergence: Divergence, target: Construct) -> None:
        """`divergence` is across a workgroup."""
        self._context = context
        self._module = context.module
        self._regions = regions
        self._divergence = divergence
        self._target = target
        self.guards: list[Guard] = []  # Outer before inner.
        self.runs: list[Run] = []
        self.guarded: set[Inst] = set()  # Idle invocations will not have these values.
        self._common: set[Inst] = set()
        self._stretches: list[Run] = []  # Runs with the common code still in them.
        self._branches: list[Inst] = []
        self._path: list[Construct] = []
        self.obstacle = self._find_guards() or self._walk() or self._settle()

    def _find_guards(self) -> str:
        regions, outer = self._regions, self._target.parent
        while outer is not None:
            self._path.append(outer)
            if not outer.is_loop() and not self._divergence.is_uniform(outer.header.terminator()):
                arms = regions.arms(outer)
                if not arms or len(self.guards) == _MOST_GUARDS:
                    return _NOT_TOGETHER
                self.guards.insert(0, Guard(outer, arms, 0 if self._target.header in arms[0] else 1))
            outer = outer.parent
        return ""

    def _walk(self) -> str:
        """Over all that can run before the branch, or within a guard. Closed constructs are passed as a whole."""
        regions, path, merges = self._regions, set(self._path), [guard.merge for guard in self.guards]
        skipped = {block for guard in self.guards for block in guard.other}
        ends = [each.merge for each in self._path if each.is_loop() or each.header.body_end() in merges]
        place, stop = 0, regions.place[ends[-1] if ends else self._target.merge]
        stretch: Run | None = None
        while place < stop:
            block = regions.order[place]
            place += 1
            if block in skipped:
                continue
            guards = [guard for guard in self.guards if block in guard.blocks]
            end = block.terminator() if block.is_loop_header() else block.body_end()
            if guards:
                stretch = self._take(block, end, guards[-1], stretch)
            inner = regions.entered_from(block)
            if inner is self._target:
                place, stretch = regions.place[self._target.merge], None
            elif inner is not None and inner not in path and regions.is_closed(inner) and not self._is_shared(inner):
                if stretch is not None:
                    stretch.code += [end] if inner.is_loop() else [end, block.terminator()]
                    for nested in regions.order[place : regions.place[inner.merge]]:
                        stretch.code += nested.instructions()
                place = regions.place[inner.merge]
            else:
                stretch, is_branching = None, len(block.successors) > 1 and end not in merges
                if is_branching and not self._divergence.is_uniform(block.terminator()):
                    return _NOT_TOGETHER
                if is_branching:
                    self._branches.append(block.terminator())
                if guards and (is_branching or block.is_loop_header()):
                    guards[-1].needs_vote = True
        return ""

    def _is_shared(self, construct: Construct) -> bool:
        """An `if` that gives a uniform value, such as a loop's limit, is one that idle invocations must run too."""
        is_if = not construct.is_loop() and not construct.is_switch
        return is_if and any(self._divergence.is_uniform(phi) for phi in construct.merge.phis())

    def _take(self, block: Block, end: Inst, guard: Guard, stretch: Run | None) -> Run:
        """`stretch` is given where `block` ends a construct that it holds, and then takes the phis too."""
        phis = block.phis()
        if stretch is None:
            stretch = Run(guard, end)
            self._stretches.append(stretch)
            for phi in phis:
                (self._common if self._divergence.is_uniform(phi) else self.guarded).add(phi)
        else:
            stretch.code += phis
        stretch.stop, code = end, block.instructions()
        for inst in code[len(phis) : code.index(block.body_end())]:
            stretch.code.append(inst)
            if self._divergence.is_uniform(inst) and self._is_same_in_all(inst):
                self._common.add(inst)
        return stretch

    def _is_same_in_all(self, inst: Inst) -> bool:
        if inst.op == op.Load:
            return not is_private_storage(accessed_storage(inst)) and self._context.memory().is_plain(inst)
        return effects.effect_of(self._module, inst) <= effects.PURE

    def _settle(self) -> str:
        self.guarded.update([inst for each in self._stretches for inst in each.code if inst not in self._common])
        self.guarded.update(code_of(self._module, self._regions.inside(self._target)))
        pending = list(self.guarded)
        while pending:
            for user in pending.pop().users():
                if user in self._common:
                    self._common.remove(user)
                    self.guarded.add(user)
                    pending.append(user)
        others = [inst for guard in self.guards for inst in code_of(self._module, guard.other)]
        if any(inst.op == op.ControlBarrier or inst.op == op.FunctionCall for inst in [*self.guarded, *others]):
            return "a barrier or a call stands behind a divergent check, where it could meet the new barriers"
        if any(branch.args[0] in self.guarded for branch in self._branches):
            return _NOT_TOGETHER
        for stretch in self._stretches:
            self._divide(stretch)
        return "" if self._can_carry_out() else "a pointer or a storage-only number would have to pass through a phi"

    def _divide(self, stretch: Run) -> None:
        context, run = self._context, Run(stretch.guard, stretch.stop)
        for inst in stretch.code:
            if inst not in self._common:
                if run.code or not is_debug(self._module, inst):
                    run.code.append(inst)
                continue
            stretch.guard.needs_vote |= not can_run_anyway(context, inst)
            if run.code and inst.op == op.Load and not reads_constant_memory(context, inst):
                run.stop = inst  # The run may write what it reads.
                self.runs.append(run)
                run = Run(stretch.guard, stretch.stop)
            elif run.code:
                run.lifted.append(inst)
        if run.code:
            self.runs.append(run)

    def _can_carry_out(self) -> bool:
        for run in self.runs:
            members = set(run.code)
            for inst in run.code:
                if inst.type is not None and not is_op(inst.type, op.TypeVoid):
                    if not can_carry(self._context, inst, inst.result_type()):
                        if not all(user in members or is_debug(self._module, user) for user in inst.users()):
                            return False
        return all(is_data(phi.result_type()) for guard in self.guards for phi in merge_block(guard.merge).phis())
