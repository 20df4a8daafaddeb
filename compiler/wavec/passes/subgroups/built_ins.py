"""Replaces the reads of subgroup built-ins with values."""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.edit import replace
from wavec.ir.module import Module
from wavec.ir.operands import base_of, element_type, first_index, memory_mask, pointer_of
from wavec.ir.types import integer_value, pointee
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget
from wavec.passes.subgroups.emitter import Emitter
from wavec.spirv import op
from wavec.spirv.enums import MemoryAccess

_STORE_OPERANDS: Final = (
    MemoryAccess.Volatile
    | MemoryAccess.Aligned
    | MemoryAccess.Nontemporal
    | MemoryAccess.MakePointerAvailable
    | MemoryAccess.NonPrivatePointer
)


def reads_of(module: Module, variable: Inst) -> list[Inst] | None:
    """The loads and copies from a scalar or vector input, or None if it has other uses too."""
    reads: list[Inst] = []
    for pointer in _pointers_into(variable):
        for user in dict.fromkeys(pointer.users()):
            if user.op == op.Load or user.op == op.CopyMemory:
                reads.append(user)
            elif not _derives_pointer(user) and user.op != op.EntryPoint and not is_debug(module, user):
                return None
    return reads


def _derives_pointer(inst: Inst) -> bool:
    return inst.op == op.AccessChain or inst.op == op.InBoundsAccessChain or inst.op == op.CopyObject


def _pointers_into(variable: Inst) -> list[Inst]:
    pointers = [variable]
    for pointer in pointers:
        pointers += [user for user in dict.fromkeys(pointer.users()) if _derives_pointer(user)]
    return pointers


def replace_read(code: Emitter, read: Inst, content: Inst) -> None:
    """Make `read` give `content`, or the component that it names."""
    pointer = read.args[0 if read.op == op.Load else 1]
    if pointee(pointer.type) is not content.type:
        while len(pointer.args) < 2:
            pointer = base_of(pointer)
        index = first_index(pointer)
        if 0 <= integer_value(index) < 4:
            content = code.part(content, integer_value(index))
        else:
            content = code.emit(op.VectorExtractDynamic, element_type(content.result_type()), [content, index])
    if read.op == op.Load:
        replace(read, content)
    else:
        _become_store(read, content)


def _become_store(copy: Inst, content: Inst) -> None:
    """The first set of memory operands is that of the target, or of both sides."""
    mask = memory_mask(copy) if copy.literals else 0
    literals = [mask & _STORE_OPERANDS] if mask else []
    if mask & MemoryAccess.Aligned:
        literals.append(copy.literals[1])
    scopes = copy.args[2:3] if mask & MemoryAccess.MakePointerAvailable else []
    copy.rewrite(op.Store, [pointer_of(copy), content, *scopes], literals)
    copy.layout = [True, True] + [False] * len(literals) + [True] * len(scopes)


def remove_variable(context: PassContext, variable: Inst) -> None:
    """Its reads must be gone. `Module.drop_removed` then takes it out of the interfaces."""
    for pointer in reversed(_pointers_into(variable)):
        forget(context, pointer)
        pointer.remove()
