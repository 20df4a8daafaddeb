"""Finds what a module needs, and removes the rest."""

from collections.abc import Set

from wavec.ir.core import Function, Inst
from wavec.ir.effects import WRITES, effect_of
from wavec.ir.module import Module
from wavec.ir.operands import announced_type, pointer_of, storage_of
from wavec.ir.pointers import is_private_storage, root_of
from wavec.spirv import op
from wavec.spirv.enums import Decoration
from wavec.spirv.opcode_traits import IS_CONSTANT


def removable(module: Module) -> list[Inst]:
    """All that can go once nothing needs it, with users after what they use."""
    found = [inst for inst in module.preamble + module.sources if inst.op in (op.ExtInstImport, op.String)]
    found += [inst for inst in module.globals if inst.op != op.TypeForwardPointer]
    for function in module.functions:
        found += [*function.leading, function.definition]
        for block in function.blocks:
            found += block.instructions()
    return found + module.epilogue


def needed(module: Module, kept: Set[int]) -> set[Inst]:
    """What the entry points' effects rest on. The instructions whose index is `kept` count as effects."""
    pending = [entry_point.args[0] for entry_point in module.entry_points]
    pending += [arg for inst in module.execution_modes + module.sources for arg in inst.args]
    pending += [inst for inst in module.globals if IS_CONSTANT[inst.op] and inst.has_decoration(Decoration.BuiltIn)]
    pending += [module.arena[index] for index in kept if module.arena[index].block is None]
    stores: dict[Inst, list[Inst]] = {}  # By variable, those that matter only if something else needs it.
    live: set[Inst] = set()
    while pending:
        inst = pending.pop()
        if inst in live or inst.op == op.Nop:
            continue
        live.add(inst)
        pending += inst.args
        if inst.type is not None:
            pending.append(inst.type)
        if inst.decorations is not None:
            pending += [arg for annotation in inst.decorations for arg in annotation.args[1:]]
        if inst.location is not None:
            pending += filter(None, (inst.location.line, inst.location.debug_line, inst.location.scope))
        if inst.op == op.Function:
            pending += _effects(module, module.function_of[inst], kept, live, stores)
        elif inst.op == op.Variable:
            pending += stores.pop(inst, ())
    return live


def _effects(
    module: Module, function: Function, kept: Set[int], live: set[Inst], stores: dict[Inst, list[Inst]]
) -> list[Inst]:
    found = list(function.parameters)
    for block in function.blocks:
        for inst in block.instructions():
            if inst.index in kept:
                found.append(inst)
            elif inst.op == op.Store and is_local(variable := root_of(pointer_of(inst))) and variable not in live:
                stores.setdefault(variable, []).append(inst)
            elif effect_of(module, inst) == WRITES:
                found.append(inst)
    return found


def is_local(variable: Inst) -> bool:
    return variable.op == op.Variable and is_private_storage(storage_of(variable))


def sweep(module: Module, kept: Set[int]) -> None:
    live = needed(module, kept)
    for inst in removable(module):
        if inst not in live:
            inst.remove()
    for inst in module.globals:
        if inst.op == op.TypeForwardPointer and announced_type(inst) not in live:
            inst.remove()
    module.functions = [function for function in module.functions if function.definition in live]
    for section in (module.execution_modes, module.names, module.processes, module.annotations):
        section[:] = [inst for inst in section if inst.op != op.Nop]
    module.drop_removed()
    module.has_debug_info = any(inst.is_debug_global for inst in module.preamble)
