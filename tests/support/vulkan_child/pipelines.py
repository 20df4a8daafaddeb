"""Builds pipelines. That takes most of a job's time, so the last few are kept."""

import vulkan as vk

from support.vulkan_child.device import Scope, constant
from support.vulkan_child.draws import graphics_state

_KEPT = 4
_PUSH_BYTES = 256


class Pipelines:
    def __init__(self, device):
        self._device = device
        self._recent = {}

    def pipeline_for(self, job):
        bindings = {binding: (each.type, len(each.elements)) for binding, each in job.descriptors.items()}
        draw = job.draw and (
            job.draw.topology,
            job.draw.attachments,
            [each[0] for each in job.draw.attributes.values()],
        )
        key = (*job.stages, repr((bindings, job.spec_constants, draw)))
        self._recent[key] = self._recent.pop(key, None) or Pipeline(Scope(self._device), job, bindings)
        if len(self._recent) > _KEPT:
            self._recent.pop(next(iter(self._recent))).scope.destroy()
        return self._recent[key]


class Pipeline:
    def __init__(self, scope, job, bindings):
        self.scope = scope
        self.set_layouts = [self._set_layout(bindings, index) for index in range(max(bindings, default=[0])[0] + 1)]
        push_range = vk.VkPushConstantRange(stageFlags=vk.VK_SHADER_STAGE_ALL, offset=0, size=_PUSH_BYTES)
        self.layout = scope.create("PipelineLayout", pSetLayouts=self.set_layouts, pPushConstantRanges=[push_range])
        stages = [self._stage(stage, job.spec_constants) for stage in job.stages]
        if job.draw is None:
            self.bind_point, create = vk.VK_PIPELINE_BIND_POINT_COMPUTE, vk.vkCreateComputePipelines
            info = vk.VkComputePipelineCreateInfo(stage=stages[0], layout=self.layout)
        else:
            self.bind_point, create = vk.VK_PIPELINE_BIND_POINT_GRAPHICS, vk.vkCreateGraphicsPipelines
            info = vk.VkGraphicsPipelineCreateInfo(pStages=stages, layout=self.layout, **graphics_state(job.draw))
        self.handle = scope.keep(create(scope.device.handle, None, 1, [info], None)[0], vk.vkDestroyPipeline)

    def _set_layout(self, bindings, index):
        members = [
            vk.VkDescriptorSetLayoutBinding(number, constant(f"DESCRIPTOR_TYPE_{kind}"), count, vk.VK_SHADER_STAGE_ALL)
            for (owner, number), (kind, count) in bindings.items()
            if owner == index
        ]
        return self.scope.create("DescriptorSetLayout", pBindings=members or None)

    def _stage(self, stage, spec_constants):
        entries, data = [], b""
        for spec_id, value in spec_constants.items():
            entries.append(vk.VkSpecializationMapEntry(constantID=spec_id, offset=len(data), size=len(value)))
            data += value
        return vk.VkPipelineShaderStageCreateInfo(
            stage=constant(f"SHADER_STAGE_{stage.name}_BIT"),
            module=self.scope.create("ShaderModule", codeSize=len(stage.spirv), pCode=stage.spirv),
            pName=stage.entry_point,
            pSpecializationInfo=vk.VkSpecializationInfo(
                pMapEntries=entries or None, dataSize=len(data), pData=vk.ffi.from_buffer(data)
            ),
        )
