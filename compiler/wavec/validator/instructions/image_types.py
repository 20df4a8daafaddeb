"""The parameters of an image type, and the match between its format and its sampled type."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import sampled_type
from wavec.spirv import op
from wavec.spirv.enums import Dim, ImageFormat
from wavec.spirv.grammar import enumerant_name
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.shapes import describe, refuse, width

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


def plane_size(image: Inst) -> int:
    """How many coordinates address one layer."""
    dim = image.literals[DIM]
    return 1 if dim == Dim._1D or dim == Dim.Buffer else 3 if dim == Dim._3D or dim == Dim.Cube else 2


def has_levels(image: Inst) -> bool:
    return image.literals[DIM] <= Dim.Cube


def is_signed_format(image_format: int) -> bool:
    return ImageFormat.Rgba32i <= image_format <= ImageFormat.R8i or image_format == ImageFormat.R64i


def _format(context: Context, image: Inst) -> None:
    texel, image_format = sampled_type(image), image.literals[FORMAT]
    if context.vulkan and image_format != ImageFormat.Unknown:
        integer, long = image_format >= ImageFormat.Rgba32i, image_format >= ImageFormat.R64ui
        if integer != (texel.op == op.TypeInt) or long != (width(texel) == 64):
            message = f"the format {enumerant_name('ImageFormat', image_format)} does not hold {describe(texel)}"
            refuse(context, image, "image.format", message, "Image-04965")


RULES: Final[dict[int, Rule]] = {op.TypeImage: _format}
