"""Hoists uniform loads, with their addresses, above an `if`. They wait in scalar registers while the wave gets on."""

from typing import Final

from wavec.analysis.constructs import Construct
from wavec.analysis.dominators import dominators_of
from wavec.analysis.order import Order
from wavec.ir.core import Block, Inst
from wavec.ir.pointers import is_access_chain
from wavec.passes.context import PassContext
from wavec.passes.control.diamonds import can_speculate
from wavec.passes.divergent.machine import Machine, cannot_fault, reads_constant_memory
from wavec.passes.divergent.motion.cells import Cells
from wavec.passes.divergent.motion.graph import movable_part
from wavec.passes.divergent.motion.ranges import Ranges
from wavec.spirv import op

_MOST_REGISTERS: Final = 16  # That are hoisted above one `if`.
_LARGEST_ADDRESS: Final = 8


def hoist_uniform_loads(context: PassContext, machine: Machine, order: Order, cells: Cells) -> bool:
    held = Ranges(order, cells).on_entry(False)
    leaky = leaky_constructs(order)
    changed = False
    for construct in order.constructs.all:
        header, merge = construct.header, construct.merge
        if construct.is_loop() or construct.is_switch or header not in order.place:
            continue
        room = min(machine.spare_scalars - held[order.place[header] + 1], _MOST_REGISTERS)
        # A wave nearly always enters the arms of a divergent branch, and all lanes reach the end of a tight one.
        arms = [arm for arm in header.successors if arm is not merge] if machine.diverges(header.terminator()) else []
        for block in [arm for arm in arms if len(arm.predecessors) == 1] + ([] if construct in leaky else [merge]):
            if block not in order.place or block.is_loop_header():
                continue
            for inst in movable_part(block):
                if inst.op == op.FunctionCall:
                    break
                size = len(cells.writes(inst))
                if inst.op == op.Load and 0 < size <= room and _hoist(context, machine, cells, inst, construct):
                    room -= size
                    changed = True
    return changed


def _hoist(context: PassContext, machine: Machine, cells: Cells, load: Inst, construct: Construct) -> bool:
    if not reads_constant_memory(context, load) or not machine.latency(load):
        return False
    header, home = construct.header, load.parent()
    dominators = dominators_of(header.function)
    group = [load]  # Users before their operands, so that one may be listed twice.
    for inst in group:
        if len(group) > _LARGEST_ADDRESS or inst.block is not home or not _is_scalar_work(cells, inst):
            return False
        if inst is load or is_access_chain(inst):
            if home is not construct.merge and not cannot_fault(inst):
                return False
        elif not can_speculate(context.module, inst):
            return False
        group += [arg for arg in inst.args if arg.block is not None and not dominators.dominates(arg.parent(), header)]
    context.did(load, "hoisted a uniform load above the branch before it")
    for inst in dict.fromkeys(reversed(group)):
        inst.move_before(header.body_end())
    return True


def _is_scalar_work(cells: Cells, inst: Inst) -> bool:
    return not any(cells.is_vector[cell] for cell in cells.reads(inst) + cells.writes(inst))


def leaky_constructs(order: Order) -> set[Construct]:
    """Those that a lane can enter without reaching their merge block. A call may end the invocation."""
    constructs, never = order.constructs, len(order.constructs.order)
    place: dict[Block, int] = {block: place for place, block in enumerate(constructs.order)}
    farthest: dict[Construct | None, int] = {}
    for block in order.blocks:
        ends = not block.successors or any(inst.op == op.FunctionCall for inst in block.instructions())
        reach = never if ends else max([place[target] for target in block.successors])
        around = constructs.controlling(block)
        farthest[around] = max(farthest.get(around, 0), reach)
        if (headed := constructs.headed_by(block)) is not None:
            farthest[headed] = max([place[target] for target in block.successors] + [farthest.get(headed, 0)])
    for construct in reversed(constructs.all):
        farthest[construct.parent] = max(farthest.get(construct.parent, 0), farthest.get(construct, 0))
    return {construct for construct in constructs.all if farthest.get(construct, 0) > place[construct.merge]}
