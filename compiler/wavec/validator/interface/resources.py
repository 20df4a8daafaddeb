"""Vulkan's rules for descriptors and push constants."""

from __future__ import annotations

from wavec.ir.core import Inst
from wavec.ir.operands import image_dimension, storage_of
from wavec.ir.pointers import data_type, without_array
from wavec.ir.types import UNKNOWN, decorated_number
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, Dim, StorageClass
from wavec.validator.interface.survey import InterfaceSurvey, class_name


def check_resources(survey: InterfaceSurvey) -> None:
    with_push_constants = 0
    tile_images: dict[int, int] = {}  # The entry points that use each location.
    for variable in survey.variables:
        storage = storage_of(variable)
        if storage == StorageClass.PushConstant:
            entries = survey.entries_using(variable)
            if entries & with_push_constants and not survey.context.has(Capability.PushConstantBanksNV):
                message = (
                    f"{survey.first_of(entries & with_push_constants).describe()} uses a second push constant block"
                )
                survey.error(variable, "resource.push-constants", message, "OpEntryPoint-06674")
            with_push_constants |= entries
            _check_block(survey, variable, storage)
        elif storage == StorageClass.Uniform or storage == StorageClass.StorageBuffer:
            _check_binding(survey, variable, storage)
            _check_block(survey, variable, storage)
        elif storage == StorageClass.UniformConstant:
            _check_binding(survey, variable, storage)
        elif storage == StorageClass.TileImageEXT:
            _check_tile_image(survey, variable, tile_images)


def _check_tile_image(survey: InterfaceSurvey, variable: Inst, taken: dict[int, int]) -> None:
    data, location = data_type(variable), decorated_number(variable, Decoration.Location)
    image = None if data is None else survey.layouts.leaf(data)
    entries = sum([1 << index for index, entry in enumerate(survey.entries) if variable in entry.listed])
    if image is None or image.op != op.TypeImage or image_dimension(image) != Dim.TileImageDataEXT:
        survey.error(variable, "variable.type", "TileImageEXT storage holds only TileImageDataEXT images", "None-08724")
    elif location == UNKNOWN:
        survey.error(variable, "location.missing", "a tile image needs a Location", "TileImageEXT-08723")
    elif entries & taken.get(location, 0):
        message = f"location {location} already belongs to another tile image"
        survey.error(variable, "location.overlap", message, "TileImageEXT-08723")
    taken[location] = taken.get(location, 0) | entries


def _check_binding(survey: InterfaceSurvey, variable: Inst, storage: int) -> None:
    has_set = variable.has_decoration(Decoration.DescriptorSet)
    has_binding = variable.has_decoration(Decoration.Binding)
    if has_set and has_binding:
        return
    if not (survey.context.has(Capability.DescriptorHeapEXT) and variable.has_decoration(Decoration.BuiltIn)):
        missing = "a Binding" if has_set else "a DescriptorSet" if has_binding else "a DescriptorSet and a Binding"
        message = f"a {class_name(storage)} variable needs {missing}"
        survey.error(variable, "resource.binding", message, "UniformConstant-06677")


def _check_block(survey: InterfaceSurvey, variable: Inst, storage: int) -> None:
    data = data_type(variable)
    struct = None if data is None else survey.struct_of(without_array(data))
    if struct is None:
        return
    if storage == StorageClass.Uniform:
        if not struct.block and not struct.buffer_block:
            message = "the struct of a Uniform variable needs a Block or BufferBlock decoration"
            survey.error(variable, "resource.block", message, "Uniform-06676")
    elif not struct.block:
        message = f"the struct of a {class_name(storage)} variable needs a Block decoration"
        survey.error(variable, "resource.block", message, "PushConstant-06675")
