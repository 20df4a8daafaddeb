"""Drops the shared variables that are written and never read."""

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import pointer_of, storage_of
from wavec.ir.pointers import is_access_chain
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass


def drop_unread_shared(module: Module) -> bool:
    changed = False
    for variable in module.globals:
        if variable.op == op.Variable and storage_of(variable) == StorageClass.Workgroup:
            for inst in [] if variable.has_decoration(Decoration.Aliased) else reversed(_writing_only(variable)):
                inst.remove()
                changed = True
    return changed


def _writing_only(variable: Inst) -> list[Inst]:
    """Its access chains and stores, each after its base. There are none if code does anything else with it."""
    found: list[Inst] = []
    pending = [variable]
    while pending:
        pointer = pending.pop()
        for user in pointer.users():
            if is_access_chain(user):
                pending.append(user)
            elif user.block is None:
                continue
            elif user.op != op.Store or pointer_of(user) is not pointer:
                return []
            found.append(user)
    return found
