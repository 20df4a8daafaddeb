"""Edits that many passes make."""

from __future__ import annotations

from wavec.ir.core import NO_ARGS, Block, Function, Inst
from wavec.ir.module import Module
from wavec.ir.operands import first_incoming
from wavec.spirv import op
from wavec.spirv.enums import Decoration


def loses_non_uniform(inst: Inst, value: Inst) -> bool:
    """Whether using `value` in place of `inst` would drop a `NonUniform` that a driver needs."""
    return (
        inst.has_decoration(Decoration.NonUniform)
        and (value.block is not None or value.op == op.FunctionParameter)
        and not value.has_decoration(Decoration.NonUniform)
    )


def replace(inst: Inst, value: Inst) -> None:
    """Use `value` wherever `inst` was used. `inst` is removed, or becomes a copy if it must keep its `NonUniform`."""
    if not loses_non_uniform(inst, value):
        inst.replace_uses(value)
        inst.remove()
        return
    if inst.op == op.Phi:
        move_below_phis(inst)
    inst.rewrite(op.CopyObject, [value])


def first_after_phis(block: Block) -> Inst:
    inst = block.first
    while inst is not None and inst.op == op.Phi:
        inst = inst.next
    assert inst is not None
    return inst


def move_below_phis(inst: Inst) -> None:
    block = inst.parent()
    inst.unlink()
    inst.insert_before(first_after_phis(block))


def move_instructions(first: Inst | None, block: Block, before: Inst | None) -> None:
    """Move `first` and all that follows it into `block`, ahead of `before` or at the end."""
    inst = first
    while inst is not None:
        following = inst.next
        inst.unlink()
        block.insert(inst, before)
        inst = following


def split_before(module: Module, inst: Inst) -> Block:
    """Move `inst` and all that follows it to a new block. The old block is left without a terminator."""
    head = inst.parent()
    tail = module.new_block(head.function)
    move_instructions(inst, tail, None)
    head.label.replace_in_phis(tail.label)
    return tail


def append_branch(module: Module, block: Block, target: Block) -> Inst:
    branch = module.new(op.Branch, None, [target.label])
    last = block.last
    branch.location = None if last is None else last.location
    return block.append(branch)


def branch_straight_to(block: Block, target: Block) -> None:
    """End `block` with a plain branch. If it was a header, it no longer is."""
    merge = block.merge()
    if merge is not None:
        merge.remove()
    block.terminator().rewrite(op.Branch, [target.label])


def absorb(block: Block, successor: Block) -> None:
    """Append `successor`, which nothing else branches to, in place of the plain branch that ends `block`."""
    for phi in successor.phis():
        replace(phi, first_incoming(phi))
    loop_merge = block.merge()
    block.terminator().remove()
    move_instructions(successor.first, block, None)
    if loop_merge is not None:
        loop_merge.unlink()
        loop_merge.insert_before(block.terminator())
    successor.label.replace_uses(block.label)


def copy_blocks(module: Module, blocks: list[Block], copies: dict[Inst, Inst], wanted: set[Inst] | None = None) -> None:
    """Copy the blocks, and record each copy. What `copies` already has stands in for its original."""
    originals: list[Inst] = []
    made: list[Inst] = []
    for block in blocks:
        twin = module.new_block(block.function)
        block.function.blocks.append(twin)
        copies[block.label] = twin.label
        inst = block.first
        while inst is not None:
            if inst not in copies and (wanted is None or inst in wanted):
                copy = copies[inst] = twin.append(module.clone(inst, NO_ARGS))
                originals.append(inst)
                made.append(copy)
            inst = inst.next
    for position in range(len(made)):
        args = originals[position].args[:]
        for slot in range(len(args)):
            if args[slot].block is not None:
                args[slot] = copies.get(args[slot], args[slot])
        made[position].set_args(args)


def erase_block(block: Block) -> None:
    """Empty a block. `drop_empty_blocks` then takes it out of its function."""
    inst = block.last
    while inst is not None:
        inst.remove()
        inst = block.last


def drop_empty_blocks(function: Function) -> None:
    function.blocks = [block for block in function.blocks if block.first is not None]
    function.control_flow_changed()


def add_variable(module: Module, function: Function, pointer_type: Inst, initializer: Inst | None) -> Inst:
    variable = module.new(
        op.Variable, pointer_type, [] if initializer is None else [initializer], pointer_type.literals
    )
    entry = function.blocks[0]
    entry.insert(variable, entry.first)
    return variable
