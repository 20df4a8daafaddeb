"""Edits that put simpler variables in place of others, and the means to declare new ones."""

from functools import partial
from typing import Final

from wavec.ir.core import Function, Inst
from wavec.ir.edit import add_variable
from wavec.ir.operands import content_type, execution_model, initializer_of, pointer_of, storage_of
from wavec.ir.pointers import is_access_chain, root_of
from wavec.ir.types import bit_width, decorated_number, lane_count, pointee, storage_class
from wavec.reducer.draft import Change, Draft
from wavec.reducer.edits.values import OWN_STORAGE, is_output
from wavec.spirv import op
from wavec.spirv.enums import Decoration, ExecutionModel, StorageClass

_HAS_STORAGE_BUFFERS: Final = 0x10300
_LISTS_ALL_VARIABLES: Final = 0x10400
_VARYINGS: Final = (StorageClass.Input, StorageClass.Output)
_BUFFERS: Final = (
    StorageClass.Uniform,
    StorageClass.StorageBuffer,
    StorageClass.PushConstant,
    StorageClass.PhysicalStorageBuffer,
)


def new_global(draft: Draft, storage: int, content: Inst) -> Inst:
    variable = draft.declare(op.Variable, draft.constants.pool.pointer_type(storage, content), [], [storage])
    if storage in _VARYINGS or draft.module.version >= _LISTS_ALL_VARIABLES:
        for entry_point in draft.module.entry_points:
            entry_point.append_arg(variable)
    return variable


def decorate(draft: Draft, target: Inst, *literals: int) -> None:
    draft.module.annotate(op.Decorate, [target], list(literals))


def _free_number(draft: Draft, decoration: int) -> int:
    """A location may be the first of two."""
    return max(decorated_number(inst, decoration) for inst in draft.module.globals if inst.op == op.Variable) + 2


def new_varying(draft: Draft, storage: int, content: Inst) -> Inst:
    variable = new_global(draft, storage, content)
    decorate(draft, variable, Decoration.Location, _free_number(draft, Decoration.Location))
    return variable


def new_buffer(draft: Draft, number_type: Inst, index: Inst | None, position: Inst) -> Inst:
    """A pointer to the one value of a new storage buffer, or to that element of its array, ahead of `position`."""
    module, pool, content = draft.module, draft.constants.pool, number_type
    is_old = module.version < _HAS_STORAGE_BUFFERS
    storage = StorageClass.Uniform if is_old else StorageClass.StorageBuffer
    if index is not None:
        content = draft.declare(op.TypeRuntimeArray, None, [number_type], [])
        slots = 1 << (lane_count(number_type) - 1).bit_length()
        decorate(draft, content, Decoration.ArrayStride, bit_width(number_type) // 8 * slots)
    block = draft.declare(op.TypeStruct, None, [content], [])
    decorate(draft, block, Decoration.BufferBlock if is_old else Decoration.Block)
    module.annotate(op.MemberDecorate, [block], [0, Decoration.Offset, 0])
    variable = new_global(draft, storage, block)
    decorate(draft, variable, Decoration.DescriptorSet, 0)
    decorate(draft, variable, Decoration.Binding, _free_number(draft, Decoration.Binding))
    args = [variable, pool.uint(0)] if index is None else [variable, pool.uint(0), index]
    return module.new_before(position, op.AccessChain, pool.pointer_type(storage, number_type), args)


def split_off_parts(draft: Draft) -> list[Change]:
    """All the parts of one variable that have the same type become one new variable."""
    parts: dict[tuple[Inst, Inst], list[Inst]] = {}
    for inst in draft.code():
        if is_access_chain(inst) and not any(map(is_access_chain, inst.users())):
            root = root_of(inst)
            is_buffer, content = storage_class(inst.type) in _BUFFERS, pointee(root.type)
            if content and (not is_buffer or (bit_width(content_type(inst)) and content.args != [content_type(inst)])):
                parts.setdefault((root, inst.result_type()), []).append(inst)
    return [partial(_split_off, draft, root, chains) for (root, _), chains in parts.items()]


def _split_off(draft: Draft, root: Inst, chains: list[Inst]) -> None:
    first = chains[0]
    storage, content = storage_of(first.result_type()), content_type(first)
    if storage in _BUFFERS:
        model = new_buffer(draft, content, None, first)
        for chain in chains:
            chain.type = model.type
            chain.rewrite(op.AccessChain, list(model.args))
        return
    if storage == StorageClass.Function:
        variable = add_variable(draft.module, first.parent().function, first.result_type(), None)
    elif storage in _VARYINGS:
        variable = new_varying(draft, storage, content)
        if storage == StorageClass.Input and execution_model(draft.module.entry_points[0]) == ExecutionModel.Fragment:
            decorate(draft, variable, Decoration.Flat)
    else:
        variable = new_global(draft, storage, content)
        draft.module.copy_decorations(root, variable)
    for chain in chains:
        chain.replace_uses(variable)


def make_local(draft: Draft) -> list[Change]:
    """A private or shared variable that only one function loads and stores becomes that function's."""

    def move(variable: Inst, function: Function) -> None:
        pointer_type = draft.constants.pool.pointer_type(StorageClass.Function, content_type(variable))
        _redirect(variable, add_variable(draft.module, function, pointer_type, initializer_of(variable)))

    return [
        partial(move, variable, function)
        for variable in draft.module.globals
        if variable.op == op.Variable and storage_of(variable) in OWN_STORAGE and (function := _sole_user(variable))
    ]


def make_output(draft: Draft) -> list[Change]:
    """A variable's loads and stores go straight to an output of its type."""

    def move(variable: Inst, function: Function, store: Inst) -> None:
        pointer = pointer_of(store)
        if pointer.block is not None:
            body = next(inst for inst in function.blocks[0].instructions() if inst.op != op.Variable)
            pointer = draft.module.clone(pointer, list(pointer.args)).insert_before(body)
        _redirect(variable, pointer)

    code = draft.code()
    stores = {
        pointee(pointer_of(inst).type): inst
        for inst in code
        if inst.op == op.Store and is_output(draft.module, inst) and not any(arg.block for arg in pointer_of(inst).args)
    }
    return [
        partial(move, variable, function, stores[content_type(variable)])
        for variable in draft.module.globals + code
        if variable.op == op.Variable and storage_of(variable) in OWN_STORAGE
        if content_type(variable) in stores and (function := _sole_user(variable))
    ]


def _sole_user(variable: Inst) -> Function | None:
    """The function that has all its uses, if they are all loads and stores."""
    users = [user for user in variable.users() if user.block is not None]
    functions = {user.parent().function for user in users}
    return functions.pop() if len(functions) == 1 and all(user.op in (op.Load, op.Store) for user in users) else None


def _redirect(variable: Inst, pointer: Inst) -> None:
    for user in variable.users():
        if user.block is not None:
            user.set_arg(0, pointer)
