"""Global code motion that weighs register class: sink, hoist uniform loads, and then order each block.

%a = x * y; if (c) { use(%a) }    becomes    if (c) { %a = x * y; use(%a) }

A value still dominates its uses, and no access passes a write that it may depend on. Derivatives, implicit-LOD samples
and subgroup operations never leave their block, and what they read in other lanes never sinks past a divergent branch.
"""

from wavec.analysis.order import Order
from wavec.analysis.pressure import RegisterNeeds
from wavec.passes.context import PassContext
from wavec.passes.divergent.machine import Machine
from wavec.passes.divergent.motion.cells import Cells
from wavec.passes.divergent.motion.hoisting import hoist_uniform_loads
from wavec.passes.divergent.motion.scheduling import schedule_blocks
from wavec.passes.divergent.motion.sinking import Sinking
from wavec.spirv.enums import Capability


def move_code(context: PassContext) -> bool:
    module = context.module
    if Capability.Kernel in module.capabilities:
        context.declined(None, "a kernel's control flow need not be structured")
        return False
    machine = Machine(context)
    needs = RegisterNeeds(module, machine.divergence(), machine.target.has_scalar_unit)
    # Which register class a value takes depends on where its users are, so all is asked before anything moves.
    orders = [Order(function) for function in module.defined_functions()]
    changed = False
    for order, cells in [(order, Cells(machine, needs, order.blocks)) for order in orders]:
        if len(order.blocks) > 1:
            changed = Sinking(context, machine, order, cells).run() or changed
            changed = hoist_uniform_loads(context, machine, order, cells) or changed
        changed = schedule_blocks(context, machine, order, cells) or changed
    return changed
