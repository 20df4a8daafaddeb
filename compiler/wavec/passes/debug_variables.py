"""Follows source variables that live in memory while passes move, split or remove that memory and its stores."""

from typing import Final, final

from wavec.ir.core import NO_ARGS, Function, Inst, Location
from wavec.ir.debug_info import debug_opcode
from wavec.ir.module import Module
from wavec.ir.operands import instruction_set, pointer_of, stored_value
from wavec.ir.pointers import root_of
from wavec.passes.context import PassContext
from wavec.passes.debug_values import (
    INDEXES,
    VALUE,
    VARIABLE,
    debug_global,
    describe,
    describe_in_memory,
    frame_of,
    is_declaration,
    redescribe,
    scope_of,
)
from wavec.spirv import op
from wavec.spirv.enums import DebugInfo

_IS_LOCAL: Final = 4  # Among the flags of a variable.


def declarations_of(context: PassContext, variable: Inst) -> list[Inst]:
    """The instructions that tie source variables to `variable`."""
    module = context.module
    if not module.has_debug_info:
        return NO_ARGS
    return list(dict.fromkeys([user for user in variable.users() if is_declaration(module, user)]))


@final
class Residents:
    """The source variables that live in one variable of the module.

    After inlining, a parameter shares the memory of its argument. It exists only during its call, so a store concerns
    the source variables of the store's own frame, and of the frames around that.
    """

    def __init__(self, context: PassContext, declarations: list[Inst]) -> None:
        self._context = context
        self._by_frame: dict[Inst | None, list[Inst]] = {}
        self._all: list[Inst] = []
        seen: set[tuple[Inst, Inst | None, tuple[Inst, ...]]] = set()
        for declaration in declarations:
            key = (declaration.args[VARIABLE], frame_of(declaration), tuple(declaration.args[INDEXES:]))
            if key not in seen:
                seen.add(key)
                # A copy that uses nothing, since the declaration itself may be rewritten.
                pattern = context.module.allocate(op.ExtInst)
                pattern.type, pattern.location = declaration.type, declaration.location
                pattern.args, pattern.literals = declaration.args[:], declaration.literals
                self._by_frame.setdefault(key[1], []).append(pattern)
                self._all.append(pattern)

    def at(self, position: Inst) -> list[Inst]:
        """A declaration of each that exists at `position`."""
        if scope_of(position) is None:
            return self._all
        frame = frame_of(position)
        if len(self._by_frame) == 1 and (frame in self._by_frame or None in self._by_frame):
            return self._all
        found = list(self._by_frame.get(frame, NO_ARGS))
        while frame is not None:
            frame = _calling_frame(self._context.module, frame)
            found += self._by_frame.get(frame, NO_ARGS)
        return found

    def assign(self, value: Inst, position: Inst) -> None:
        """Say, ahead of `position`, that the memory now holds `value`."""
        for declaration in self.at(position):
            describe(self._context, declaration, value, position)


def _calling_frame(module: Module, frame: Inst) -> Inst | None:
    slot = 3 if module.imports[instruction_set(frame)].non_semantic else 2
    return frame.args[slot] if len(frame.args) > slot else None


def resolve(context: PassContext, declaration: Inst, value: Inst | None) -> None:
    """The memory is going. It holds `value` where it is declared, or None if that need not be said."""
    before = declaration.prev
    is_said = (
        before is not None
        and debug_opcode(context.module, before) == DebugInfo.DebugValue
        and before.args[VARIABLE] is declaration.args[VARIABLE]
        and before.args[VALUE] is value
        and before.args[INDEXES:] == declaration.args[INDEXES:]
        and frame_of(before) is frame_of(declaration)
    )
    if value is None or is_said:
        declaration.remove()
    else:
        redescribe(context, declaration, value)


@final
class DroppedStores:
    """Shows a debugger the value of a store that is removed because a later one in its block overwrites it."""

    def __init__(self, context: PassContext) -> None:
        self._context = context
        self._residents: dict[Inst, Residents] = {}
        self._declared_after: dict[Inst, list[Inst]] = {}  # By store.

    def pass_over(self, inst: Inst, unread: dict[Inst, Inst]) -> None:
        """`unread` has the stores that may still be dropped, by variable."""
        if is_declaration(self._context.module, inst) and inst.args[VALUE] in unread:
            self._declared_after.setdefault(unread[inst.args[VALUE]], []).append(inst)

    def drop(self, variable: Inst, store: Inst, successor: Inst) -> None:
        """Remove `store`. From `successor` on, the memory is right again."""
        context, value = self._context, stored_value(store)
        residents = self._residents.get(variable)
        if residents is None:
            residents = self._residents[variable] = Residents(context, declarations_of(context, variable))
        residents.assign(value, store)
        store.remove()
        for declaration in self._declared_after.pop(store, NO_ARGS):
            resolve(context, declaration, value)
        self._declared_after[successor] = [
            describe_in_memory(context, declaration, successor) for declaration in residents.at(successor)
        ]


@final
class ReorderedStores:
    """Hides the variables in memory from a debugger while they are stored to in another order than the source's."""

    def __init__(self, context: PassContext) -> None:
        self._context = context
        self._residents: dict[Inst, Residents] = {}

    def hide(self, code: list[Inst], start: Inst, end: Inst) -> None:
        """What `code` stores to is unknown from just ahead of `start` until just ahead of `end`."""
        context = self._context
        for root in dict.fromkeys([root_of(pointer_of(inst)) for inst in code if inst.op == op.Store]):
            if root not in self._residents:
                self._residents[root] = Residents(context, declarations_of(context, root))
            for declaration in self._residents[root].at(start):
                describe(context, declaration, None, start)
                describe_in_memory(context, declaration, end).move_before(end)


def declare_member(context: PassContext, declaration: Inst, piece: Inst, index: int) -> None:
    """Say that `piece` holds one member of the declared source variable. Only the NonSemantic set can."""
    if context.module.imports[instruction_set(declaration)].non_semantic:
        args = [*declaration.args, context.pool().uint(index)]
        args[VALUE] = piece
        context.module.clone(declaration, args).insert_after(declaration)


@final
class LocalisedGlobals:
    """Describes a global that has become a variable of an entry point as a local of that function."""

    def __init__(self, context: PassContext) -> None:
        self._context = context
        self._starts: dict[Function, tuple[Inst, Location] | None] = {}

    def replace(self, description: Inst, copies: list[Inst]) -> None:
        """`description` is the DebugGlobalVariable. Each entry point that uses it has one of the `copies`."""
        declared = [self._declare(description, local) for local in copies]
        if all(declared) and not description.use_count:
            description.remove()

    def _declare(self, description: Inst, local: Inst) -> bool:
        context, module, function = self._context, self._context.module, local.parent().function
        if function not in self._starts:
            self._starts[function] = _start_of(module, function)
        start, imported = self._starts[function], instruction_set(description)
        if start is None or module.imports[imported].name == "DebugInfo":  # That set's locals have other operands.
            return False
        position, location = start
        assert location.scope is not None
        if instruction_set(location.scope) is not imported:
            return False
        parent, void = location.scope.args[1], description.type
        if module.imports[imported].non_semantic:  # The set, name, type, source, line and column come first.
            args = [*description.args[:6], parent, context.pool().uint(_IS_LOCAL)]
            variable = module.new(op.ExtInst, void, args, [DebugInfo.DebugLocalVariable])
        else:
            literals = [DebugInfo.DebugLocalVariable, *description.literals[1:3], _IS_LOCAL]
            variable = module.new(op.ExtInst, void, [*description.args[:4], parent], literals)
            variable.layout = [True, False, True, True, True, False, False, True, False]
        module.globals.append(variable)
        expression = debug_global(context, description, [DebugInfo.DebugExpression], [])
        declaration = module.new(op.ExtInst, void, [imported, variable, local, expression], [DebugInfo.DebugDeclare])
        declaration.location = location
        declaration.insert_before(position)
        return True


def _start_of(module: Module, function: Function) -> tuple[Inst, Location] | None:
    """The first instruction after the variables, and a location in the scope of the DebugFunction."""
    described: Inst | None = None
    for user in function.definition.users():
        number = debug_opcode(module, user)
        if number == DebugInfo.DebugFunction:
            described = user
        elif number == DebugInfo.DebugFunctionDefinition:
            described = user.args[1]
    position = function.variables()[-1].next
    if described is None or position is None:
        return None
    scope = module.new(op.ExtInst, described.type, [instruction_set(described), described], [DebugInfo.DebugScope])
    return position, Location(None, None, scope)
