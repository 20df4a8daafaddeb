"""Tells a debugger what a source variable holds, or that this is no longer known.

A debugger shows the last description of a variable that has run. So a pass may not simply remove a DebugValue, which
would leave an older value on show. It gives the DebugValue an OpUndef, which reads as "optimised out".
"""

from typing import Final

from wavec.ir.core import Block, Inst, Location
from wavec.ir.debug_info import debug_opcode
from wavec.ir.handles import is_data
from wavec.ir.module import Module
from wavec.ir.operands import element_type, instruction_number, instruction_set
from wavec.ir.types import integer_value, pointee
from wavec.passes.context import PassContext
from wavec.spirv import op
from wavec.spirv.enums import DebugInfo

# The slots in the `args` of a DebugValue or a DebugDeclare. Indexes, from the last on, name a part of the variable.
VARIABLE: Final = 1
VALUE: Final = 2
EXPRESSION: Final = 3
INDEXES: Final = 4

_DEREF: Final = 0  # A DebugOperation.
_DEBUG_VALUE: Final = [DebugInfo.DebugValue]

Instance = tuple[Inst, Inst | None]
"""A source variable in one frame: its DebugLocalVariable, and the DebugInlinedAt of that call, if any."""


def is_debug_value(module: Module, inst: Inst) -> bool:
    return debug_opcode(module, inst) == DebugInfo.DebugValue and len(inst.args) >= INDEXES


def is_declaration(module: Module, inst: Inst) -> bool:
    """Whether it says that a source variable lives in memory: a DebugDeclare, or a DebugValue that dereferences."""
    number = debug_opcode(module, inst)
    if number != DebugInfo.DebugValue or len(inst.args) < INDEXES:
        return number == DebugInfo.DebugDeclare and len(inst.args) >= INDEXES
    operations = inst.args[EXPRESSION].args[1:]
    if len(operations) != 1 or debug_opcode(module, operations[0]) != DebugInfo.DebugOperation:
        return False
    operation = operations[0]
    return (operation.literals[1:] or [integer_value(arg) for arg in operation.args[1:]]) == [_DEREF]


def scope_of(inst: Inst) -> Inst | None:
    location = inst.location
    return None if location is None else location.scope


def frame_of(inst: Inst) -> Inst | None:
    """The DebugInlinedAt of the call that `inst` was inlined by."""
    scope = scope_of(inst)
    return scope.args[2] if scope is not None and len(scope.args) > 2 else None


def instance_of(description: Inst) -> Instance:
    return description.args[VARIABLE], frame_of(description)


def describe(context: PassContext, like: Inst, value: Inst | None, position: Inst) -> Inst:
    """Say, ahead of `position`, that what `like` describes now holds `value`, or an unknown one."""
    description = context.module.new(op.ExtInst, like.type, _describing(context, like, value), _DEBUG_VALUE)
    description.location = _in_frame_of(context.module, like, position)
    return description.insert_before(position)


def redescribe(context: PassContext, description: Inst, value: Inst | None) -> None:
    """Turn a DebugValue or a DebugDeclare into the DebugValue of `value`, or of an unknown one."""
    description.rewrite(op.ExtInst, _describing(context, description, value), _DEBUG_VALUE)


def describe_in_memory(context: PassContext, declaration: Inst, position: Inst) -> Inst:
    """Say, after `position`, that the declared variable is back in its memory. It may have only one DebugDeclare."""
    args = declaration.args[:]
    args[EXPRESSION] = _expression(context, declaration, True)
    description = context.module.new(op.ExtInst, declaration.type, args, _DEBUG_VALUE)
    description.location = _in_frame_of(context.module, declaration, position)
    return description.insert_after(position)


def withdraw(context: PassContext, description: Inst) -> None:
    """What a debug instruction in a block refers to is going, or is no longer at hand there."""
    if is_debug_value(context.module, description):
        redescribe(context, description, None)
    else:
        description.remove()


def assignments_in(module: Module, blocks: list[Block]) -> list[Inst]:
    """The DebugValues of these blocks."""
    if not module.has_debug_info:
        return []
    return [inst for block in blocks for inst in block.instructions() if is_debug_value(module, inst)]


def mark_unknown(context: PassContext, assignments: list[Inst], position: Inst) -> None:
    """Say once for each variable that these DebugValues describe, ahead of `position`, that it is unknown."""
    seen: set[tuple[Instance, tuple[Inst, ...]]] = set()
    for assignment in assignments:
        part = (instance_of(assignment), tuple(_fixed_indexes(assignment)))
        if part not in seen:
            seen.add(part)
            describe(context, assignment, None, position)


def _describing(context: PassContext, like: Inst, value: Inst | None) -> list[Inst]:
    args = like.args
    expression = args[EXPRESSION]
    if value is None or instruction_number(like) == DebugInfo.DebugValue:
        expression = _expression(context, like, False) if len(expression.args) > 1 else expression
    if value is None:
        return [args[0], args[VARIABLE], _unknown(context, like), expression, *_fixed_indexes(like)]
    return [args[0], args[VARIABLE], value, expression, *args[INDEXES:]]


def _fixed_indexes(description: Inst) -> list[Inst]:
    """An index that code computes may be gone, so the whole variable stands for that part."""
    indexes = description.args[INDEXES:]
    return indexes if all(index.op == op.Constant for index in indexes) else []


def _unknown(context: PassContext, description: Inst) -> Inst:
    """An OpUndef, of the variable's own type where one may be."""
    pool, kind = context.pool(), description.args[VALUE].type
    if is_declaration(context.module, description):
        kind = pointee(kind)
    if kind is None or not is_data(kind) or not pool.can_hold(element_type(kind) if kind.op == op.TypeMatrix else kind):
        kind = pool.unsigned_type(32)
    return pool.undef(kind)


def _in_frame_of(module: Module, like: Inst, position: Inst) -> Location | None:
    """The line of `position`, in a scope where a debugger takes the variable for the one that `like` describes."""
    scope, location = scope_of(position), position.location
    if scope_of(like) is None:
        return location
    if location is None:
        return Location(None, None, scope_of(like))
    if scope is not None and frame_of(position) is frame_of(like):
        if debug_opcode(module, scope.args[1]) != DebugInfo.DebugCompilationUnit:  # Where globals are initialised.
            return location
    return Location(location.line, location.debug_line, scope_of(like))


def _expression(context: PassContext, like: Inst, dereferences: bool) -> Inst:
    operations: list[Inst] = []
    if dereferences and context.module.imports[instruction_set(like)].non_semantic:
        operations = [debug_global(context, like, [DebugInfo.DebugOperation], [context.pool().uint(_DEREF)])]
    elif dereferences:
        operations = [debug_global(context, like, [DebugInfo.DebugOperation, _DEREF], [])]
    return debug_global(context, like, [DebugInfo.DebugExpression], operations)


def debug_global(context: PassContext, like: Inst, literals: list[int], operands: list[Inst]) -> Inst:
    """The one such instruction that passes add to the set of `like`. Its operands must follow from the key."""
    key = (instruction_set(like), literals[0], len(operands))
    found = context.debug_globals.get(key)
    if found is None or found.op == op.Nop:
        module, void = context.module, like.result_type()
        found = context.debug_globals[key] = module.new(op.ExtInst, void, [instruction_set(like), *operands], literals)
        module.globals.insert(len(module.globals) if operands else module.globals.index(void) + 1, found)
    return found
