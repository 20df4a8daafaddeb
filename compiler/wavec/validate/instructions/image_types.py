"""OpTypeImage and OpTypeSampledImage, and the parameters of an image type."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.spirv import op
from wavec.spirv.enums import Capability, Dim, ImageFormat
from wavec.spirv.grammar import enumerant_name
from wavec.validate.context import Context, Rule
from wavec.validate.instructions.shapes import describe, refuse, width

# Where each parameter is in the `literals` of an OpTypeImage.
DIM: Final = 0
DEPTH: Final = 1
ARRAYED: Final = 2
MULTISAMPLED: Final = 3
SAMPLED: Final = 4
FORMAT: Final = 5

# The values of the Sampled parameter, beside 0 for "not known".
FOR_SAMPLING: Final = 1
FOR_STORAGE: Final = 2

_LIMITS: Final = ((DEPTH, "Depth", 2), (ARRAYED, "Arrayed", 1), (MULTISAMPLED, "MS", 1), (SAMPLED, "Sampled", 2))


def plane_size(image: Inst) -> int:
    """How many coordinates address one layer."""
    dim = image.literals[DIM]
    return 1 if dim == Dim._1D or dim == Dim.Buffer else 3 if dim == Dim._3D or dim == Dim.Cube else 2


def has_levels(image: Inst) -> bool:
    return image.literals[DIM] <= Dim.Cube


def is_signed_format(image_format: int) -> bool:
    return ImageFormat.Rgba32i <= image_format <= ImageFormat.R8i or image_format == ImageFormat.R64i


def _image_type(context: Context, image: Inst) -> None:
    texel, parameters = image.args[0], image.literals
    dim = parameters[DIM]
    for position, name, limit in _LIMITS:
        if parameters[position] > limit:
            refuse(context, image, "image.parameter", f"{name} is {parameters[position]}, but must be at most {limit}")
            return
    if texel.op != op.TypeInt and texel.op != op.TypeFloat and texel.op != op.TypeVoid:
        refuse(context, image, "image.sampled-type", f"the sampled type is {describe(texel)}, not a number or void")
    elif texel.op == op.TypeInt and width(texel) == 64 and not context.has(Capability.Int64ImageEXT):
        refuse(context, image, "image.capability", "an image of 64-bit integers needs the capability Int64ImageEXT")
    elif dim == Dim.SubpassData or dim == Dim.TileImageDataEXT:
        _check_attachment(context, image)
    elif parameters[MULTISAMPLED] and parameters[SAMPLED] == FOR_STORAGE:
        if not context.has(Capability.StorageImageMultisample):
            message = "a multisampled storage image needs the capability StorageImageMultisample"
            refuse(context, image, "image.capability", message)
    if context.vulkan:
        _check_for_vulkan(context, image)


def _check_attachment(context: Context, image: Inst) -> None:
    parameters = image.literals
    tile = parameters[DIM] == Dim.TileImageDataEXT
    vuid = None if tile else "OpTypeImage-06214"
    if parameters[SAMPLED] != FOR_STORAGE:
        refuse(context, image, "image.attachment", "an attachment must have Sampled 2", vuid)
    elif parameters[ARRAYED] and (tile or context.vulkan):
        refuse(context, image, "image.attachment", "an attachment cannot be arrayed", vuid)
    elif parameters[FORMAT] != ImageFormat.Unknown:
        refuse(context, image, "image.attachment", "an attachment must have the format Unknown")
    elif tile and (parameters[DEPTH] or image.args[0].op == op.TypeVoid):
        refuse(context, image, "image.attachment", "a tile image must have Depth 0 and a sampled type other than void")


def _check_for_vulkan(context: Context, image: Inst) -> None:
    texel, parameters = image.args[0], image.literals
    image_format = parameters[FORMAT]
    if width(texel) != 32 and (width(texel) != 64 or texel.op != op.TypeInt):
        message = f"the sampled type is {describe(texel)}, but Vulkan needs a 32-bit number or a 64-bit integer"
        refuse(context, image, "image.sampled-type", message, "OpTypeImage-04656")
    elif not parameters[SAMPLED]:
        refuse(context, image, "image.parameter", "in Vulkan, Sampled must be 1 or 2", "OpTypeImage-04657")
    elif parameters[DIM] == Dim.Rect:
        refuse(context, image, "image.parameter", "Vulkan has no Rect images", "OpTypeImage-09638")
    elif image_format != ImageFormat.Unknown:
        integer, long = image_format >= ImageFormat.Rgba32i, image_format >= ImageFormat.R64ui
        if integer != (texel.op == op.TypeInt) or long != (width(texel) == 64):
            message = f"the format {enumerant_name('ImageFormat', image_format)} does not hold {describe(texel)}"
            refuse(context, image, "image.format", message, "Image-04965")


def _sampled_image_type(context: Context, inst: Inst) -> None:
    image = inst.args[0]
    if image.op != op.TypeImage:
        refuse(context, inst, "image.sampled-image-type", f"it wraps {describe(image)}, but must wrap an image type")
    elif image.literals[SAMPLED] == FOR_STORAGE:
        message = "an image with Sampled 2 cannot have a sampler"
        refuse(context, inst, "image.sampled-image-type", message, "OpTypeSampledImage-06671")
    elif image.literals[DIM] == Dim.Buffer and context.module.version >= 0x10600:
        refuse(context, inst, "image.sampled-image-type", "from SPIR-V 1.6 a Buffer image cannot have a sampler")


RULES: Final[dict[int, Rule]] = {op.TypeImage: _image_type, op.TypeSampledImage: _sampled_image_type}
