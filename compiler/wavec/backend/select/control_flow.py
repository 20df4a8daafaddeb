"""Walks the logical control flow, which is one lane's view, and emits the linear code that a whole wave runs.

Calls are inlined on the way. The walk is written as generators: each yields the walks of its parts, and `run_nested`
drives them from a stack, so deep nesting needs no recursion.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, final

from wavec.analysis.constructs import constructs_of
from wavec.analysis.dominators import dominators_of
from wavec.backend import program as wave
from wavec.backend.program import Reg
from wavec.backend.select.builder import CannotSelectError, Num
from wavec.backend.select.context import Selection
from wavec.backend.select.instructions import select_instruction
from wavec.backend.select.opaque import ElementCalls, Reduction, select_opaque
from wavec.backend.select.phis import Phis, merged_registers
from wavec.backend.select.regions import Region, Regions
from wavec.backend.select.switches import Case, cases_of, matches
from wavec.ir.core import Block, Function, Inst
from wavec.ir.device_operands import callback_of
from wavec.ir.operands import callee_of, condition_of, continue_target, merge_block, returned_value, selector_of
from wavec.ir.types import is_pointer
from wavec.spirv import op

Walk = Iterator[Any]


def run_nested(walk: Walk) -> None:
    stack = [walk]
    while stack:
        inner = next(stack[-1], None)
        if inner is None:
            stack.pop()
        else:
            stack.append(inner)


@final
class EntryPointWalk:
    """What the calls of one entry point share."""

    def __init__(self, selection: Selection, max_instructions: int) -> None:
        self.selection = selection
        self.regions = Regions(selection.builder)
        self.max_instructions = max_instructions
        self.active: set[Function] = set()
        self.blocks: set[Block] = set()

    def select(self, function: Function) -> None:
        self.regions.open()
        run_nested(_Call(self, function, []).walk())
        self.regions.close()


@final
class _Call:
    """One call of a function. Every path that it emits ends in a jump."""

    def __init__(self, entry: EntryPointWalk, function: Function, result: list[Reg]) -> None:
        self.entry = entry
        self.selection = entry.selection
        self.builder = entry.selection.builder
        self.regions = entry.regions
        self.function = function
        self.result = result
        self.body = entry.regions.stack[-1]
        self.phis = Phis(entry.selection)
        self.exits: dict[Block, Region] = {}  # The blocks that are reached by leaving a region.
        self.back_edges: dict[Block, int] = {}  # The headers of the open loops, with their labels.
        self.reached: set[Block] = set()  # The exits for which some path has left.
        self.emitted: set[Block] = set()

    def walk(self) -> Walk:
        if not self.function.blocks or self.function in self.entry.active:
            raise CannotSelectError("it calls a function that is recursive or not defined")
        self.entry.active.add(self.function)
        yield self._path(self.function.blocks[0])
        self.entry.active.remove(self.function)

    def _path(self, start: Block) -> Walk:
        block: Block | None = start
        while block is not None:
            merge = block.merge()
            if merge is not None and merge.op == op.LoopMerge and block not in self.back_edges:
                yield self._loop(block, merge)
                block = self._after(merge)
                continue
            inst = self._begin(block)
            end = block.body_end()
            while inst is not None and inst is not end:
                if inst.op == op.FunctionCall:
                    yield self._call(inst)
                elif (callback := callback_of(inst)) is not None and not self.selection.shared.is_measured:
                    callee = self.selection.module.function_of[callback]
                    is_reduction = inst.op == op.CooperativeMatrixReduceEXT
                    yield self._reduce(inst, callee) if is_reduction else self._call_for_each_element(inst, callee)
                else:
                    select_instruction(self.selection, inst)
                inst = inst.next
            targets = block.targets()
            if merge is not None and merge.op == op.SelectionMerge:
                yield self._switch(block, merge) if block.terminator().op == op.Switch else self._if(block, merge)
                block = self._after(merge)
            elif not targets:
                self._end(block.terminator())
                block = None
            elif targets[0] is targets[-1] and len(targets) <= 2:
                block = self._follow(block, targets[0])
            else:
                # Without a merge, one side leaves the construct. The other carries on, the back edge last of all.
                side = 0 if targets[0] in self.exits or targets[1] in self.back_edges else 1
                yield self._side_exit(block, side)
                block = self._follow(block, targets[1 - side])

    def _begin(self, block: Block) -> Inst | None:
        if block in self.emitted:
            raise CannotSelectError("its control flow rejoins at a block that is no merge block")
        if len(self.builder.code) + len(self.entry.blocks) > self.entry.max_instructions:
            raise CannotSelectError(f"with its calls inlined it has over {self.entry.max_instructions} instructions")
        self.emitted.add(block)
        self._enter(block)
        self.entry.blocks.add(block)
        inst = block.first
        while inst is not None and inst.op == op.Phi:
            self.phis.define(inst)
            inst = inst.next
        return inst

    def _enter(self, block: Block) -> None:
        self.selection.block = block
        self.selection.in_loop = (
            len(self.function.blocks) > 1 and constructs_of(self.function).loop_of(block) is not None
        )

    def _follow(self, source: Block, target: Block) -> Block | None:
        """Take an edge. Gives the target if the path goes on there."""
        self._enter(source)
        self.phis.copy_along(source, target)
        return self._arrive(target)

    def _arrive(self, target: Block) -> Block | None:
        if target in self.exits:
            self.reached.add(target)
            self.regions.leave(self.exits[target])
        elif target in self.back_edges:
            self.regions.jump(wave.JUMP, self.back_edges[target])
        else:
            return target
        return None

    def _arm(self, source: Block, target: Block) -> Walk:
        first = self._follow(source, target)
        if first is not None:
            yield self._path(first)

    def _after(self, merge: Inst) -> Block | None:
        block = merge_block(merge)
        if block in self.reached:
            return self._arrive(block)
        self.regions.skip_rest()
        return None

    def _exit_to(self, block: Block, region: Region | None) -> Region | None:
        """Make `block` the exit of `region`, or of nothing. Gives the region whose exit it was before."""
        before = self.exits.pop(block, None)
        if region is not None:
            self.exits[block] = region
        return before

    def _end(self, terminator: Inst) -> None:
        if terminator.op == op.Return or terminator.op == op.ReturnValue:
            words = self.selection.words(returned_value(terminator)) if terminator.args else []
            for position in range(len(self.result)):
                self.builder.assign(self.result[position], words[position])
            self.regions.leave(self.body)
            return
        if terminator.op not in (op.Unreachable, op.Kill, op.TerminateInvocation):
            select_opaque(self.selection, terminator)
        self.regions.end_lanes(wave.TRAP if terminator.op == op.Unreachable else wave.KILL)

    def _call(self, call: Inst) -> Walk:
        selection = self.selection
        callee = selection.module.function_of[callee_of(call)]
        for parameter, argument in zip(callee.parameters, call.args[1:], strict=False):
            if is_pointer(parameter.type):
                selection.pointers[parameter] = selection.pointer(argument)
            else:
                selection.values[parameter] = selection.words(argument)
        result = merged_registers(selection, call.result_type(), False)
        yield self._inline(callee, result, call.parent())
        selection.define(call, result)

    def _inline(self, callee: Function, result: list[Reg], caller: Block) -> Walk:
        self.regions.open()
        yield _Call(self.entry, callee, result).walk()
        self.regions.skip_if_empty(self.regions.close())
        self._enter(caller)

    def _call_for_each_element(self, inst: Inst, callee: Function) -> Walk:
        calls, words = ElementCalls(self.selection, inst, callee), list[Reg]()
        for share in range(self.selection.layout(inst).count):
            calls.pass_arguments(share)
            result = merged_registers(self.selection, callee.definition.result_type(), False)
            yield self._inline(callee, result, inst.parent())
            words += calls.element(share, result)
        self.selection.define(inst, words)

    def _reduce(self, inst: Inst, callee: Function) -> Walk:
        reduction = Reduction(self.selection, inst, callee)
        for step in reduction.steps:
            reduction.begin(step)
            for share in range(reduction.shares):
                reduction.pass_arguments(share)
                result = merged_registers(self.selection, callee.definition.result_type(), False)
                yield self._inline(callee, result, inst.parent())
                reduction.take(share, result)
        self.selection.define(inst, reduction.result())

    def _side_exit(self, block: Block, side: int) -> Walk:
        regions, condition = self.regions, condition_of(block.terminator())
        if block.terminator().op == op.Switch:
            raise CannotSelectError("it has a switch without a merge block")
        mask, target = self.selection.words(condition), block.targets()[side]
        if self.selection.is_uniform_here(condition):
            stay = self.builder.label()
            regions.jump(wave.JUMP_IF if side else wave.JUMP_UNLESS, stay, mask[0])
            yield self._arm(block, target)
            regions.place(stay)
            return
        staying = regions.split(self.builder.alu(op.LogicalNot, [Num(mask, 1)]).regs[0] if side else mask[0])
        regions.open_unless_empty(True)
        yield self._arm(block, target)
        regions.close()
        regions.join(staying)
        regions.skip_if_empty(True)

    def _if(self, header: Block, merge: Inst) -> Walk:
        regions, condition, join = self.regions, condition_of(header.terminator()), merge_block(merge)
        mask, targets = self.selection.words(condition)[0], header.targets()
        if targets[0] is targets[1] or self.selection.is_uniform_here(condition):
            outer = self._exit_to(join, regions.open())
            if targets[0] is not targets[1]:
                otherwise = self.builder.label()
                regions.jump(wave.JUMP_UNLESS, otherwise, mask)
                yield self._arm(header, targets[0])
                regions.place(otherwise)
            yield self._arm(header, targets[1])
            may_be_empty = regions.close()
        else:
            waiting = regions.split(mask)
            outer = self._exit_to(join, regions.open_unless_empty(True))
            yield self._arm(header, targets[0])
            may_be_empty = regions.close()
            if targets[1] is not join or join.phis():
                waiting = regions.swap(waiting)
                self._exit_to(join, regions.open_unless_empty(True))
                yield self._arm(header, targets[1])
                may_be_empty = regions.close() or may_be_empty
            else:
                self.reached.add(join)
            regions.join(waiting)
        self._exit_to(join, outer)
        regions.skip_if_empty(may_be_empty)

    def _loop(self, header: Block, merge: Inst) -> Walk:
        regions, done, latch = self.regions, merge_block(merge), continue_target(merge)
        outer = self._exit_to(done, regions.open(True))  # An earlier trip may have parked lanes.
        self.back_edges[header] = self.builder.label()
        regions.place(self.back_edges[header])
        if latch is not header:
            self._exit_to(latch, regions.open())
        yield self._path(header)
        if latch is not header:
            self._exit_to(latch, None)
            regions.skip_if_empty(regions.close())
            if latch in self.reached:
                yield self._path(latch)
        del self.back_edges[header]
        self._exit_to(done, outer)
        regions.skip_if_empty(regions.close())

    def _switch(self, header: Block, merge: Inst) -> Walk:
        selector, join = selector_of(header.terminator()), merge_block(merge)
        number, cases = self.selection.number(selector), cases_of(header, dominators_of(self.function), self.exits)
        outer = self._exit_to(join, self.regions.open())
        if len(cases) == 1 or self.selection.is_uniform_here(selector):
            yield self._uniform_cases(header, number, cases)
        else:
            yield self._divergent_cases(header, number, cases)
        self._exit_to(join, outer)
        self.regions.skip_if_empty(self.regions.close())

    def _uniform_cases(self, header: Block, selector: Num, cases: list[Case]) -> Walk:
        regions = self.regions
        labels = [self.builder.label() for _ in cases]
        for position in range(len(cases)):
            if not cases[position].is_default:
                regions.jump(wave.JUMP_IF, labels[position], matches(self.builder, selector, cases[position], cases))
        regions.jump(wave.JUMP, labels[[case.is_default for case in cases].index(True)])
        body = self.builder.label()
        for position in range(len(cases)):
            case = cases[position]
            regions.place(labels[position])
            self._enter(header)
            self.phis.copy_along(header, case.block)
            regions.place(body)
            body = self.builder.label()
            yield self._case(case, regions.open())
            may_be_empty = regions.close()
            if case.falls_into is None:
                regions.skip_rest()
            else:
                regions.skip_if_empty(may_be_empty)
                regions.jump(wave.JUMP, body)

    def _divergent_cases(self, header: Block, selector: Num, cases: list[Case]) -> Walk:
        regions = self.regions
        waiting: Reg | None = None
        for position in range(len(cases)):
            case, is_last = cases[position], position == len(cases) - 1
            fallen = None if waiting is None else regions.swap(waiting)
            if not is_last:
                waiting = regions.split(matches(self.builder, selector, case, cases))
            if case.block.phis():
                regions.open_unless_empty(True)
                self._enter(header)
                self.phis.copy_along(header, case.block)
                regions.close()
            if fallen is not None and cases[position - 1].falls_into is not None:
                regions.join(fallen)
            yield self._case(case, regions.open_unless_empty(not is_last))
            regions.close()

    def _case(self, case: Case, region: Region) -> Walk:
        following = case.falls_into
        if following is not None:
            self._exit_to(following, region)
        first = self._arrive(case.block)
        if first is not None:
            yield self._path(first)
        if following is not None:
            self._exit_to(following, None)
