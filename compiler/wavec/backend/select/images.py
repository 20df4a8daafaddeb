"""Selects image instructions."""

from __future__ import annotations

from typing import Final

from wavec.backend import layout as kinds
from wavec.backend import program as wave
from wavec.backend.program import ImageAccess, ImageType, Reg
from wavec.backend.select.builder import ZERO, Num, join_words, split_words, word
from wavec.backend.select.context import Selection
from wavec.backend.select.opaque import select_opaque
from wavec.backend.select.variables import image_type
from wavec.ir.core import Inst
from wavec.ir.device_operands import SPARSE_FORMS as SPARSE_FORMS
from wavec.ir.operands import image_mask, image_of, sampled_type, underlying_image
from wavec.ir.types import bit_width, lane_count
from wavec.spirv import op
from wavec.spirv.enums import Dim, ImageOperands

# The names of the fixed operands that follow the image.
OPERANDS: Final[dict[int, tuple[str, ...]]] = {
    op.ImageSampleImplicitLod: ("coordinate",),
    op.ImageSampleExplicitLod: ("coordinate",),
    op.ImageSampleDrefImplicitLod: ("coordinate", "dref"),
    op.ImageSampleDrefExplicitLod: ("coordinate", "dref"),
    op.ImageSampleProjImplicitLod: ("coordinate",),
    op.ImageSampleProjExplicitLod: ("coordinate",),
    op.ImageSampleProjDrefImplicitLod: ("coordinate", "dref"),
    op.ImageSampleProjDrefExplicitLod: ("coordinate", "dref"),
    op.ImageFetch: ("coordinate",),
    op.ImageGather: ("coordinate", "component"),
    op.ImageDrefGather: ("coordinate", "dref"),
    op.ImageRead: ("coordinate",),
    op.ImageWrite: ("coordinate", "texel"),
    op.ImageQuerySizeLod: ("lod",),
    op.ImageQuerySize: (),
    op.ImageQueryLod: ("coordinate",),
    op.ImageQueryLevels: (),
    op.ImageQuerySamples: (),
}
# In the order of their bits. An operand without a name means nothing to the model.
_OPTIONAL: Final[list[tuple[int, tuple[str, ...]]]] = [
    (ImageOperands.Bias, ("bias",)),
    (ImageOperands.Lod, ("lod",)),
    (ImageOperands.Grad, ("grad_x", "grad_y")),
    (ImageOperands.ConstOffset, ("offset",)),
    (ImageOperands.Offset, ("offset",)),
    (ImageOperands.ConstOffsets, ("offsets",)),
    (ImageOperands.Sample, ("sample",)),
    (ImageOperands.MinLod, ("min_lod",)),
    (ImageOperands.MakeTexelAvailable, ("",)),
    (ImageOperands.MakeTexelVisible, ("",)),
    (ImageOperands.Offsets, ("offsets",)),
]
_AXES: Final = {Dim._1D: 1, Dim.Buffer: 1, Dim._3D: 3, Dim.Cube: 3}
_PROJECTION: Final = op.ImageSampleProjImplicitLod - op.ImageSampleImplicitLod
_TEXEL_ADDRESSED: Final = (op.ImageRead, op.ImageWrite)


def select_sampled_image(selection: Selection, inst: Inst) -> None:
    words = selection.words(image_of(inst))[:1]
    selection.define(inst, words + selection.words(inst.args[1]) if inst.op == op.SampledImage else words)


def select_sparse(selection: Selection, inst: Inst) -> None:
    """Whether texels are resident is up to the device, so their code says nothing."""
    if selection.shared.is_measured:
        select_opaque(selection, inst)
        return
    plain = Inst(SPARSE_FORMS[inst.op], inst.index)
    plain.type, plain.args, plain.literals = inst.result_type().args[1], inst.args, inst.literals
    select_image(selection, plain)
    selection.define(inst, [ZERO, *selection.values.pop(plain)])


def select_image(selection: Selection, inst: Inst) -> None:
    builder, declaration = selection.builder, image_of(inst).result_type()
    declaration = underlying_image(declaration) if declaration.op == op.TypeSampledImage else declaration
    if bit_width(sampled_type(declaration)) == 64:
        select_opaque(selection, inst)
        return
    access = ImageAccess(image_type(declaration))
    access.is_plain = selection.shared.memory.is_plain_texel(inst)
    operands = _operands(selection, inst)
    opcode = inst.op
    if "coordinate" in operands:
        coordinate = operands["coordinate"]
        count = _coordinate_count(opcode, access.image_type)
        operands["coordinate"] = coordinate[:count]
        if op.ImageSampleProjImplicitLod <= opcode <= op.ImageSampleProjDrefExplicitLod:
            opcode -= _PROJECTION
            for name in ("coordinate", "dref"):
                if name in operands:
                    operands[name] = [builder.alu(op.FDiv, [number, coordinate[count]]) for number in operands[name]]
    sources: list[Reg] = []
    for name, numbers in operands.items():
        access.operands[name] = (len(sources), len(numbers))
        sources += join_words(numbers)
    is_query = op.ImageQuerySizeLod <= opcode <= op.ImageQuerySamples and opcode != op.ImageQueryLod
    dests = (
        []
        if inst.type is None
        else builder.result_regs(32 * lane_count(inst.type), is_query and selection.is_uniform(inst))
    )
    builder.emit(wave.IMAGE, wave.VMEM, dests, sources, opcode).image = access
    if dests:
        conversion = _conversion(selection, inst)
        selection.define_numbers(inst, [builder.resize(word(reg), selection.width(inst), conversion) for reg in dests])


def _operands(selection: Selection, inst: Inst) -> dict[str, list[Num]]:
    handles = split_words(selection.words(image_of(inst)), 32)
    operands = {"image": handles[:1]}
    if len(handles) > 1:
        operands["sampler"] = handles[1:]
    names = list(OPERANDS[inst.op])
    for bit, added in _OPTIONAL:
        if image_mask(inst) & bit:
            names += added
    for name, value in zip(names, inst.args[1:], strict=True):
        if name:
            conversion = _conversion(selection, value)
            operands[name] = [selection.builder.resize(number, 32, conversion) for number in selection.numbers(value)]
    return operands


def _conversion(selection: Selection, value: Inst) -> int:
    kind = selection.layouts.leaves(selection.layout(value))[0][1].kind
    return op.FConvert if kind == kinds.FLOAT else op.SConvert if kind == kinds.SINT else op.UConvert


def _coordinate_count(opcode: int, image: ImageType) -> int:
    # The third coordinate of a storage cube counts faces through all layers.
    has_layer = (
        image.arrayed and opcode != op.ImageQueryLod and not (image.dim == Dim.Cube and opcode in _TEXEL_ADDRESSED)
    )
    return _AXES.get(image.dim, 2) + (1 if has_layer else 0)
