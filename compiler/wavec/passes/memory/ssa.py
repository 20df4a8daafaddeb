"""Rewrite Function variables as SSA values, by the method of Cytron et al.

if (c) store %v %a; else store %v %b; %x = load %v    becomes    %x = phi(%a, %b)

Only a variable whose every use is a plain load or store is taken, so the stores that reach a load are all known.

Phis are placed on the iterated dominance frontiers of the stores before any load is resolved, so a phi is never judged
while incomplete, however loops nest. Those that turn out trivial or unused are left to `fold` and `adce`.
"""

from typing import Final, final

from mypy_extensions import mypyc_attr

from wavec.analysis.dominators import Dominators, dominators_of
from wavec.ir.core import Block, Function, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import first_after_phis, replace
from wavec.ir.operands import base_of, content_type, first_index, pointee_type, pointer_of, stored_value
from wavec.ir.pointers import is_access_chain, stays_in_range
from wavec.ir.types import UNKNOWN, integer_value, member_count
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget
from wavec.passes.debug_values import VALUE, is_declaration
from wavec.passes.debug_variables import Residents, declarations_of, resolve
from wavec.spirv import op
from wavec.spirv.enums import Decoration

_SHORT_LIFE: Final = 32  # Blocks.


def rewrite_as_ssa(context: PassContext, function: Function) -> bool:
    variables = [variable for variable in function.variables() if can_promote(context, variable)]
    if variables:
        promote(context, function, variables)
    return len(variables) > 0


def promote(context: PassContext, function: Function, variables: list[Inst]) -> None:
    """Remove variables that are only loaded and stored, whole or through one access chain."""
    _Promoter(context, function, variables).run()


def can_promote(context: PassContext, variable: Inst) -> bool:
    pointer_type = variable.result_type()
    if pointer_type.op != op.TypePointer or not context.is_value_type(pointee_type(pointer_type)):
        return False
    content = pointee_type(pointer_type)
    for user in variable.users():
        if is_access_chain(user):
            if not _is_simple_path(content, user):
                return False
            for access in user.users():
                # Inserting into a large aggregate would copy all of it.
                if not _is_plain_access(context, access, user) or (
                    access.op == op.Store and content.op != op.TypeVector
                ):
                    return False
        elif not _is_plain_access(context, user, variable):
            return False
    return True


def _is_plain_access(context: PassContext, user: Inst, pointer: Inst) -> bool:
    if user.op == op.Load or (user.op == op.Store and stored_value(user) is not pointer):
        return context.memory().is_plain(user)
    return is_debug(context.module, user)


def _is_simple_path(content: Inst, chain: Inst) -> bool:
    if content.op == op.TypeVector and len(chain.args) == 2 and integer_value(first_index(chain)) == UNKNOWN:
        return True
    return len(chain.args) > 1 and stays_in_range(chain)


def _is_in_range(composite: Inst, index: Inst) -> bool:
    """An index that was loaded from another variable may have become any constant since the path was judged."""
    return 0 <= integer_value(index) < member_count(composite.result_type())


@final
@mypyc_attr(acyclic=True)
class _Variable:
    def __init__(self, context: PassContext, inst: Inst) -> None:
        self.inst = inst
        declarations = declarations_of(context, inst)
        self.residents = Residents(context, declarations) if declarations else None
        self.last_set_in = inst.block  # As far as renaming has come.
        self.value = inst.args[0] if inst.args else inst  # The variable itself while it is undefined.
        self.stored_in: list[Block] = []
        self.overwritten_in: list[Block] = []
        self.read_on_entry: list[Block] = []  # The blocks that read what another has stored.
        # A block that overwrites the variable before any read and dominates all accesses. It is dead outside of that.
        self.home: Block | None = None
        self.is_accessed = False


def _note_block(blocks: list[Block], block: Block) -> None:
    if not blocks or blocks[-1] is not block:
        blocks.append(block)


def _short_life(variable: _Variable) -> set[Block] | None:
    """The blocks that a variable is live into, if they are few.

    A temporary that both arms of an `if` set would otherwise get an unused phi at every level of the nest around it.
    """
    if len(variable.read_on_entry) + len(variable.overwritten_in) > _SHORT_LIFE:
        return None
    live, pending, overwritten_in = set(variable.read_on_entry), variable.read_on_entry[:], set(variable.overwritten_in)
    while pending:
        sources = pending.pop().predecessors
        if len(live) + len(sources) > _SHORT_LIFE:
            return None
        for source in sources:
            if source not in live and source not in overwritten_in:
                live.add(source)
                pending.append(source)
    return live


def _known_value(variable: _Variable, block: Block) -> Inst | None:
    """What it holds at a declaration. That is no read, so a join on the way there may lack the phi."""
    if variable.value is variable.inst:
        return None
    if len(variable.stored_in) + len(variable.inst.args) == 1:
        return variable.value
    for _ in range(_SHORT_LIFE):
        if block is variable.last_set_in:
            return variable.value
        if len(block.predecessors) != 1:
            break
        block = block.predecessors[0]
    return None


@final
@mypyc_attr(acyclic=True)
class _Binding:
    """A variable with one of its accesses, phis or former values."""

    def __init__(self, variable: _Variable, inst: Inst) -> None:
        self.variable = variable
        self.inst = inst


@final
class _Promoter:
    def __init__(self, context: PassContext, function: Function, variables: list[Inst]) -> None:
        self.context = context
        self.module = context.module
        self.dominators: Dominators = dominators_of(function)
        self.order = self.dominators.preorder()
        self.variables = {inst: _Variable(context, inst) for inst in variables}
        self.accesses: list[_Binding] = []  # In the order of their blocks.
        self.phis: list[list[_Binding] | None] = [None] * len(function.blocks)
        self.undo: list[_Binding] = []

    def run(self) -> None:
        for block in self.order:
            self._survey(block)
        for variable in self.variables.values():
            if variable.read_on_entry:
                self._place_phis(variable)
        self._rename()
        for inst in self.variables:
            self._remove(inst)

    def _survey(self, block: Block) -> None:
        inst = block.first
        while inst is not None:
            if inst.op == op.Load or inst.op == op.Store:
                pointer = pointer_of(inst)
                variable = self.variables.get(base_of(pointer) if is_access_chain(pointer) else pointer)
                if variable is not None:
                    self.accesses.append(_Binding(variable, inst))
                    self._note_access(variable, block, inst)
            elif inst.op == op.ExtInst and is_declaration(self.module, inst) and inst.args[VALUE] in self.variables:
                self.accesses.append(_Binding(self.variables[inst.args[VALUE]], inst))
            inst = inst.next

    def _note_access(self, variable: _Variable, block: Block, access: Inst) -> None:
        overwrites = access.op == op.Store and pointer_of(access) is variable.inst
        home = variable.home
        if not variable.is_accessed:
            variable.is_accessed = True
            variable.home = block if overwrites else None
        elif home is not None and home is not block and not self.dominators.dominates(home, block):
            variable.home = None
        if overwrites:
            _note_block(variable.overwritten_in, block)
        elif not variable.overwritten_in or variable.overwritten_in[-1] is not block:
            _note_block(variable.read_on_entry, block)
        if access.op == op.Store:
            _note_block(variable.stored_in, block)

    def _place_phis(self, variable: _Variable) -> None:
        dominators, home, pending = self.dominators, variable.home, variable.stored_in[:]
        live = _short_life(variable) if home is None else None
        while pending:
            for join in dominators.frontier(pending.pop()):
                if home is not None and (join is home or not dominators.dominates(home, join)):
                    continue
                if live is not None and join not in live:
                    continue
                phis = self.phis[join.index]
                if phis is None:
                    phis = self.phis[join.index] = []
                if not phis or phis[-1].variable is not variable:
                    phis.append(_Binding(variable, self._new_phi(variable, join)))
                    pending.append(join)

    def _new_phi(self, variable: _Variable, join: Block) -> Inst:
        content = content_type(variable.inst)
        phi = self.module.new(op.Phi, content, [])
        join.insert(phi, join.first)
        if variable.inst.has_decoration(Decoration.RelaxedPrecision):
            self.module.annotate(op.Decorate, [phi], [Decoration.RelaxedPrecision])
        for predecessor in join.predecessors:
            if not self.dominators.reaches(predecessor):
                phi.append_arg(self.context.pool().undef(content))
                phi.append_arg(predecessor.label)
        return phi

    def _rename(self) -> None:
        undo = self.undo
        open_blocks: list[Block] = []
        undo_marks: list[int] = []
        accesses, done = self.accesses, 0
        for block in self.order:
            while open_blocks and not self.dominators.dominates(open_blocks[-1], block):
                open_blocks.pop()
                for _ in range(len(undo) - undo_marks.pop()):
                    former = undo.pop()
                    former.variable.value = former.inst
            open_blocks.append(block)
            undo_marks.append(len(undo))
            phis = self.phis[block.index]
            if phis is not None:
                self._define_phis(block, phis)
            while done < len(accesses) and accesses[done].inst.block is block:
                access = accesses[done]
                done += 1
                if access.inst.op == op.Load:
                    self._rename_load(access.inst, access.variable)
                elif access.inst.op == op.Store:
                    self._rename_store(access.inst, access.variable)
                else:
                    resolve(self.context, access.inst, _known_value(access.variable, block))
            for successor in block.successors:
                phis = self.phis[successor.index]
                if phis is not None:
                    for phi in phis:
                        phi.inst.append_arg(self._current(phi.variable))
                        phi.inst.append_arg(block.label)

    def _define_phis(self, block: Block, phis: list[_Binding]) -> None:
        body = first_after_phis(block)
        for phi in reversed(phis):
            self._assign(phi.variable, phi.inst, body)

    def _assign(self, variable: _Variable, value: Inst, position: Inst) -> None:
        self.undo.append(_Binding(variable, variable.value))
        variable.value = value
        if variable.residents is not None:
            variable.residents.assign(value, position)
            variable.last_set_in = position.block

    def _current(self, variable: _Variable) -> Inst:
        value = variable.value
        return self.context.pool().undef(content_type(variable.inst)) if value is variable.inst else value

    def _rename_load(self, load: Inst, variable: _Variable) -> None:
        pointer, value = pointer_of(load), self._current(variable)
        if pointer is variable.inst:
            replace(load, value)
        elif not _is_in_range(value, first_index(pointer)):
            load.rewrite(op.VectorExtractDynamic, [value, first_index(pointer)])
        else:
            load.rewrite(op.CompositeExtract, [value], [integer_value(index) for index in pointer.args[1:]])

    def _rename_store(self, store: Inst, variable: _Variable) -> None:
        pointer, value = pointer_of(store), stored_value(store)
        if pointer is not variable.inst:
            whole, index = self._current(variable), first_index(pointer)
            if not _is_in_range(whole, index):
                value = self.module.new_before(store, op.VectorInsertDynamic, whole.type, [whole, value, index])
            else:
                lane = [integer_value(index)]
                value = self.module.new_before(store, op.CompositeInsert, whole.type, [value, whole], lane)
        self._assign(variable, value, store)
        store.remove()

    def _remove(self, variable: Inst) -> None:
        """Remove the variable with its access chains, and the accesses in unreachable blocks."""
        pending = [variable]
        while pending:
            inst = pending.pop()
            if inst.op == op.Load:
                inst.replace_uses(self.context.pool().undef(inst.result_type()))
            elif inst.use_count:
                forget(self.context, inst)
                pending += inst.users()
            inst.remove()
