"""Looks for inputs on which one invocation of a workgroup reaches a barrier and another does not.

Invocations run one by one, so each knows only what follows from its ids and from the buffers. A run ends where a
divergent branch depends on anything else, such as shared memory. What it did until then still counts.
"""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.divergence.analysis import Divergence
from wavec.ir.arithmetic import NO_RESULT
from wavec.ir.core import Block, Function, Inst
from wavec.ir.module import Module
from wavec.ir.types import integer_value
from wavec.linter.trials.inputs import Inputs, Workgroup, scramble
from wavec.linter.trials.slices import Slice
from wavec.linter.trials.steering import pins_towards
from wavec.linter.trials.values import Values, global_values
from wavec.spirv import op

_STEPS_PER_RUN: Final = 1000  # Besides one for each instruction of the slice.
_LONG_RUNS: Final = 24  # All trials of an entry point take as many steps as so many runs.
_MIXED_TRIALS: Final = 8
_MOST_BOUNDS: Final = 6

Time = tuple[int, ...]
"""The position and the trip of each loop from the outside in, then those of the block and the instruction."""
_END: Final[Time] = (1 << 40,)


@final
class Witness:
    def __init__(self, group_id: int, arriving: int, missing: int) -> None:
        self.group_id = group_id
        self.arriving = arriving  # A LocalInvocationIndex, as is the next.
        self.missing = missing


@final
class _Run:
    def __init__(self, index: int) -> None:
        self.index = index
        self.barriers: dict[Time, Inst] = {}
        self.horizon = _END  # How far it is known.


@final
class Trials:
    def __init__(self, module: Module, entry: Function, barriers: list[Inst], divergence: Divergence) -> None:
        self._module = module
        self._barriers = barriers
        self._divergence = divergence
        self._workgroup = Workgroup(module, entry)
        self._constants = global_values(module, self._workgroup)
        self._slice = Slice(entry, barriers)
        self._steps_per_run = _STEPS_PER_RUN + len(self._slice.needed)
        self._steps_left = _LONG_RUNS * self._steps_per_run

    def witnesses(self, wave_size: int) -> dict[Inst, Witness]:
        """For those of the barriers that some trial shows to be missed."""
        found: dict[Inst, Witness] = {}
        if self._workgroup.size < 2:
            return found
        targets: dict[tuple[tuple[tuple[int, ...], int], ...], list[Inst]] = {}
        for barrier in self._barriers:
            targets.setdefault(tuple(pins_towards(self._slice, barrier).items()), []).append(barrier)
        plans = self._plans(wave_size)
        for pins, barriers in targets.items():
            for inputs, indexes in plans:
                if self._steps_left <= 0 or all(barrier in found for barrier in barriers):
                    break
                inputs.pins = dict(pins)
                self._compare(inputs, indexes, found)
        return found

    def _compare(self, inputs: Inputs, indexes: list[int], found: dict[Inst, Witness]) -> None:
        runs = [self._run(inputs, index) for index in sorted({index % self._workgroup.size for index in indexes})]
        for run in runs:
            for time, barrier in run.barriers.items():
                for other in runs:
                    if barrier not in found and time < other.horizon and time not in other.barriers:
                        found[barrier] = Witness(inputs.group_id, run.index, other.index)

    def _plans(self, wave_size: int) -> list[tuple[Inputs, list[int]]]:
        """Counts that end inside a workgroup, then the ids around the shader's own bounds, then mixed words."""
        group, size, width = self._workgroup, self._workgroup.size, self._workgroup.shape[0]
        plans = [(Inputs(group, 0, 0, wave_size, [word]), [0, 1, -1]) for word in (1, 2, size + 1)]
        for bound in self._bounds():
            inputs = Inputs(group, 0, bound // width, min(wave_size, 32), [bound + 1, 0, 1])
            plans.append((inputs, [0, bound - 1, bound, bound % width, -1]))
        for number in range(1, _MIXED_TRIALS + 1):
            words = [0, 1, 2, 3, 4, 5, 7, size // 2 + 1, size, 1000][: 2 + number]
            plans.append(
                (Inputs(group, number, number % 2, min(wave_size, 32), words), [0, number, 2 * number + 1, -1])
            )
        return plans

    def _bounds(self) -> list[int]:
        bounds: set[int] = set()
        for inst in self._slice.needed:
            if op.IEqual <= inst.op <= op.SLessThanEqual and not self._divergence.is_uniform(inst):
                bounds.update([integer_value(arg) for arg in inst.args])
        return sorted([bound for bound in bounds if 1 < bound < 1 << 24])[-_MOST_BOUNDS:]

    def _run(self, inputs: Inputs, index: int) -> _Run:
        run, values, part = _Run(index), Values(self._module, self._constants, inputs, index), self._slice
        trips: dict[Block, int] = {}
        block: Block | None = part.function.blocks[0]
        source = part.function.blocks[0]
        limit = self._steps_left - self._steps_per_run
        while block is not None:
            code = part.code[block]
            if block.is_loop_header():
                trips[block] = trips[block] + 1 if part.position[source] >= part.position[block] else 0
            self._steps_left -= len(code) + 1
            incoming = [
                (phi, values.of(phi.args[phi.args.index(source.label) - 1])) for phi in code if phi.op == op.Phi
            ]
            values.known.update(incoming)
            for number in range(len(incoming), len(code)):
                inst = code[number]
                if inst.op == op.FunctionCall or self._steps_left < limit:
                    run.horizon = self._time(block, trips, number)
                    return run
                if inst.op == op.ControlBarrier:
                    run.barriers[self._time(block, trips, number)] = inst
                else:
                    values.known[inst] = values.compute(inst)
            source, block = block, self._next(block, values, inputs, trips) if self._steps_left >= limit else None
        if source.successors or source.terminator().op == op.Unreachable:
            run.horizon = self._time(source, trips, len(part.code[source]))
        return run

    def _next(self, block: Block, values: Values, inputs: Inputs, trips: dict[Block, int]) -> Block | None:
        headed, branch = self._slice.constructs.headed_by(block), block.terminator()
        if headed is not None and headed not in self._slice.live:
            return headed.merge
        if len(block.successors) < 2:
            return block.successors[0] if block.successors else None
        known = values.of(branch.args[0])
        if not known or known[0] == NO_RESULT:
            if not self._divergence.is_uniform(branch):
                return None
            # All that get here together go one way, whichever it is.
            return block.successors[scramble([inputs.number, *self._time(block, trips, 0)]) % len(block.successors)]
        if branch.op == op.BranchConditional:
            return branch.args[1 if known[0] else 2].parent()
        if len(branch.literals) != len(branch.args) - 2:
            return None
        return branch.args[branch.literals.index(known[0]) + 2 if known[0] in branch.literals else 1].parent()

    def _time(self, block: Block, trips: dict[Block, int], number: int) -> Time:
        position = self._slice.position
        backwards = [number, position[block]]
        loop = self._slice.constructs.loop_of(block)
        while loop is not None:
            backwards += [trips[loop.header], position[loop.header]]
            loop = loop.outer_loop
        self._steps_left -= len(backwards) // 8
        return tuple(reversed(backwards))
