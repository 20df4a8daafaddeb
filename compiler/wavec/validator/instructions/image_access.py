"""Sampling, gathering, fetching, reading and writing texels."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import coordinate_of, image_of, sampled_type, underlying_image
from wavec.ir.types import integer_value
from wavec.spirv import op
from wavec.spirv.enums import Capability, Dim, ImageFormat
from wavec.spirv.grammar import CORE, enumerant_name
from wavec.spirv.opcode_traits import IS_CONSTANT
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.allowed_stages import Stages, needs_derivatives
from wavec.validator.instructions.image_operands import (
    DREF,
    EXPLICIT_LOD,
    FETCH,
    GATHER,
    IMPLICIT_LOD,
    PROJECTIVE,
    READ,
    SPARSE,
    WRITE,
    check_image_operands,
)
from wavec.validator.instructions.image_types import (
    ARRAYED,
    DIM,
    FOR_SAMPLING,
    FOR_STORAGE,
    FORMAT,
    MULTISAMPLED,
    SAMPLED,
    plane_size,
)
from wavec.validator.instructions.shapes import (
    FLOAT32,
    INT32,
    OperandShape,
    component,
    describe,
    lanes,
    mismatch,
    refuse,
)

_WORDS: Final = {
    "ImplicitLod": IMPLICIT_LOD,
    "ExplicitLod": EXPLICIT_LOD,
    "Gather": GATHER,
    "Fetch": FETCH,
    "Read": READ,
    "Write": WRITE,
    "Dref": DREF,
    "Proj": PROJECTIVE,
    "Sparse": SPARSE,
}
_ACCESSES: Final = {
    entry.value: sum([bit for word, bit in _WORDS.items() if word in entry.name])
    for entry in CORE.by_value.values()
    if entry.name.startswith("OpImage") and entry.name.endswith(tuple(_WORDS)) and "Query" not in entry.name
}
_SAMPLES: Final = IMPLICIT_LOD | EXPLICIT_LOD | GATHER

_NUMBER: Final = OperandShape("number")
_NUMBERS: Final = OperandShape("number*")
_FOUR_NUMBERS: Final = OperandShape("numberx4")
FLOAT_COORDINATE: Final = OperandShape("float32*")
_TEXEL_COORDINATE: Final = OperandShape("int32*")
_ANY_COORDINATE: Final = OperandShape("number32*")
_SUBPASS: Final = Stages("Fragment", "image.stage", "reading a subpass input")
_STORAGE_CAPABILITIES: Final = {
    Dim._1D: Capability.Image1D,
    Dim.Rect: Capability.ImageRect,
    Dim.Buffer: Capability.ImageBuffer,
}


def image_operand(context: Context, inst: Inst, sampled: bool) -> Inst | None:
    """The OpTypeImage of the first operand, which must be a sampled image or else a plain one."""
    image = image_of(inst).result_type()
    if image.op != (op.TypeSampledImage if sampled else op.TypeImage):
        mismatch(context, inst, image_of(inst), "image.kind", "operand", "a sampled image" if sampled else "an image")
        return None
    return underlying_image(image) if sampled else image


def check_coordinate(context: Context, inst: Inst, shape: OperandShape, needed: int) -> None:
    coordinate = coordinate_of(inst)
    if shape.check(context, inst, coordinate, "image.coordinate", "the coordinate"):
        given = lanes(coordinate.result_type())
        if 0 < given < needed:
            refuse(context, inst, "image.coordinate", f"the coordinate has {given} components, but needs {needed}")


def _access(context: Context, inst: Inst) -> None:
    access = _ACCESSES[inst.op]
    if access & IMPLICIT_LOD:
        needs_derivatives(context, inst)
    image = image_operand(context, inst, access & _SAMPLES != 0)
    if image is None:
        return
    texel = _texel_type(context, inst, access, image)
    problem = _unsuitable(access, image)
    if problem:
        refuse(context, inst, "image.unsuitable", f"this kind of access needs an image {problem}")
    if texel is None or problem:
        return
    if access & (READ | WRITE):
        _check_storage_access(context, inst, access, image)
        cube = image.literals[DIM] == Dim.Cube  # Its faces and layers share the third coordinate.
        check_coordinate(context, inst, _ANY_COORDINATE, plane_size(image) + (0 if cube else image.literals[ARRAYED]))
    else:
        shape = _TEXEL_COORDINATE if access & FETCH else FLOAT_COORDINATE
        if access & ~SPARSE == EXPLICIT_LOD:
            shape = _ANY_COORDINATE
        extra = 1 if access & PROJECTIVE else image.literals[ARRAYED]
        check_coordinate(context, inst, shape, plane_size(image) + extra)
    if access & DREF:
        FLOAT32.check(context, inst, inst.args[2], "image.depth-reference", "the depth reference")
        if context.vulkan and image.literals[DIM] == Dim._3D:
            refuse(context, inst, "image.unsuitable", "Vulkan cannot compare depths in a 3D image", "OpImage-04777")
    elif access & GATHER and INT32.check(context, inst, inst.args[2], "image.component", "the component"):
        if context.vulkan and not IS_CONSTANT[inst.args[2].op]:
            refuse(context, inst, "image.component", "the component must be a constant", "OpImageGather-04664")
    check_image_operands(context, inst, access, image, texel, 3 if access & (DREF | GATHER | WRITE) else 2)


def _texel_type(context: Context, inst: Inst, access: int, image: Inst) -> Inst | None:
    texel = (inst.args[2] if access & WRITE else inst).result_type()
    if access & SPARSE:
        if texel.op != op.TypeStruct or len(texel.args) != 2 or texel.args[0].op != op.TypeInt:
            mismatch(context, inst, inst, "image.texel", "the result", "a structure of an integer and the texel")
            return None
        texel = texel.args[1]
    if access & WRITE or (access & READ and not context.vulkan):
        shape = _NUMBERS
    else:
        shape = _NUMBER if access & DREF and not access & GATHER else _FOUR_NUMBERS
    declared = sampled_type(image)
    if not shape.fits_type(texel):
        vuid = "Result-04780" if access & READ else None
        refuse(context, inst, "image.texel", f"the texel is {describe(texel)}, but must be {shape.description}", vuid)
    elif component(texel) is not declared and (declared.op != op.TypeVoid or access & DREF):
        message = f"the texel is {describe(texel)}, but the image's sampled type is {describe(declared)}"
        refuse(context, inst, "image.texel", message)
    else:
        return texel
    return None


def _unsuitable(access: int, image: Inst) -> str:
    parameters = image.literals
    dim = parameters[DIM]
    if access & _SAMPLES and parameters[MULTISAMPLED]:
        return "that is not multisampled"
    if access & PROJECTIVE and (dim == Dim.Cube or dim > Dim.Rect or parameters[ARRAYED]):
        return "that is 1D, 2D, 3D or Rect, and not arrayed"
    if access & GATHER and dim != Dim._2D and dim != Dim.Cube and dim != Dim.Rect:
        return "that is 2D, Cube or Rect"
    if access & FETCH and (dim == Dim.Cube or parameters[SAMPLED] != FOR_SAMPLING):
        return "with Sampled 1 that is not a Cube"
    if access & (READ | WRITE):
        if parameters[SAMPLED] == FOR_SAMPLING:
            return "with Sampled 0 or 2"
        if dim == Dim.TileImageDataEXT or (dim == Dim.SubpassData and access != READ):
            return f"that is not {enumerant_name('Dim', dim)}"
    return ""


def _check_storage_access(context: Context, inst: Inst, access: int, image: Inst) -> None:
    parameters = image.literals
    dim = parameters[DIM]
    if parameters[SAMPLED] == FOR_STORAGE:
        if dim in _STORAGE_CAPABILITIES:
            _require(context, inst, _STORAGE_CAPABILITIES[dim])
        if parameters[ARRAYED] and dim == Dim.Cube:
            _require(context, inst, Capability.ImageCubeArray)
        if parameters[ARRAYED] and parameters[MULTISAMPLED]:
            _require(context, inst, Capability.ImageMSArray)
    if dim == Dim.SubpassData:
        _SUBPASS.check(context, inst)
        if not _is_origin(coordinate_of(inst)):
            message = "a subpass input must be read at the constant coordinate (0, 0)"
            refuse(context, inst, "image.coordinate", message, "SubpassData-04660")
    elif parameters[FORMAT] == ImageFormat.Unknown and context.vulkan:
        if access & WRITE:
            _require(context, inst, Capability.StorageImageWriteWithoutFormat)
        else:
            _require(context, inst, Capability.StorageImageReadWithoutFormat)


def _require(context: Context, inst: Inst, capability: int) -> None:
    if not context.has(capability):
        message = f"this access to a storage image needs the capability {enumerant_name('Capability', capability)}"
        refuse(context, inst, "image.capability", message)


def _is_origin(coordinate: Inst) -> bool:
    if coordinate.op == op.ConstantComposite or coordinate.op == op.ConstantCompositeReplicateEXT:
        return all(integer_value(part) == 0 for part in coordinate.args)
    return coordinate.op == op.ConstantNull


RULES: Final[dict[int, Rule]] = dict.fromkeys(_ACCESSES, _access)
