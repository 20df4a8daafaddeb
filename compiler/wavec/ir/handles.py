"""Values that cannot pass through a phi or a variable, and so are computed again where they are needed."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Block, Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import pointer_of
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import storage_class
from wavec.spirv import op
from wavec.spirv.enums import StorageClass
from wavec.spirv.opcode_traits import opcode_set

IS_HANDLE_TYPE: Final = opcode_set([op.TypeImage, op.TypeSampler, op.TypeSampledImage, op.TypeAccelerationStructureKHR])
_IS_DATA_TYPE: Final = opcode_set(
    [
        op.TypeBool,
        op.TypeInt,
        op.TypeFloat,
        op.TypeVector,
        op.TypeMatrix,
        op.TypeVectorIdEXT,
        op.TypeCooperativeMatrixKHR,
        op.TypeCooperativeMatrixNV,
        op.TypeTensorLayoutNV,
        op.TypeTensorViewNV,
    ]
)


def is_data(value_type: Inst) -> bool:
    """Whether values of this type may pass through a phi: it holds no handle and no logical pointer."""
    if _IS_DATA_TYPE[value_type.op]:
        return True
    pending = [value_type]
    seen = {value_type}
    while pending:
        part = pending.pop()
        if part.op == op.TypeStruct or part.op == op.TypeArray:
            for member in part.args if part.op == op.TypeStruct else part.args[:1]:
                if member not in seen:
                    seen.add(member)
                    pending.append(member)
        elif not _IS_DATA_TYPE[part.op] and storage_class(part) != StorageClass.PhysicalStorageBuffer:
            return False
    return True


def can_recompute(inst: Inst) -> bool:
    """Whether a pointer or handle gives the same result wherever its operands are available."""
    if inst.op == op.Load:
        return storage_class(pointer_of(inst).type) == StorageClass.UniformConstant
    return is_access_chain(inst) or inst.op in (op.SampledImage, op.Image, op.CopyObject, op.ImageTexelPointer)


def keep_handles_local(module: Module, blocks: list[Block]) -> None:
    """Images and samplers must be loaded and combined in the block that consumes them: copy them there."""
    for block in blocks:
        inst = block.last
        while inst is not None and inst.op != op.Phi:  # Backwards, so each copy is visited for its own operands.
            for slot in range(len(inst.args)):
                arg = inst.args[slot]
                if arg.block is not block and _is_movable_handle(arg) and not is_debug(module, inst):
                    inst.set_arg(slot, module.clone(arg, list(arg.args)).insert_before(inst))
            inst = inst.prev


def _is_movable_handle(inst: Inst) -> bool:
    value_type = inst.type
    return value_type is not None and IS_HANDLE_TYPE[value_type.op] != 0 and can_recompute(inst)
