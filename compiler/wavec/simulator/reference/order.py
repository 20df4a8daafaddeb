"""Which blocks and functions an entry point can reach, and in which order its lanes take them."""

from __future__ import annotations

from wavec.ir.core import Block, Function, Inst
from wavec.ir.device_operands import callback_of
from wavec.ir.module import Module
from wavec.simulator.number_types import CannotRunError
from wavec.spirv import op


def successors(block: Block) -> list[Block]:
    """Without the side that a constant condition rules out."""
    terminator, targets = block.terminator(), block.targets()
    if terminator.op == op.BranchConditional and terminator.args[0].op in (op.ConstantTrue, op.ConstantFalse):
        return [targets[0 if terminator.args[0].op == op.ConstantTrue else 1]]
    return targets


def blocks_in_order(function: Function) -> list[Block]:
    """Each construct comes whole, then any continue target, and then its merge block."""
    entry = function.blocks[0]
    reached, pending = {entry}, [entry]
    while pending:
        for target in successors(pending.pop()):
            if target not in reached:
                reached.add(target)
                pending.append(target)
    finished: list[Block] = []
    seen, stack = {entry}, [(entry, _to_visit(entry))]
    while stack:
        rest = stack[-1][1]
        if not rest:
            finished.append(stack.pop()[0])
        elif (target := rest.pop()) not in seen:
            seen.add(target)
            stack.append((target, _to_visit(target)))
    return [block for block in reversed(finished) if block in reached]


def _to_visit(block: Block) -> list[Block]:
    """The last is visited first, and so ends up last."""
    merge = block.merge()
    return block.targets() + ([] if merge is None else [label.parent() for label in reversed(merge.args)])


def called_by(inst: Inst) -> Inst | None:
    return inst.args[0] if inst.op == op.FunctionCall else callback_of(inst)


def reachable_code(module: Module, entry: Function) -> dict[Function, list[Block]]:
    found: dict[Function, list[Block]] = {}
    callees: dict[Function, list[Function]] = {}
    path = [entry]
    while path:
        function = path[-1]
        if function not in found:
            if not function.blocks:
                raise CannotRunError("it calls a function that is not defined")
            found[function], callees[function] = blocks_in_order(function), []
            for block in found[function]:
                inst = block.first
                while inst is not None:
                    if (callee := called_by(inst)) is not None:
                        callees[function].append(module.function_of[callee])
                    inst = inst.next
        if not callees[function]:
            del callees[path.pop()]
        elif (following := callees[function].pop()) in callees:
            raise CannotRunError("it calls a function that is recursive")
        elif following not in found:
            path.append(following)
    return found
