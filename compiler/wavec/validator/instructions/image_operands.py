"""The optional operands of an image access: level of detail, offsets, sample and memory-model flags."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import element_type, image_mask, is_signed, sampled_type
from wavec.ir.types import member_count
from wavec.spirv import op
from wavec.spirv.enums import Capability, Dim, ImageFormat, ImageOperands
from wavec.spirv.grammar import enumerant_name
from wavec.spirv.opcode_traits import IS_CONSTANT
from wavec.validator.context import Context
from wavec.validator.instructions.image_types import DIM, FORMAT, MULTISAMPLED, has_levels, is_signed_format, plane_size
from wavec.validator.instructions.scopes import check_memory_scope
from wavec.validator.instructions.shapes import FLOAT32, INT32, OperandShape, component, mismatch, refuse

# What an image access does.
IMPLICIT_LOD: Final = 1
EXPLICIT_LOD: Final = 2
GATHER: Final = 4
FETCH: Final = 8
READ: Final = 16
WRITE: Final = 32
DREF: Final = 64
PROJECTIVE: Final = 128
SPARSE: Final = 256

_OFFSETS: Final = ImageOperands.ConstOffset | ImageOperands.Offset | ImageOperands.ConstOffsets | ImageOperands.Offsets
_GRADIENTS: Final = [OperandShape("float32"), OperandShape("float32x2"), OperandShape("float32x3")]
_TEXEL_OFFSETS: Final = [OperandShape("int32"), OperandShape("int32x2"), OperandShape("int32x3")]
_CODE: Final = "image.operands"


def check_image_operands(context: Context, inst: Inst, access: int, image: Inst, texel: Inst, slot: int) -> None:
    """`slot` is where the ids of the operands start in `inst.args`."""
    mask = image_mask(inst)
    _check_signedness(context, inst, mask, access, image, component(texel))
    offsets = mask & _OFFSETS
    if image.literals[MULTISAMPLED] and not mask & ImageOperands.Sample:
        refuse(context, inst, _CODE, "an access to a multisampled image needs the Sample operand")
    elif offsets & (offsets - 1):
        refuse(context, inst, _CODE, "only one of Offset, ConstOffset, Offsets and ConstOffsets may be given")
    elif mask & ImageOperands.Lod and mask & ImageOperands.Grad:
        refuse(context, inst, _CODE, "only one of Lod and Grad may be given")
    else:
        remaining = mask
        while remaining:
            bit = remaining & -remaining
            remaining ^= bit
            problem = _misuse(context, bit, mask, access, image)
            if problem:
                vuid = "VUID-RuntimeSpirv-Offset-10213" if bit == ImageOperands.Offset and not access & GATHER else None
                refuse(context, inst, _CODE, f"{enumerant_name('ImageOperands', bit)} {problem}", vuid)
                return
            if bit <= ImageOperands.MakeTexelVisible:
                _check_value(context, inst, bit, access, image, inst.args[slot])
                slot += 1
                if bit == ImageOperands.Grad:
                    _check_value(context, inst, bit, access, image, inst.args[slot])
                    slot += 1


def _misuse(context: Context, bit: int, mask: int, access: int, image: Inst) -> str:
    """Why this access to this image cannot have the operand; empty if it can."""
    if not access & _accesses_with(context, bit, mask, access):
        return "does not apply to this kind of access"
    if bit & (ImageOperands.Bias | ImageOperands.Lod | ImageOperands.MinLod):
        if not has_levels(image) or image.literals[MULTISAMPLED]:
            return "needs a 1D, 2D, 3D or Cube image that is not multisampled"
    elif bit & _OFFSETS and bit != ImageOperands.Offsets and image.literals[DIM] == Dim.Cube:
        return "does not apply to a Cube image"
    elif bit == ImageOperands.Sample and not image.literals[MULTISAMPLED]:
        return "needs a multisampled image"
    elif bit & (ImageOperands.MakeTexelAvailable | ImageOperands.MakeTexelVisible):
        return "" if mask & ImageOperands.NonPrivateTexel else "needs NonPrivateTexel too"
    return ""


def _accesses_with(context: Context, bit: int, mask: int, access: int) -> int:
    if bit == ImageOperands.Bias or bit == ImageOperands.Lod:
        allowed = IMPLICIT_LOD if bit == ImageOperands.Bias else EXPLICIT_LOD | FETCH
        if context.has(Capability.ImageGatherBiasLodAMD) and not access & DREF:
            allowed |= GATHER
        if bit == ImageOperands.Lod and context.has(Capability.ImageReadWriteLodAMD):
            allowed |= READ | WRITE
        return allowed
    if bit == ImageOperands.Grad:
        return EXPLICIT_LOD
    if bit == ImageOperands.ConstOffsets or (
        bit == ImageOperands.Offset and context.vulkan and not context.before_legalizing
    ):
        return GATHER
    if bit == ImageOperands.Sample:
        return FETCH | READ | WRITE
    if bit == ImageOperands.MinLod and not mask & ImageOperands.Grad:
        return IMPLICIT_LOD
    if bit == ImageOperands.MakeTexelAvailable:
        return WRITE
    return READ if bit == ImageOperands.MakeTexelVisible else -1


def _check_value(context: Context, inst: Inst, bit: int, access: int, image: Inst, value: Inst) -> None:
    if bit >= ImageOperands.MakeTexelAvailable:
        check_memory_scope(context, inst, value)
        return
    if bit == ImageOperands.Grad:
        shape = _GRADIENTS[plane_size(image) - 1]
    elif bit == ImageOperands.ConstOffset or bit == ImageOperands.Offset:
        shape = _TEXEL_OFFSETS[plane_size(image) - 1]
    elif bit == ImageOperands.ConstOffsets:
        shape = _FOUR_OFFSETS
    else:
        shape = INT32 if access & (FETCH | READ | WRITE) else FLOAT32
    if not shape.fits(inst, value):
        role = f"the {enumerant_name('ImageOperands', bit)} operand"
        mismatch(context, inst, value, "image.operand-type", role, shape.description)
    elif bit & (ImageOperands.ConstOffset | ImageOperands.ConstOffsets) and not IS_CONSTANT[value.op]:
        refuse(context, inst, "image.operand-type", f"the offset %{value.id} must be a constant")


def _is_four_offsets(value: Inst) -> bool:
    array = value.result_type()
    return array.op == op.TypeArray and member_count(array) == 4 and _TEXEL_OFFSETS[1].fits_type(element_type(array))


_FOUR_OFFSETS: Final = OperandShape("an array of four vectors of two 32-bit integers", _is_four_offsets)


def _check_signedness(context: Context, inst: Inst, mask: int, access: int, image: Inst, scalar: Inst) -> None:
    integer = scalar.op == op.TypeInt
    extension = 0 if access & (WRITE | SPARSE) else mask & (ImageOperands.SignExtend | ImageOperands.ZeroExtend)
    if extension and not integer:
        refuse(context, inst, "image.extend", "only integer texels can be sign- or zero-extended")
    elif extension == ImageOperands.ZeroExtend and is_signed(scalar):
        refuse(context, inst, "image.extend", "a zero-extended texel must have an unsigned type")
    elif (
        integer
        and context.vulkan
        and image.literals[FORMAT] >= ImageFormat.Rgba32i
        and sampled_type(image).op == op.TypeInt
    ):
        declared = is_signed(sampled_type(image)) and not mask & ImageOperands.ZeroExtend
        signed = declared or mask & ImageOperands.SignExtend != 0
        if signed != is_signed_format(image.literals[FORMAT]):
            name = enumerant_name("ImageFormat", image.literals[FORMAT])
            message = f"the access is {'signed' if signed else 'unsigned'}, which the format {name} is not"
            refuse(context, inst, "image.format", message, "Image-04965")
