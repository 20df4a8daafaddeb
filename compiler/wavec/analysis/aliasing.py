"""Whether two results of `root_of` can reach the same memory."""

from wavec.ir.core import Inst, is_member_decoration
from wavec.ir.operands import content_type, decorated_member, member_decoration_kind
from wavec.ir.pointers import without_arrays
from wavec.ir.types import storage_class
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass


def may_alias(first: Inst, second: Inst) -> bool:
    """Two bindings may be one buffer, unless either is `restrict`."""
    if first is second:
        return True
    space = address_space(first)
    if space != address_space(second):
        return False
    if space == StorageClass.StorageBuffer:
        return not (first.op == op.Variable == second.op and (_is_restrict(first) or _is_restrict(second)))
    if first.op != op.Variable or second.op != op.Variable:
        return True
    if space == StorageClass.Workgroup:  # Blocks of shared memory all start at the same address.
        return _is_block(first) and _is_block(second)
    return space != StorageClass.Function and space != StorageClass.Private and space != StorageClass.Output


def address_space(root: Inst) -> int:
    """The storage class, with all kinds of buffer as one."""
    storage = storage_class(root.type)
    is_buffer = storage == StorageClass.Uniform or storage == StorageClass.PhysicalStorageBuffer
    return StorageClass.StorageBuffer if is_buffer else storage


def _is_restrict(variable: Inst) -> bool:
    """Some front ends mark each member of the block instead."""
    block = without_arrays(content_type(variable))
    members = [each for each in block.decorations or [] if is_member_decoration(each)]
    marked = {decorated_member(each) for each in members if member_decoration_kind(each) == Decoration.Restrict}
    return variable.has_decoration(Decoration.Restrict) or 0 < len(marked) == len(block.args)


def _is_block(variable: Inst) -> bool:
    return content_type(variable).has_decoration(Decoration.Block)
