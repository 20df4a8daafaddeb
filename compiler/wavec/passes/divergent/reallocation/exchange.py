"""Sorts the items by the way that they take, and passes their values through shared memory."""

from typing import Final

from wavec.analysis.constructs import Construct
from wavec.ir.core import Inst
from wavec.ir.edit import first_after_phis
from wavec.ir.operands import merge_block
from wavec.ir.types import bit_width
from wavec.passes.divergent.reallocation.crossing import Crossing
from wavec.passes.divergent.reallocation.workgroup import Workgroup, padded, type_sizes
from wavec.spirv import op
from wavec.spirv.enums import Decoration, SelectionControl

_MOST_WAYS: Final = 15
_MOST_CASES: Final = 64
_COUNTER_BYTES: Final = 256  # At most, for the counts of the ways and the votes of the guards.


def ways_obstacle(group: Workgroup, construct: Construct) -> str:
    branch, most = construct.header.terminator(), min(_MOST_WAYS, group.size - 1)
    if not 1 < len(construct.header.successors) <= most or len(branch.args) > _MOST_CASES + 2:
        return f"the branch must have from 2 to {most} ways, and at most {_MOST_CASES} cases"
    return "its selector does not have 32 bits" if construct.is_switch and bit_width(branch.args[0].type) != 32 else ""


def _columns(values: list[Inst]) -> list[tuple[Inst, int]]:
    """The array of each value: its type, and which of that type. A result takes over the array of an input."""
    counts: dict[Inst, int] = {}
    columns: list[tuple[Inst, int]] = []
    for value in values:
        number = counts[value.result_type()] = counts.get(value.result_type(), 0) + 1
        columns.append((value.result_type(), number))
    return columns


def bytes_needed(group: Workgroup, crossing: Crossing) -> int:
    sizes, columns = type_sizes(group.module), {*_columns(crossing.inputs), *_columns(crossing.outputs)}
    return _COUNTER_BYTES + sum([padded(sizes[column[0]] * group.size) for column in columns])


def exchange(group: Workgroup, merge: Inst, crossing: Crossing, active: Inst | None, semantics: int) -> None:
    """Idle invocations, for which `active` is false, take the last slots. Nobody runs the arms for those."""
    branch, uses, group.position = merge.parent().terminator(), crossing.input_uses(), merge
    inputs, outputs = list(uses), crossing.outputs
    arrays = {each: group.array(each[0], group.size) for each in dict.fromkeys(_columns(inputs) + _columns(outputs))}
    index, ways = group.index(), _ways(group, branch)
    slot, ends = _sort(group, index, branch, ways, active)
    for value, column in zip(inputs, _columns(inputs), strict=True):
        group.store(arrays[column], slot, value)
    group.barrier(semantics)
    for value, column in zip(inputs, _columns(inputs), strict=True):
        passed = _receive(group, arrays[column], index, value)
        for user, place in uses[value]:
            user.set_arg(place, passed)
    _branch_by_index(group, index, branch, ways, ends)
    merge.literals = [SelectionControl.DontFlatten]  # Waves agree now, and skip the other arms.
    is_busy = None if active is None else group.test(op.ULessThan, [index, ends[-1]])

    rest = group.position = first_after_phis(merge_block(merge))
    group.barrier(semantics)
    barrier, inside = rest.prev, set(crossing.code)
    assert barrier is not None
    for value, column in zip(outputs, _columns(outputs), strict=True):
        group.position = rest
        result = _receive(group, arrays[column], slot, value)
        for user in value.users():
            if user not in inside:
                user.set_args([result if arg is value else arg for arg in user.args])
        group.position = barrier
        group.store(arrays[column], index, value)
    if is_busy is not None:
        group.only_if(is_busy, merge, barrier)


def _receive(group: Workgroup, array: Inst, index: Inst, value: Inst) -> Inst:
    passed = group.load(array, index)
    if value.has_decoration(Decoration.NonUniform):
        group.module.annotate(op.Decorate, [passed], [Decoration.NonUniform])
    return passed


def _ways(group: Workgroup, branch: Inst) -> dict[Inst, Inst]:
    """Each label that the branch can go to, with a condition or selector that leads there."""
    pool, selector_type = group.context.pool(), branch.args[0].result_type()
    if branch.op == op.BranchConditional:
        return {branch.args[1]: pool.boolean(True), branch.args[2]: pool.boolean(False)}
    unlisted = min(set(range(len(branch.literals) + 1)).difference(branch.literals))
    cases = zip(branch.args[1:], [unlisted, *branch.literals], strict=True)
    return {label: pool.scalar(selector_type, case) for label, case in dict(cases).items()}


def _sort(
    group: Workgroup, index: Inst, branch: Inst, ways: dict[Inst, Inst], active: Inst | None
) -> tuple[Inst, list[Inst]]:
    """Gives the slot of this invocation's item, and where the slots of each way end."""
    selector, labels = branch.args[0], list(ways)
    if branch.op == op.BranchConditional:
        key = group.select(selector, group.uint(0), group.uint(1))
    else:
        key = group.uint(0)
        for label, case in zip(branch.args[2:], branch.literals, strict=True):
            is_case = group.test(op.IEqual, [selector, group.context.pool().scalar(selector.result_type(), case)])
            key = group.select(is_case, group.uint(labels.index(label)), key)
    keys = len(ways) + (active is not None)
    if active is not None:
        key = group.select(active, key, group.uint(len(ways)))
    counts, slot = group.count(index, key, keys)
    ends: list[Inst] = []
    for way in range(keys - 1):
        count = group.load(counts, group.uint(way))
        ends.append(group.emit(op.IAdd, count.type, [ends[-1], count]) if ends else count)
        is_later = group.test(op.UGreaterThan, [key, group.uint(way)])
        slot = group.emit(op.IAdd, count.type, [slot, group.select(is_later, count, group.uint(0))])
    return slot, ends


def _branch_by_index(group: Workgroup, index: Inst, branch: Inst, ways: dict[Inst, Inst], ends: list[Inst]) -> None:
    if branch.op == op.BranchConditional:
        selector = group.test(op.ULessThan, [index, ends[0]])
    else:
        selector, *later = ways.values()
        for way, case in enumerate(later):
            selector = group.select(group.test(op.ULessThan, [index, ends[way]]), selector, case)
    branch.set_arg(0, selector)
