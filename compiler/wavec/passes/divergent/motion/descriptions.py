"""Places the debug instructions of a block whose code has been reordered.

A DebugValue stays between the stores, and other effects, that it stood between. If its value is not ready by then, its
variable is unknown in the meantime.
"""

from wavec.ir import effects
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.passes.context import PassContext
from wavec.passes.debug_values import Instance, describe, instance_of, is_debug_value, is_declaration, withdraw


def with_descriptions(context: PassContext, old: list[Inst], code: list[Inst]) -> list[Inst]:
    """`code` is the new order of all in `old` but the debug instructions."""
    module = context.module
    ranks = {inst: rank + 1 for rank, inst in enumerate(code)}
    deadlines: dict[Inst, int] = {}  # The last rank that each debug instruction may follow.
    last: dict[Instance, Inst] = {}
    deadline = len(code)
    for inst in reversed(old):
        if is_debug(module, inst):
            deadlines[inst] = deadline
            if is_debug_value(module, inst) or is_declaration(module, inst):
                last.setdefault(instance_of(inst), inst)
        elif effects.effect_of(module, inst) == effects.WRITES:
            deadline = min(deadline, ranks[inst] - 1)
    runs: list[list[Inst]] = [[], *[[inst] for inst in code]]
    placed: dict[Instance, int] = {}
    previous = last_effect = 0
    for inst in old:
        if inst not in deadlines:
            previous = ranks[inst]
            if effects.effect_of(module, inst) == effects.WRITES:
                last_effect = max(last_effect, previous)
            continue
        deadline = deadlines[inst]
        rank = max([last_effect, min(previous, deadline), *[ranks.get(arg, 0) for arg in inst.args]])
        if is_debug_value(module, inst) or is_declaration(module, inst):
            instance = instance_of(inst)
            rank = max(rank, placed.get(instance, 0))
            if rank > deadline and last[instance] is inst:
                runs[deadline].append(describe(context, inst, None, inst))
            elif rank > deadline and is_debug_value(module, inst):
                withdraw(context, inst)
                rank = deadline
            placed[instance] = min(rank, deadline)
        ranks[inst] = rank
        runs[rank].append(inst)
    return [inst for run in runs for inst in run]
