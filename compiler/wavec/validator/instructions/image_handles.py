"""Combining images with samplers, querying them, and pointing at their texels."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import coordinate_of, image_of, pointer_of, sampled_type, underlying_image
from wavec.ir.types import integer_value, is_pointer, pointee, storage_class
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, Dim, ImageFormat, StorageClass
from wavec.spirv.grammar import enumerant_name, opcode_name
from wavec.spirv.opcode_traits import IS_IMAGE, opcode_set, opcodes_in
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.allowed_stages import Stages, needs_derivatives
from wavec.validator.instructions.image_access import FLOAT_COORDINATE, check_coordinate, image_operand
from wavec.validator.instructions.image_types import (
    ARRAYED,
    DEPTH,
    DIM,
    FOR_SAMPLING,
    FORMAT,
    MULTISAMPLED,
    SAMPLED,
    has_levels,
    plane_size,
)
from wavec.validator.instructions.shapes import (
    INT,
    OperandShape,
    check_type,
    component,
    describe,
    lanes,
    mismatch,
    refuse,
    sizes_agree,
)
from wavec.validator.instructions.signatures import each, signatures

_INTEGERS: Final = OperandShape("int32*")
_NUMBERS: Final = OperandShape("number32*")
_HALVES: Final = OperandShape("float16+")
_FRAGMENT: Final = Stages("Fragment", "image.stage")
_ATOMIC_FORMATS: Final = (ImageFormat.R32f, ImageFormat.R32i, ImageFormat.R32ui, ImageFormat.R64i, ImageFormat.R64ui)
_HALF_FORMATS: Final = {ImageFormat.Rg16f: 2, ImageFormat.Rgba16f: 4}
# The image instructions among these have their own rule about the kind of image.
_TAKES_SAMPLED_IMAGE: Final = opcode_set([*opcodes_in("Image"), op.CopyObject, op.ExtInst, op.ConvertSampledImageToUNV])


def _sampled_image(context: Context, inst: Inst) -> None:
    result = inst.result_type()
    _, sampler = inst.args
    image = image_operand(context, inst, False)
    if result.op != op.TypeSampledImage:
        mismatch(context, inst, inst, "image.result", "the result", "a sampled image")
    elif sampler.result_type().op != op.TypeSampler:
        mismatch(context, inst, sampler, "image.kind", "operand", "a sampler")
    elif (
        image is not None
        and image is not underlying_image(result)
        and not _same_but_for_depth(image, underlying_image(result))
    ):
        refuse(context, inst, "image.result", "the operand's image type may differ from the result's only in Depth")
    for user in reversed(inst.users()):
        if user.block is None:
            continue
        if user.block is not inst.block:
            refuse(context, user, "image.sampled-image-use", f"%{inst.id} must be used in the block that combines it")
        elif not _TAKES_SAMPLED_IMAGE[user.op] and not (
            user.op == op.Store and context.has(Capability.BindlessTextureNV)
        ):
            message = f"the result of OpSampledImage (%{inst.id}) cannot be an operand of {opcode_name(user.op)}"
            refuse(context, user, "image.sampled-image-use", message)


def _same_but_for_depth(left: Inst, right: Inst) -> bool:
    if sampled_type(left) is not sampled_type(right):
        return False
    return left.literals[DIM] == right.literals[DIM] and left.literals[DEPTH + 1 :] == right.literals[DEPTH + 1 :]


def _image(context: Context, inst: Inst) -> None:
    image = image_operand(context, inst, True)
    if image is not None:
        check_type(context, inst, inst, image, "image.result", "the result")


def _check_mipmapped(context: Context, inst: Inst, image: Inst) -> None:
    if not has_levels(image):
        refuse(context, inst, "image.unsuitable", "only 1D, 2D, 3D and Cube images have levels of detail")
    elif context.vulkan and image.literals[SAMPLED] != FOR_SAMPLING:
        refuse(
            context, inst, "image.unsuitable", "this query needs an image with Sampled 1", "OpImageQuerySizeLod-04659"
        )


def _query(context: Context, inst: Inst) -> None:
    image = image_operand(context, inst, False)
    if image is None:
        return
    opcode, parameters = inst.op, image.literals
    dim, multisampled = parameters[DIM], parameters[MULTISAMPLED]
    needed = ""
    if opcode == op.ImageQuerySizeLod or opcode == op.ImageQueryLevels:
        _check_mipmapped(context, inst, image)
    if opcode == op.ImageQuerySamples and (dim != Dim._2D or not multisampled):
        needed = "a multisampled 2D image"
    elif opcode == op.ImageQuerySizeLod and multisampled:
        needed = "an image that is not multisampled"
    elif dim == Dim.TileImageDataEXT or (opcode == op.ImageQuerySize and dim == Dim.SubpassData):
        needed = "an image that is not an attachment"
    elif opcode == op.ImageQuerySize and has_levels(image) and not multisampled and parameters[SAMPLED] == FOR_SAMPLING:
        needed = "an image without levels of detail; use OpImageQuerySizeLod"
    if needed:
        refuse(context, inst, "image.unsuitable", f"this query needs {needed}")
    elif opcode == op.ImageQuerySize or opcode == op.ImageQuerySizeLod:
        size = (2 if dim == Dim.Cube else plane_size(image)) + parameters[ARRAYED]
        if not sizes_agree(lanes(inst.result_type()), size):
            mismatch(context, inst, inst, "image.result", "the result", f"{size} integers for this image")


def _query_lod(context: Context, inst: Inst) -> None:
    needs_derivatives(context, inst)
    image = image_operand(context, inst, True)
    if image is not None:
        _check_mipmapped(context, inst, image)
        shape = _NUMBERS if context.has(Capability.Kernel) else FLOAT_COORDINATE
        check_coordinate(context, inst, shape, plane_size(image))


def _texel_pointer(context: Context, inst: Inst) -> None:
    image = pointee(image_of(inst).type)
    if image is None or image.op != op.TypeImage:
        mismatch(context, inst, image_of(inst), "image.kind", "operand", "a pointer to an image")
    else:
        check_texel_pointer(context, inst, image, coordinate_of(inst), inst.args[2])


def check_texel_pointer(context: Context, inst: Inst, image: Inst, coordinate: Inst, sample: Inst) -> None:
    if not is_pointer(inst.type) or storage_class(inst.type) != StorageClass.Image:
        mismatch(context, inst, inst, "image.result", "the result", "a pointer in the Image storage class")
        return
    parameters, texel = image.literals, pointee(inst.type)
    dim = parameters[DIM]
    size = 3 if dim == Dim.Cube else plane_size(image) + parameters[ARRAYED]
    halves = parameters[FORMAT] in _HALF_FORMATS and context.has(Capability.AtomicFloat16VectorNV)
    if halves and texel is not None:
        halves = _HALVES.fits_type(texel) and lanes(texel) == _HALF_FORMATS[parameters[FORMAT]]
    if texel is not None and texel is not sampled_type(image) and not halves:
        refuse(
            context, inst, "image.result", f"the result must point to the sampled type, {describe(sampled_type(image))}"
        )
    elif (
        dim == Dim.SubpassData
        or dim == Dim.TileImageDataEXT
        or (parameters[ARRAYED] and dim not in (Dim._1D, Dim._2D, Dim.Cube))
    ):
        refuse(context, inst, "image.unsuitable", "the texels of this kind of image cannot be pointed to")
    elif not _INTEGERS.fits(inst, coordinate) or not sizes_agree(lanes(coordinate.result_type()), size):
        mismatch(
            context, inst, coordinate, "image.coordinate", "the coordinate", f"{size} 32-bit integers for this image"
        )
    elif not parameters[MULTISAMPLED] and integer_value(sample) != 0:
        refuse(context, inst, "image.sample", "the sample must be the constant 0, as the image is not multisampled")
    elif INT.check(context, inst, sample, "image.sample", "the sample"):
        if context.vulkan and parameters[FORMAT] not in _ATOMIC_FORMATS and not halves:
            message = "atomics need an image of the format R32f, R32i, R32ui, R64i or R64ui"
            vuid = opcode_name(inst.op) + ("-04658" if inst.op == op.ImageTexelPointer else "-11416")
            refuse(context, inst, "image.format", message, vuid)


def _color_attachment(context: Context, inst: Inst) -> None:
    _FRAGMENT.check(context, inst)
    image = image_operand(context, inst, False)
    if image is not None:
        if image.literals[DIM] != Dim.TileImageDataEXT:
            refuse(context, inst, "image.unsuitable", "a colour attachment must be a TileImageDataEXT image")
        elif component(inst.result_type()) is not sampled_type(image):
            refuse(context, inst, "image.texel", "the result's components must have the image's sampled type")


def _check_decorated(context: Context, inst: Inst, operand: Inst, decoration: int) -> None:
    loaded = operand
    if operand.op == op.SampledImage:
        loaded = operand.args[1 if decoration == Decoration.BlockMatchSamplerQCOM else 0]
    if loaded.op != op.Load or not pointer_of(loaded).has_decoration(decoration):
        name = enumerant_name("Decoration", decoration)
        refuse(context, inst, "image.processing", f"%{operand.id} must be loaded from a variable decorated {name}")


def _weighted_sample(context: Context, inst: Inst) -> None:
    _check_decorated(context, inst, inst.args[2], Decoration.WeightTextureQCOM)


def _block_match(context: Context, inst: Inst) -> None:
    for operand in (inst.args[0], inst.args[2]):
        _check_decorated(context, inst, operand, Decoration.BlockMatchTextureQCOM)
        if inst.op == op.ImageBlockMatchWindowSSDQCOM or inst.op == op.ImageBlockMatchWindowSADQCOM:
            _check_decorated(context, inst, operand, Decoration.BlockMatchSamplerQCOM)


def check_processing_texture(context: Context, variable: Inst) -> None:
    """A weight or block-match texture serves only the image-processing instructions."""
    pending = [user for user in reversed(variable.users()) if user.op == op.Load]
    while pending:
        value = pending.pop()
        for user in reversed(value.users()):
            if user.op == op.SampledImage:
                if value.op == op.Load:
                    pending.append(user)
            elif IS_IMAGE[user.op] and not opcode_name(user.op).endswith("QCOM"):
                message = f"%{variable.id} is decorated for image processing, and cannot be used in any other way"
                refuse(context, user, "image.processing", message)


RULES: Final[dict[int, Rule]] = {
    op.SampledImage: _sampled_image,
    op.Image: _image,
    op.ImageTexelPointer: _texel_pointer,
    op.ImageSampleWeightedQCOM: _weighted_sample,
    **each("ImageBlockMatchSSDQCOM ImageBlockMatchGatherSSDQCOM ImageBlockMatchWindowSSDQCOM", _block_match),
    **each("ImageBlockMatchSADQCOM ImageBlockMatchGatherSADQCOM ImageBlockMatchWindowSADQCOM", _block_match),
    **signatures(
        "image",
        {
            "ImageQuerySize ImageQuerySizeLod": "int* <- _ int32",
            "ImageQueryFormat ImageQueryOrder ImageQueryLevels ImageQuerySamples": "int",
        },
        _query,
    ),
    **signatures("image", {"ImageQueryLod": "floatx2"}, _query_lod),
    **signatures("image", {"ImageSparseTexelsResident": "bool <- int"}),
    **signatures("image", {"ColorAttachmentReadEXT": "number* <- _ int32"}, _color_attachment),
}
