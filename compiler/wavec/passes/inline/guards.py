"""Give a function whose early returns are all guards a single return, by putting the code after each in its `else`.

if (c) return a; B; return b    becomes    if (c) { r = a } else { B; r = b }; return r

Only one block leads past a guard, so no lanes meet there, and every value still dominates its uses. Unlike the general
way in `returns`, this needs no switch, and leaves plain `if`s that can become selects.
"""

from typing import Final

from wavec.analysis.constructs import Construct, Constructs, constructs_of, put_in_order
from wavec.ir.core import Block, Function
from wavec.ir.edit import append_branch
from wavec.ir.operands import returned_value
from wavec.passes.context import PassContext
from wavec.spirv import op

_MOST_GUARDS: Final = 8  # Each nests the rest one level deeper.


def nest_guards(context: PassContext, function: Function, returns: list[Block]) -> bool:
    """`returns` are the blocks that return, all reachable. Gives False, having changed nothing, for another shape."""
    constructs = constructs_of(function)
    if not 1 < len(returns) <= _MOST_GUARDS + 1:
        return False
    returning = set(returns)
    *early, last = [block for block in constructs.order if block in returning]
    guards = [guard for block in early if (guard := _guard_around(constructs, block, None)) is not None]
    if len(set(guards)) < len(early) or constructs.around(last) is not None:
        return False
    module, return_type = context.module, function.definition.result_type()
    function.blocks = list(constructs.order)
    for guard, block in zip(reversed(guards), reversed(early), strict=True):
        join = module.new_block(function)
        function.blocks.append(join)
        guard.header.body_end().set_arg(0, join.label)
        ends = [block.terminator(), last.terminator()]
        if ends[0].op == op.Return:
            join.append(module.new(op.Return, None, []))
        else:
            incoming = [returned_value(ends[0]), block.label, returned_value(ends[1]), last.label]
            phi = join.append(module.new(op.Phi, return_type, incoming))
            join.append(module.new(op.ReturnValue, None, [phi]))
        for end in ends:
            end.rewrite(op.Branch, [join.label])
        last = join
    function.control_flow_changed()
    return True


def nest_continues(context: PassContext, function: Function) -> bool:
    """The same for each loop whose every `continue` is such a guard."""
    module, constructs, changed = context.module, constructs_of(function), False
    place = {block: place for place, block in enumerate(constructs.order)}
    for loop in constructs.all:
        target = loop.continue_target
        if target is None or target is loop.header or not 1 < len(target.predecessors) <= _MOST_GUARDS + 1:
            continue
        *early, last = sorted(target.predecessors, key=lambda block: place[block])
        guards = [guard for block in early if (guard := _guard_around(constructs, block, loop)) is not None]
        is_plain = all(block.terminator().op == op.Branch for block in target.predecessors)
        if len(set(guards)) < len(early) or constructs.around(last) is not loop or not is_plain:
            continue
        for guard, block in zip(reversed(guards), reversed(early), strict=True):
            join = module.new_block(function)
            function.blocks.append(join)
            guard.header.body_end().set_arg(0, join.label)
            for phi in target.phis():
                pairs = [phi.args[slot : slot + 2] for slot in range(0, len(phi.args), 2)]
                joined = [arg for pair in pairs if pair[1] in (block.label, last.label) for arg in pair]
                others = [arg for pair in pairs if pair[1] not in (block.label, last.label) for arg in pair]
                phi.set_args([join.append(module.clone(phi, joined)), join.label, *others])
            append_branch(module, join, target)
            block.terminator().set_arg(0, join.label)
            last.terminator().set_arg(0, join.label)
            last, changed = join, True
    if changed:
        put_in_order(function)
    return changed


def _guard_around(constructs: Constructs, block: Block, loop: Construct | None) -> Construct | None:
    """The `if`, outermost or directly in `loop`, whose one arm ends in `block`, while the other goes on."""
    guard = constructs.around(block)
    if guard is None or guard.parent is not loop or guard.is_loop() or guard.is_switch:
        return None
    sources = guard.merge.predecessors
    if len(sources) != 1:
        return None
    source = sources[0]
    goes_on = source is guard.header or (constructs.around(source) is guard and source.terminator().op == op.Branch)
    return guard if goes_on else None
