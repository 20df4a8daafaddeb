"""Following pointers."""

from __future__ import annotations

from wavec.ir.core import Inst
from wavec.spirv import op
from wavec.spirv.enums import StorageClass


def is_access_chain(inst: Inst) -> bool:
    return inst.op == op.AccessChain or inst.op == op.InBoundsAccessChain


def root_of(pointer: Inst) -> Inst:
    """The variable that `pointer` points into, or else the instruction past which it cannot be followed."""
    while is_access_chain(pointer) or pointer.op == op.CopyObject:
        pointer = pointer.args[0]
    return pointer


def is_private_storage(storage: int) -> bool:
    """Whether only the running invocation can see this storage, and only while it runs."""
    return storage == StorageClass.Function or storage == StorageClass.Private


def without_arrays(value_type: Inst) -> Inst:
    while value_type.op == op.TypeArray or value_type.op == op.TypeRuntimeArray:
        value_type = value_type.args[0]
    return value_type
