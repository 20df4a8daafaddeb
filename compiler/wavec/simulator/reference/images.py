"""Image instructions."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.device_operands import SPARSE_FORMS
from wavec.ir.operands import image_mask, image_of, sampled_type, underlying_image
from wavec.ir.types import pointee
from wavec.simulator.code import ZERO
from wavec.simulator.device.images import ImageRequest
from wavec.simulator.engine import isa
from wavec.simulator.number_types import F32, CannotRunError, width_in
from wavec.simulator.reference.context import Pointer, Translation
from wavec.spirv import op
from wavec.spirv.enums import Decoration, Dim, ImageOperands, StorageClass

_PLAIN_SAMPLES: Final = (op.ImageSampleImplicitLod, op.ImageSampleExplicitLod)
_DEPTH_SAMPLES: Final = (op.ImageSampleDrefImplicitLod, op.ImageSampleDrefExplicitLod)
_PROJECTED: Final = {
    op.ImageSampleProjImplicitLod: op.ImageSampleImplicitLod,
    op.ImageSampleProjExplicitLod: op.ImageSampleExplicitLod,
    op.ImageSampleProjDrefImplicitLod: op.ImageSampleDrefImplicitLod,
    op.ImageSampleProjDrefExplicitLod: op.ImageSampleDrefExplicitLod,
}
_FIXED: Final[dict[int, list[str]]] = {
    **{opcode: ["coordinate"] for opcode in (*_PLAIN_SAMPLES, op.ImageFetch, op.ImageRead, op.ImageQueryLod)},
    **{opcode: ["coordinate", "dref"] for opcode in (*_DEPTH_SAMPLES, op.ImageDrefGather)},
    **{opcode: list[str]() for opcode in (op.ImageQuerySize, op.ImageQueryLevels, op.ImageQuerySamples)},
    op.ImageGather: ["coordinate", "component"],
    op.ImageWrite: ["coordinate", "texel"],
    op.ImageQuerySizeLod: ["lod"],
}
_OPTIONAL: Final = {
    ImageOperands.Bias: ["bias"],
    ImageOperands.Lod: ["lod"],
    ImageOperands.Grad: ["grad_x", "grad_y"],
    ImageOperands.ConstOffset: ["offset"],
    ImageOperands.Offset: ["offset"],
    ImageOperands.ConstOffsets: ["offsets"],
    ImageOperands.Sample: ["sample"],
    ImageOperands.MinLod: ["min_lod"],
    ImageOperands.MakeTexelAvailable: ["scope"],
    ImageOperands.MakeTexelVisible: ["scope"],
    ImageOperands.Offsets: ["offsets"],
}
IMAGE_OPCODES: Final = [*_FIXED, *_PROJECTED, *SPARSE_FORMS]


def _request(translation: Translation, declaration: Inst) -> ImageRequest:
    image = underlying_image(declaration) if declaration.op == op.TypeSampledImage else declaration
    dim, _, arrayed, _, sampled, texel_format = image.literals[:6]
    texel = translation.shapes.of[sampled_type(image)]
    if width_in(texel.type) == 64:
        raise CannotRunError("it uses an image of 64-bit texels")
    texel_type = F32 if texel.is_struct else _as_word(texel.type)
    return ImageRequest(translation.code, dim, arrayed == 1, sampled == 2, texel_format, texel_type)


def _as_word(number_type: int) -> int:
    return number_type & ~isa.FORMAT | 32


def _words(translation: Translation, value: Inst) -> list[int]:
    number_type = translation.type(value)
    return [translation.code.resized(row, number_type, _as_word(number_type)) for row in translation.rows(value)]


def _is_coherent(image: Inst) -> bool:
    while image.op in (op.Load, op.AccessChain, op.InBoundsAccessChain, op.CopyObject):
        image = image.args[0]
    return image.has_decoration(Decoration.Coherent) or image.has_decoration(Decoration.Volatile)


def translate_image(translation: Translation, inst: Inst) -> None:
    code, request = translation.code, _request(translation, image_of(inst).result_type())
    opcode, mask = SPARSE_FORMS.get(inst.op) or _PROJECTED.get(inst.op, inst.op), image_mask(inst)
    handles, operands = translation.rows(image_of(inst)), request.operands
    operands["image"], operands["sampler"] = handles[:1], handles[1:]
    names = _FIXED[opcode] + [name for bit, added in _OPTIONAL.items() if mask & bit for name in added]
    for slot in range(len(names)):
        operands[names[slot]] = _words(translation, inst.args[slot + 1])
    if inst.op in _PROJECTED:
        divisor = operands["coordinate"][request.axes]
        for name in ("coordinate", "dref"):
            operands[name] = [code.same(op.FDiv, F32, row, divisor) for row in operands.get(name, [])[: request.axes]]
    if "coordinate" in operands:  # It may have more components than are read.
        is_direction = request.dim == Dim.Cube and opcode != op.ImageRead and opcode != op.ImageWrite
        has_layer = (request.is_arrayed and opcode != op.ImageQueryLod) or (
            request.dim == Dim.Cube and not is_direction
        )
        operands["coordinate"] = operands["coordinate"][: request.axes + is_direction + has_layer]
    request.is_ordered = (
        _is_coherent(image_of(inst)) or mask & (ImageOperands.NonPrivateTexel | ImageOperands.VolatileTexel) != 0
    )
    code.depends_on_waves = code.depends_on_waves or request.is_ordered
    if inst.type is None:
        request.run(opcode, 0)
        return
    shape = translation.shape(inst).members[1] if inst.op in SPARSE_FORMS else translation.shape(inst)
    rows = [code.resized(row, _as_word(shape.type), shape.type) for row in request.run(opcode, shape.rows)]
    translation.values[inst] = [ZERO, *rows] if inst.op in SPARSE_FORMS else rows


def translate_sampled_image(translation: Translation, inst: Inst) -> None:
    image = translation.rows(inst.args[0])[:1]
    translation.values[inst] = image + translation.rows(inst.args[1]) if inst.op == op.SampledImage else image


def translate_texel_pointer(translation: Translation, inst: Inst) -> None:
    is_untyped, content = inst.op == op.UntypedImageTexelPointerEXT, pointee(inst.type)
    image = inst.args[0] if is_untyped else pointee(inst.args[0].type)
    if image is None:
        raise CannotRunError("a texel pointer is untyped")
    request, (handle, coordinate, sample) = _request(translation, image), inst.args[-3:]
    request.operands["image"] = [translation.pointer(handle).base]
    request.operands["coordinate"] = _words(translation, coordinate)
    request.operands["sample"] = _words(translation, sample)
    shape = translation.shapes.of[content or sampled_type(image)]
    translation.pointers[inst] = Pointer(StorageClass.Image, shape, request.texel_address(False))
