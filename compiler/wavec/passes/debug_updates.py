"""Keeps DebugInfo instructions true while the code they describe changes."""

from __future__ import annotations

from typing import final

from wavec.ir.core import Inst, Location
from wavec.ir.debug_info import debug_opcode, is_debug
from wavec.ir.module import Module
from wavec.passes.context import PassContext
from wavec.spirv import op
from wavec.spirv.enums import DebugInfo


def is_used(module: Module, value: Inst) -> bool:
    """Whether any code uses `value`. A pass that counted debug instructions would give other code for a debug build."""
    if not value.use_count or not module.has_debug_info:
        return value.use_count > 0
    for user in value.users():
        if not is_debug(module, user):
            return True
    return False


def forget(context: PassContext, gone: Inst) -> None:
    """Detach the debug instructions from a variable, value or function that is about to be removed."""
    module = context.module
    if not module.has_debug_info:
        return
    for user in gone.users():
        if not is_debug(module, user):
            continue
        if user.block is not None:
            user.remove()
        else:
            none = _debug_none(context, user)
            user.set_args([none if arg is gone else arg for arg in user.args])


def remove_with_users(inst: Inst) -> None:
    """Remove an instruction that only non-semantic ones can use, and all of those."""
    pending = [inst]
    while pending:
        gone = pending.pop()
        pending += gone.users()
        gone.remove()


def _debug_none(context: PassContext, like: Inst) -> Inst:
    none = context.debug_none.get(like.args[0])
    if none is None or none.op == op.Nop:
        module, void = context.module, like.result_type()
        none = module.new(op.ExtInst, void, [like.args[0]], [DebugInfo.DebugInfoNone])
        module.globals.insert(module.globals.index(void) + 1, none)
        context.debug_none[like.args[0]] = none
    return none


def declarations_of(context: PassContext, variable: Inst) -> list[Inst]:
    """The DebugDeclare instructions that tie source variables to `variable`."""
    module = context.module
    if not module.has_debug_info:
        return []
    return list(dict.fromkeys([u for u in variable.users() if debug_opcode(module, u) == DebugInfo.DebugDeclare]))


def note_value(context: PassContext, declaration: Inst, value: Inst, position: Inst) -> None:
    """Say, ahead of `position`, that the declared source variable now holds `value`."""
    args = list(declaration.args)
    args[2] = value
    context.module.new_before(position, op.ExtInst, declaration.type, args, [DebugInfo.DebugValue])


def declare_member(context: PassContext, declaration: Inst, piece: Inst, index: int) -> None:
    """Say that `piece` holds one member of the declared source variable. Only the NonSemantic set can."""
    if context.module.imports[declaration.args[0]].non_semantic:
        args = [*declaration.args, context.pool().uint(index)]
        args[2] = piece
        context.module.clone(declaration, args).insert_after(declaration)


@final
class InlinedScopes:
    """Gives the locations of a callee's instructions a DebugInlinedAt that names one call."""

    def __init__(self, context: PassContext, call: Location, call_scope: Inst) -> None:
        self._context = context
        self._locations: dict[Location, Location] = {}
        self._scopes: dict[Inst, Inst] = {}
        self._chains: dict[Inst, Inst] = {}
        line, debug_line = call.line, call.debug_line
        number = 0 if line is None else line.literals[0]
        args, literals = list(call_scope.args), [DebugInfo.DebugInlinedAt]
        if context.module.imports[args[0]].non_semantic:
            args.insert(1, context.pool().uint(number) if debug_line is None else debug_line.args[2])
        else:
            literals.append(number)
        self._site = context.module.new(op.ExtInst, call_scope.type, args, literals)
        context.module.globals.append(self._site)

    def moved(self, location: Location | None) -> Location | None:
        scope = None if location is None else location.scope
        if location is None or scope is None or scope.args[0] is not self._site.args[0]:
            return location
        if location not in self._locations:
            if scope not in self._scopes:
                site = self._site if len(scope.args) < 3 else self._extended(scope.args[2])
                self._scopes[scope] = self._context.module.clone(scope, [scope.args[0], scope.args[1], site])
            self._locations[location] = Location(location.line, location.debug_line, self._scopes[scope])
        return self._locations[location]

    def _extended(self, innermost: Inst) -> Inst:
        """A copy of a chain of DebugInlinedAt that ends in this call."""
        module = self._context.module
        own_args = 3 if module.imports[innermost.args[0]].non_semantic else 2
        links: list[Inst] = []
        link: Inst | None = innermost
        while link is not None and link not in self._chains:
            links.append(link)
            link = link.args[own_args] if len(link.args) > own_args else None
        outer = self._site if link is None else self._chains[link]
        for original in reversed(links):
            outer = self._chains[original] = module.clone(original, [*original.args[:own_args], outer])
            module.globals.append(outer)
        return outer
