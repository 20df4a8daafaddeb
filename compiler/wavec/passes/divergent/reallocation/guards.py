"""Lets every invocation into the arms of the guards, as `approach.py` has planned.

if (g) { S; for (..) { T; BRANCH } }    becomes    if (any g) { if (g) S; for (..) { if (g) T; BRANCH } }
"""

from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import append_branch, first_after_phis, split_before
from wavec.ir.handles import is_data
from wavec.ir.operands import condition_of, merge_block
from wavec.ir.types import is_op
from wavec.passes.divergent.reallocation.approach import Approach, Guard, Run
from wavec.passes.divergent.reallocation.workgroup import Workgroup
from wavec.spirv import op
from wavec.spirv.enums import Decoration


def lift_guards(group: Workgroup, approach: Approach) -> Inst | None:
    """Gives whether an invocation has an item at the branch, or None if all have."""
    module, pool = group.module, group.context.pool()
    within = {guard: module.new(op.Undef, pool.bool_type(), []) for guard in approach.guards}  # Until it is made.
    for run in reversed(approach.runs):  # So that no instruction changes its block more than twice.
        _enclose(group, run, within[run.guard])
    active: Inst | None = None
    for guard in approach.guards:
        active = _open(group, guard, active)
        within[guard].replace_uses(active)
    return active


def _enclose(group: Workgroup, run: Run, condition: Inst) -> None:
    module, first, members = group.module, run.code[0], set(run.code)
    for inst in run.lifted:
        inst.move_before(first)
    if first.parent().is_loop_header():
        _split_loop_header(group, first.parent())
    header, last = group.only_if(condition, first, run.stop)
    for value in run.code:  # `restore_dominance` later computes pointers and handles again.
        users = [user for user in value.users() if user not in members]
        if any(not is_debug(module, user) for user in users) and is_data(value.result_type()):
            phi = _carry(group, value, last, header, run.stop.parent())
            for user in users:
                user.set_args([phi if arg is value else arg for arg in user.args])


def _split_loop_header(group: Workgroup, header: Block) -> None:
    loop_merge, body = header.body_end(), split_before(group.module, first_after_phis(header))
    header.function.blocks.append(body)
    loop_merge.unlink()
    header.append(loop_merge)
    append_branch(group.module, header, body)
    if loop_merge.args[1] is header.label:
        loop_merge.set_arg(1, body.label)


def _carry(group: Workgroup, value: Inst, last: Block, header: Block, join: Block) -> Inst:
    """Idle invocations may come to branch on a boolean, so that is false for them."""
    module, pool = group.module, group.context.pool()
    idle = pool.boolean(False) if is_op(value.type, op.TypeBool) else pool.undef(value.result_type())
    phi = module.new(op.Phi, value.type, [value, last.label, idle, header.label])
    join.insert(phi, join.first)
    if value.has_decoration(Decoration.NonUniform):
        module.annotate(op.Decorate, [phi], [Decoration.NonUniform])
    return phi


def _open(group: Workgroup, guard: Guard, outer: Inst | None) -> Inst:
    """The arm runs first, for all. The old branch follows it, for the other arm and for the phis of the merge block.

    `outer` says which invocations are within the guards further out. The result says the same with this one.
    """
    module, pool, merge = group.module, group.context.pool(), guard.merge
    branch, join, group.position = merge.parent().terminator(), merge_block(merge), merge
    taken = group.test(op.LogicalNot, [condition_of(branch)]) if guard.side else condition_of(branch)
    if outer is not None:
        taken = group.select(outer, taken, pool.boolean(False))
        branch.set_arg(0, group.select(outer, condition_of(branch), pool.boolean(not guard.side)))
    is_needed = _vote(group, guard, taken) if guard.needs_vote else None
    header, arm, last = merge.parent(), branch.args[1 + guard.side].parent(), guard.end.parent()
    after, empty = split_before(module, merge), module.new_block(header.function)
    header.function.blocks += [after, empty]
    if is_needed is None:
        append_branch(module, header, arm)
    else:
        group.branch(header, is_needed, arm, after, branch)
    guard.end.set_arg(0, after.label)
    append_branch(module, empty, join)
    branch.set_arg(1 + guard.side, empty.label)
    for phi in join.phis():
        slot = phi.args.index(last.label)
        phi.set_arg(slot, empty.label)
        if is_needed is not None:
            phi.set_arg(slot - 1, _carry(group, phi.args[slot - 1], last, header, after))
    return taken


def _vote(group: Workgroup, guard: Guard, taken: Inst) -> Inst:
    """Whether any invocation of the workgroup takes the arm."""
    counts, _ = group.count(group.index(), group.select(taken, group.uint(0), group.uint(1)), 2)
    count = group.load(counts, group.uint(0))
    if guard.is_in_loop:
        group.barrier()
    return group.test(op.INotEqual, [count, group.uint(0)])
