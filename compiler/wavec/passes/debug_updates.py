"""Keeps DebugInfo instructions true while the code they describe changes."""

from typing import final

from wavec.ir import effects
from wavec.ir.core import Inst, Location
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import instruction_set
from wavec.passes.context import PassContext
from wavec.passes.debug_values import debug_global, withdraw
from wavec.spirv import op
from wavec.spirv.enums import DebugInfo


def is_used(module: Module, value: Inst) -> bool:
    """Whether any code uses `value`. A pass that counted debug instructions would give other code for a debug build."""
    return value.use_count > 0 and (not module.has_debug_info or value.is_used_by_code())


def forget(context: PassContext, gone: Inst) -> None:
    """Detach the debug instructions from a variable, value or function that is about to be removed."""
    module = context.module
    if not module.has_debug_info:
        return
    for user in gone.users():
        if not is_debug(module, user) or gone not in user.args:
            continue
        if user.block is not None:
            withdraw(context, user)
        else:
            none = debug_global(context, user, [DebugInfo.DebugInfoNone], [])
            user.set_args([none if arg is gone else arg for arg in user.args])


def remove_unused(context: PassContext, values: list[Inst]) -> None:
    """Remove those of `values` that no code uses and that have no effect, and then likewise their operands."""
    module, memory = context.module, context.memory()
    while values:
        operands: dict[Inst, None] = {}  # In waves, so that a value with many users is asked about once for them all.
        for value in values:
            if value.block is None or value.type is None or value.op == op.Variable or is_used(module, value):
                continue
            if effects.effect_of(module, value) <= effects.READS and not memory.must_read(value):
                for arg in value.args:
                    operands[arg] = None
                forget(context, value)
                value.remove()
        values = list(operands)


def remove_with_users(inst: Inst) -> None:
    """Remove an instruction that only non-semantic ones can use, and all of those."""
    pending = [inst]
    while pending:
        gone = pending.pop()
        pending += gone.users()
        gone.remove()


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
        if location is None or scope is None or instruction_set(scope) is not instruction_set(self._site):
            return location
        if location not in self._locations:
            if scope not in self._scopes:
                site = self._site if len(scope.args) < 3 else self._extended(scope.args[2])
                self._scopes[scope] = self._context.module.clone(scope, [instruction_set(scope), scope.args[1], site])
            self._locations[location] = Location(location.line, location.debug_line, self._scopes[scope])
        return self._locations[location]

    def _extended(self, innermost: Inst) -> Inst:
        """A copy of a chain of DebugInlinedAt that ends in this call."""
        module = self._context.module
        own_args = 3 if module.imports[instruction_set(innermost)].non_semantic else 2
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
