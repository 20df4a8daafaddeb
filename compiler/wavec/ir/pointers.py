"""Following pointers."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import base_of, content_type, element_type, stored_value
from wavec.ir.types import UNKNOWN, integer_value, is_array, is_op, member_count, member_type, pointee
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

DESCRIPTOR_CLASSES: Final = (StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer)


def is_access_chain(inst: Inst) -> bool:
    return inst.op == op.AccessChain or inst.op == op.InBoundsAccessChain


def data_type(variable: Inst) -> Inst | None:
    """What a variable holds. An untyped one need not say."""
    if variable.op == op.UntypedVariableKHR:
        return variable.args[0] if variable.args else None
    return pointee(variable.type)


def root_of(pointer: Inst) -> Inst:
    """The variable that `pointer` points into, or else the instruction past which it cannot be followed."""
    while is_access_chain(pointer) or pointer.op == op.CopyObject:
        pointer = base_of(pointer)
    return pointer


def indexed_arrays(chain: Inst) -> list[tuple[Inst, int]]:
    """Each index of an access chain that is not constant, with the fixed length of what it indexes."""
    found: list[tuple[Inst, int]] = []
    content = pointee(base_of(chain).type) if is_access_chain(chain) else None
    if content is not None:
        for index in chain.args[1:]:
            if integer_value(index) == UNKNOWN and member_count(content) != UNKNOWN:
                found.append((index, member_count(content)))
            content = member_type(content, integer_value(index))
    return found


def stays_in_range(chain: Inst) -> bool:
    """Whether each index of an access chain is a constant, and names a member that is sure to exist."""
    content = content_type(base_of(chain))
    for slot in range(1, len(chain.args)):
        index = integer_value(chain.args[slot])
        if not 0 <= index < member_count(content):
            return False
        content = member_type(content, index)
    return True


def is_read(variable: Inst) -> bool:
    """Whether code does more with a variable than store to it whole. Debug instructions give no result."""
    for user in variable.users():
        is_store = user.op == op.Store and stored_value(user) is not variable
        if not is_store and not (user.op == op.ExtInst and is_op(user.type, op.TypeVoid)):
            return True
    return False


def is_private_storage(storage: int) -> bool:
    """Whether only the running invocation can see this storage, and only while it runs."""
    return storage == StorageClass.Function or storage == StorageClass.Private


def without_array(value_type: Inst) -> Inst:
    """The element type of an array; any other type as it is."""
    return element_type(value_type) if is_array(value_type) else value_type


def without_arrays(value_type: Inst) -> Inst:
    while is_array(value_type):
        value_type = element_type(value_type)
    return value_type
