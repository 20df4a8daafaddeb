"""Vulkan's rules for descriptors and push constants."""

from __future__ import annotations

from wavec.ir.core import Inst
from wavec.ir.operands import storage_of
from wavec.ir.pointers import data_type, without_array
from wavec.spirv.enums import Capability, Decoration, StorageClass
from wavec.validator.interface.survey import InterfaceSurvey, class_name


def check_resources(survey: InterfaceSurvey) -> None:
    with_push_constants = 0
    for variable in survey.variables:
        storage = storage_of(variable)
        if storage == StorageClass.PushConstant:
            entries = survey.entries_using(variable)
            if entries & with_push_constants:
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
