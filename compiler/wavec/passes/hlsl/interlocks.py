"""Join a fragment shader's critical sections into one, since an invocation may begin and end only one.

begin; A; end; if (c) { begin; B; end }    becomes    begin; A; if (c) { B }; end

DXC puts a pair around each access to a rasterizer-ordered view. A wider section orders no less than those did.
"""

from wavec.analysis.constructs import constructs_of
from wavec.ir.core import Function, Inst
from wavec.ir.operands import function_named
from wavec.passes.context import PassContext
from wavec.spirv import op


def place_interlocks(context: PassContext) -> bool:
    module = context.module
    changed = False
    for entry_point in module.entry_points:
        function = module.function_of[function_named(entry_point)]
        marks = [inst for block in constructs_of(function).order for inst in block.instructions() if _is_mark(inst)]
        if marks and not _is_one_section(function, marks):
            _join(context, function, marks)
            changed = True
    return changed


def _is_mark(inst: Inst) -> bool:
    return inst.op == op.BeginInvocationInterlockEXT or inst.op == op.EndInvocationInterlockEXT


def _is_one_section(function: Function, marks: list[Inst]) -> bool:
    begins = [mark for mark in marks if mark.op == op.BeginInvocationInterlockEXT]
    if begins != marks[:1] or constructs_of(function).controlling(marks[0].parent()) is not None:
        return False
    ends = marks[1:]
    is_plain_pair = len(ends) == 1 and constructs_of(function).controlling(ends[0].parent()) is None
    return is_plain_pair or (len(ends) > 0 and all(end.next is end.parent().last for end in ends) and _returns(ends))


def _returns(ends: list[Inst]) -> bool:
    return all(end.parent().terminator().op == op.Return for end in ends)


def _join(context: PassContext, function: Function, marks: list[Inst]) -> None:
    """It begins where all invocations pass once, at the latest ahead of the first mark. It ends at the returns."""
    module, constructs = context.module, constructs_of(function)
    order = constructs.order
    start = order.index(marks[0].parent())
    while constructs.controlling(order[start]) is not None:
        start -= 1
    first = marks[0] if marks[0].block is order[start] else order[start].body_end()
    module.new_before(first, op.BeginInvocationInterlockEXT, None, [])
    for block in order[start:]:
        if block.terminator().op == op.Return:
            module.new_before(block.terminator(), op.EndInvocationInterlockEXT, None, [])
    for mark in marks:
        mark.remove()
