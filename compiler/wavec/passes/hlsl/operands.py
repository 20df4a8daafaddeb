"""Mend the operands that HLSL takes by value, and SPIR-V as a constant or by pointer."""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import composite_of, image_mask, instruction_number, instruction_set, pointer_of
from wavec.ir.pointers import is_private_storage
from wavec.ir.types import is_pointer, storage_class
from wavec.passes.context import PassContext
from wavec.spirv import op
from wavec.spirv.enums import Glsl, ImageOperands, StorageClass
from wavec.spirv.opcode_traits import IS_CONSTANT, IS_IMAGE, LEADING_IDS

_BEFORE_OFFSET: Final = ImageOperands.Bias | ImageOperands.Lod | ImageOperands.Grad


def load_copied_interpolants(context: PassContext) -> bool:
    """Interpolate the value of a local copy for the time being, so that the passes trace it to its input."""
    module = context.module
    changed = False
    for inst in _code(module):
        if _interpolates(module, inst) and is_private_storage(storage_class(inst.args[1].type)):
            inst.set_arg(1, module.new_before(inst, op.Load, inst.type, [inst.args[1]]))
            changed = True
    return changed


def fix_operands(context: PassContext) -> bool:
    changed = False
    for inst in _code(context.module):
        if IS_IMAGE[inst.op] and image_mask(inst) & ImageOperands.Offset:
            changed |= _fix_offset(inst)
        elif _interpolates(context.module, inst):
            changed |= _fix_interpolant(context, inst)
    return changed


def _code(module: Module) -> list[Inst]:
    return [inst for function in module.functions for block in function.blocks for inst in block.instructions()]


def _interpolates(module: Module, inst: Inst) -> bool:
    if inst.op != op.ExtInst or instruction_set(inst) is not module.glsl:
        return False
    return Glsl.InterpolateAtCentroid <= instruction_number(inst) <= Glsl.InterpolateAtOffset


def _fix_offset(access: Inst) -> bool:
    """In Vulkan, only a gather may have an offset that is not constant."""
    mask = image_mask(access)
    slot = LEADING_IDS[access.op] + (mask & _BEFORE_OFFSET).bit_count() + (1 if mask & ImageOperands.Grad else 0)
    if not IS_CONSTANT[access.args[slot].op]:
        return False
    access.literals = [mask & ~ImageOperands.Offset | ImageOperands.ConstOffset]
    return True


def _fix_interpolant(context: PassContext, inst: Inst) -> bool:
    """From the value of an input, or of a part of it, to its pointer."""
    value, path = inst.args[1], list[int]()
    if is_pointer(value.type):
        return False
    while value.op == op.CompositeExtract:
        value, path = composite_of(value), value.literals + path
    if value.op != op.Load or storage_class(pointer_of(value).type) != StorageClass.Input:
        return False
    pointer, pool = pointer_of(value), context.pool()
    if path:
        pointer_type = pool.pointer_type(StorageClass.Input, inst.args[1].result_type())
        indexes = [pool.uint(index) for index in path]
        pointer = context.module.new_before(inst, op.AccessChain, pointer_type, [pointer, *indexes])
    inst.set_arg(1, pointer)
    return True
