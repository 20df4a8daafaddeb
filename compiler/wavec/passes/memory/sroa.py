"""Scalar replacement: split a struct, array or matrix variable that is indexed only by constants into its members.

%p = access %s, 1    becomes the new variable %s1; a load of all of %s becomes a load of each member

Every use names one member or the whole, so nothing can depend on the members lying together.

Where loading every member would cost too much, only those that the code names move out. The variable keeps the others,
and a load of the whole inserts the moved ones into what it holds.
"""

from typing import Final, final

from wavec.ir.core import Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import add_variable, replace
from wavec.ir.operands import base_of, content_type, first_index, pointee_type, pointer_of, stored_value
from wavec.ir.pointers import is_access_chain, without_arrays
from wavec.ir.types import integer_value, member_count, member_type, storage_class
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget
from wavec.passes.debug_variables import declarations_of, declare_member
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass

_MAX_COPIED_MEMBERS: Final = 64  # A variable that is loaded or stored whole is split whole only up to this size.
_MAX_MOVED_MEMBERS: Final = 16
_MAX_COPY_GROWTH: Final = 16  # The member accesses that each kind of split may add, per instruction.
_MAX_INLINED: Final = 6_000  # Of the instructions that inlining added, no more count: a tiny module can add 200,000.
_SPLITTABLE_INITIALIZERS: Final = (op.ConstantComposite, op.SpecConstantComposite, op.ConstantNull, op.Undef)


def split_variables(context: PassContext, function: Function) -> bool:
    pending, module = function.variables(), context.module
    size = module.input_size + min(context.inlined, _MAX_INLINED)
    for_wholes = for_parts = _MAX_COPY_GROWTH * size + 1000
    changed = False
    while pending:
        variable = pending.pop()
        copies = _count_copies(context, variable)
        if copies < 0:
            continue
        count = member_count(content_type(variable))
        if not copies or (count <= _MAX_COPIED_MEMBERS and copies * count <= for_wholes):
            for_wholes -= copies * count
            pending += _Splitter(context, function, variable).split(keeps_rest=False)
            changed = True
            continue
        named = len({integer_value(first_index(user)) for user in variable.users() if is_access_chain(user)})
        if named <= _MAX_MOVED_MEMBERS and copies * named <= for_parts:
            for_parts -= copies * named
            pending += _Splitter(context, function, variable).split(keeps_rest=True)
            changed = True
    return changed


def _count_copies(context: PassContext, variable: Inst) -> int:
    """How often it is loaded or stored whole, or -1 if splitting it is impossible or pointless."""
    pointer_type = variable.result_type()
    if pointer_type.op != op.TypePointer:
        return -1
    content = pointee_type(pointer_type)
    if content.op != op.TypeStruct and content.op != op.TypeArray and content.op != op.TypeMatrix:
        return -1
    if variable.args and variable.args[0].op not in _SPLITTABLE_INITIALIZERS:
        return -1
    count = member_count(content)
    chains = copies = 0
    for user in variable.users():
        if is_access_chain(user) and len(user.args) > 1 and 0 <= integer_value(first_index(user)) < count:
            chains += 1
        elif user.op in (op.Load, op.Store) and pointer_of(user) is variable and context.memory().is_plain(user):
            copies += 1
        elif not is_debug(context.module, user):
            return -1
    if not chains or context.memory().is_volatile(variable):
        return -1
    return -1 if copies and not context.is_value_type(content) else copies


@final
class _Splitter:
    def __init__(self, context: PassContext, function: Function, variable: Inst) -> None:
        self.context = context
        self.module = context.module
        self.function = function
        self.variable = variable
        self.content = content_type(variable)
        self.declarations = declarations_of(context, variable)
        self.pieces: dict[int, Inst] = {}

    def split(self, keeps_rest: bool) -> list[Inst]:
        variable = self.variable
        users = sorted(variable.users(), key=lambda user: user.index)  # Use lists differ in order in a debug build.
        for user in users:
            if user.op == op.Load and not keeps_rest:
                self._split_load(user)
            elif is_access_chain(user) and base_of(user) is variable:
                piece = self._piece(integer_value(first_index(user)))
                if len(user.args) == 2:
                    user.replace_uses(piece)
                    user.remove()
                else:
                    user.set_args([piece, *user.args[2:]])
        for user in users:  # Last, so that members which nothing reads are never made.
            if user.op == op.Store:
                self._split_store(user)
                if not keeps_rest:
                    user.remove()
            elif user.op == op.Load:
                self._insert_pieces(user)
        forget(self.context, variable)  # Whatever it still holds is out of date in the members that moved.
        if not keeps_rest:
            variable.remove()
        return list(self.pieces.values())

    def _split_load(self, load: Inst) -> None:
        members = [
            self.module.new_before(load, op.Load, member_type(self.content, index), [self._piece(index)])
            for index in range(member_count(self.content))
        ]
        replace(load, self.module.new_before(load, op.CompositeConstruct, self.content, members))

    def _split_store(self, store: Inst) -> None:
        for index, piece in self.pieces.items():
            part_type = member_type(self.content, index)
            member = self.module.new_before(store, op.CompositeExtract, part_type, [stored_value(store)], [index])
            self.module.new_before(store, op.Store, None, [piece, member])

    def _insert_pieces(self, load: Inst) -> None:
        module = self.module
        whole = module.new_before(load, op.Load, self.content, [self.variable])
        for index, piece in self.pieces.items():
            member = module.new_before(load, op.Load, member_type(self.content, index), [piece])
            whole = module.new_before(load, op.CompositeInsert, self.content, [member, whole], [index])
        replace(load, whole)

    def _piece(self, index: int) -> Inst:
        piece = self.pieces.get(index)
        if piece is not None:
            return piece
        pool, variable = self.context.pool(), self.variable
        part_type = member_type(self.content, index)
        initializer = pool.member(variable.args[0], index) if variable.args else None
        if initializer is not None and initializer.op == op.Undef:
            initializer = None
        piece = add_variable(
            self.module, self.function, pool.pointer_type(StorageClass.Function, part_type), initializer
        )
        self.pieces[index] = piece
        if variable.has_decoration(Decoration.RelaxedPrecision):
            self.module.annotate(op.Decorate, [piece], [Decoration.RelaxedPrecision])
        if storage_class(without_arrays(part_type)) == StorageClass.PhysicalStorageBuffer:
            self.module.annotate(op.Decorate, [piece], [Decoration.AliasedPointer])
        for declaration in self.declarations:
            declare_member(self.context, declaration, piece, index)
        return piece
