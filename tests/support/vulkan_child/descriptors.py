"""Makes a job's resources and binds them."""

import vulkan as vk

from support.vulkan_child.device import constant
from support.vulkan_child.resources import LAYOUT, Buffer, Image, make_sampler


def bind_descriptors(scope, commands, pipeline, descriptors):
    """Gives the buffers and storage images, by binding."""
    if not descriptors:
        return {}
    device, layouts = scope.device.handle, pipeline.set_layouts
    sizes = [
        vk.VkDescriptorPoolSize(constant(f"DESCRIPTOR_TYPE_{each.type}"), len(each.elements))
        for each in descriptors.values()
    ]
    pool = scope.create("DescriptorPool", maxSets=len(layouts), pPoolSizes=sizes)
    sets = vk.vkAllocateDescriptorSets(device, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts))
    resources = {}
    for binding, descriptor in descriptors.items():
        for index, element in enumerate(descriptor.elements):
            resource, fields = _resource(scope, commands, descriptor.type, element)
            write = vk.VkWriteDescriptorSet(
                dstSet=sets[binding[0]],
                dstBinding=binding[1],
                dstArrayElement=index,
                descriptorCount=1,
                descriptorType=constant(f"DESCRIPTOR_TYPE_{descriptor.type}"),
                **fields,
            )
            vk.vkUpdateDescriptorSets(device, 1, [write], 0, None)
            if "SAMPLE" not in descriptor.type:
                resources.setdefault(binding, []).append(resource)
    vk.vkCmdBindDescriptorSets(commands, pipeline.bind_point, pipeline.layout, 0, len(sets), sets, 0, None)
    return resources


def _resource(scope, commands, kind, element):
    """It, and the fields that describe it in a write."""
    if kind.endswith("BUFFER"):
        buffer, size = Buffer(scope, element.data), len(element.data)
        if not element.format:
            return buffer, {"pBufferInfo": [vk.VkDescriptorBufferInfo(buffer.handle, 0, size)]}
        view = scope.create("BufferView", buffer=buffer.handle, format=constant(f"FORMAT_{element.format}"), range=size)
        return buffer, {"pTexelBufferView": [view]}
    use = "STORAGE" if kind == "STORAGE_IMAGE" else "SAMPLED"
    image = None if kind == "SAMPLER" else Image(scope, commands, element, use)
    sampler = element.sampling and make_sampler(scope, element.sampling)
    return image, {"pImageInfo": [vk.VkDescriptorImageInfo(sampler, image and image.view, LAYOUT)]}
