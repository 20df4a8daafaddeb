"""Which code only some lanes of a scope run together.

The lanes that a divergent branch parts are together again at its post-dominator, taken in a graph where a construct
always ends at its merge block and a loop's back edge leads to that block. So a break, a return or a kill under a
divergent branch leaves all the rest of its loop or function partial. A demote is no branch, and parts nothing.
"""

from __future__ import annotations

from typing import Final, final

from wavec.analysis.cfg import cfg_of
from wavec.analysis.constructs import constructs_of
from wavec.analysis.divergence.analysis import Divergence
from wavec.analysis.graph import NO_NODE, DominatorTree, reverse_postorder
from wavec.ir.core import Block, Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import callee_of
from wavec.linter.hits import Link, divergence_chain
from wavec.spirv import op
from wavec.spirv.opcode_traits import IS_BRANCH

_GOES_ON: Final = (op.Return, op.ReturnValue, op.Unreachable)


@final
class _Parting:
    """A divergent branch, or a call that ends some of its lanes, and the position at which all are together again."""

    def __init__(self, inst: Inst, until: int) -> None:
        self.inst = inst
        self.until = until
        self.exit: Inst | None = None  # The first kill or return that only some take.


@final
class PartialFlow:
    def __init__(self, module: Module, divergence: Divergence) -> None:
        self._module = module
        self._divergence = divergence
        self._partings: dict[Block, _Parting] = {}
        self._after_call: dict[Inst, _Parting] = {}  # For the rest of the block of a call that ends some lanes.
        self._kills: set[Function] = set()
        self._partial_kills: dict[Function, Inst] = {}
        self._partial_calls: dict[Function, Inst] = {}
        order = _callers_first(module)
        for function in reversed(order):
            self._analyse(function)
        self.code: list[Inst] = []  # All that can run.
        for function in order:
            for block in cfg_of(function).order:
                for inst in block.instructions():
                    self.code.append(inst)
                    if inst.op == op.FunctionCall and self.is_partial(inst):
                        self._partial_calls.setdefault(self._callee(inst), inst)

    def is_partial(self, inst: Inst) -> bool:
        return self._parting(inst) is not None or inst.parent().function in self._partial_calls

    def cause(self, inst: Inst) -> Inst:
        """The branch, or the call, that leaves `inst` to only some lanes."""
        parting = self._parting(inst)
        return self._partial_calls[inst.parent().function] if parting is None else parting.inst

    def why(self, inst: Inst) -> list[Link]:
        links: list[Link] = []
        seen: set[Inst] = set()
        while inst not in seen:
            seen.add(inst)
            parting = self._parting(inst)
            if parting is None:
                inst = self._partial_calls[inst.parent().function]
                links.append((inst, "only some lanes make this call"))
            elif parting.inst.op == op.FunctionCall:
                links.append((parting.inst, "some lanes never return from this call"))
                inst = self._partial_kills[self._callee(parting.inst)]
                links.append((inst, "only some lanes get here"))
            else:
                leaving = parting.exit
                if leaving is not None and leaving is not inst and leaving.parent() is not inst.parent():
                    links.append((leaving, f"some lanes {'return' if leaving.op in _GOES_ON else 'are killed'} here"))
                chain = divergence_chain(self._divergence, parting.inst)
                return [*links, (parting.inst, "lanes can go different ways at this branch"), *chain]
        return links

    def _parting(self, inst: Inst) -> _Parting | None:
        return self._partings.get(inst.parent()) or self._after_call.get(inst)

    def _callee(self, call: Inst) -> Function:
        return self._module.function_of[callee_of(call)]

    def _analyse(self, function: Function) -> None:
        reachable = cfg_of(function).reachable
        order = constructs_of(function).order
        position = [NO_NODE] * len(function.blocks)
        for number, block in enumerate(order):
            position[block.index] = number
        kills: list[Inst] = []
        partings: list[_Parting] = []
        for block in order:
            if reachable[block.index]:
                self._find_kills(block, len(order), kills, partings)
        rejoins = _post_dominators(function, position, kills)
        for number, block in enumerate(order):
            branch = block.terminator()
            if len(block.successors) > 1 and not self._divergence.is_uniform(branch) and rejoins[number] != NO_NODE:
                partings.append(_Parting(branch, rejoins[number]))
        partings.sort(key=lambda parting: -parting.until)  # So a block that is marked already leads to nothing new.
        for parting in partings:
            self._spread(parting, position, len(order))
        if kills:
            self._kills.add(function)
        for kill in kills:
            if self._parting(kill) is not None:
                self._partial_kills.setdefault(function, kill)
            elif kill.op == op.FunctionCall and self._callee(kill) in self._partial_kills:
                self._partial_kills.setdefault(function, self._partial_kills[self._callee(kill)])

    def _find_kills(self, block: Block, end: int, kills: list[Inst], partings: list[_Parting]) -> None:
        parting: _Parting | None = None
        for inst in block.instructions() if self._kills else [block.terminator()]:
            if parting is not None:
                self._after_call[inst] = parting
            if inst.op == op.FunctionCall and self._callee(inst) in self._kills:
                kills.append(inst)
                if parting is None and self._callee(inst) in self._partial_kills:
                    parting = _Parting(inst, end)
                    partings.append(parting)
            elif inst.next is None and not IS_BRANCH[inst.op] and inst.op not in _GOES_ON:
                kills.append(inst)

    def _spread(self, parting: _Parting, position: list[int], end: int) -> None:
        pending = list(parting.inst.parent().successors)
        exits: list[Inst] = []
        while pending:
            block = pending.pop()
            if position[block.index] < parting.until and block not in self._partings:
                self._partings[block] = parting
                pending += block.successors
                last = block.terminator()
                if not block.successors and last.op != op.Unreachable and position[block.index] < end - 1:
                    exits.append(last)
        if exits:
            parting.exit = min(exits, key=lambda last: position[last.parent().index])


def _post_dominators(function: Function, position: list[int], kills: list[Inst]) -> list[int]:
    """By position in the structured order, whose length stands for the function's end."""
    constructs = constructs_of(function)
    end = len(constructs.order)
    sources: list[list[int]] = [[] for _ in range(end + 1)]
    sources[end] = [position[kill.parent().index] for kill in kills]
    for number, block in enumerate(constructs.order):
        if block.terminator().op == op.Return or block.terminator().op == op.ReturnValue:
            sources[end].append(number)
        for target in block.successors:
            loop = constructs.headed_by(target) if position[target.index] <= number else None
            if loop is None:
                sources[position[target.index]].append(number)
            else:  # Lanes that go round again must leave in the end, even where the merge block is never reached.
                is_left = cfg_of(function).reachable[loop.merge.index]
                sources[position[loop.merge.index] if is_left else end].append(number)
        construct = constructs.headed_by(block)
        if construct is not None and not construct.is_loop() and cfg_of(function).reachable[construct.merge.index]:
            sources[position[construct.merge.index]].append(number)
    tree = DominatorTree(sources, reverse_postorder(sources, end))
    return [tree.parent[number] if tree.reaches(number) else NO_NODE for number in range(end)]


def _callers_first(module: Module) -> list[Function]:
    functions = module.defined_functions()
    number = {function.definition: index for index, function in enumerate(functions)}
    edges: list[list[int]] = [[] for _ in functions]
    for index, function in enumerate(functions):
        for user in function.definition.users():
            if user.op == op.FunctionCall:
                edges[number[user.parent().function.definition]].append(index)
    edges.append(list(range(len(functions))))
    return [functions[index] for index in reverse_postorder(edges, len(functions))[1:]]
