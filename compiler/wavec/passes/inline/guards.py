"""Give a function whose early returns are all guards a single return, by putting the code after each in its `else`.

if (c) return a; B; return b    becomes    if (c) { r = a } else { B; r = b }; return r

Only one block leads past a guard, so no lanes meet there, and every value still dominates its uses. Unlike the general
way in `returns`, this needs no switch, and leaves plain `if`s that can become selects.
"""

from typing import Final

from wavec.analysis.constructs import Construct, Constructs, constructs_of
from wavec.ir.core import Block, Function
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
    guards = [guard for block in early if (guard := _guard_around(constructs, block)) is not None]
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


def _guard_around(constructs: Constructs, block: Block) -> Construct | None:
    """The outermost `if` whose one arm ends in `block`, while the other goes on."""
    guard = constructs.around(block)
    if guard is None or guard.parent is not None or guard.is_loop() or guard.is_switch:
        return None
    sources = guard.merge.predecessors
    if len(sources) != 1:
        return None
    source = sources[0]
    goes_on = source is guard.header or (constructs.around(source) is guard and source.terminator().op == op.Branch)
    return guard if goes_on else None
