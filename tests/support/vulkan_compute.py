"""The child process of `support.lavapipe`: it answers each request with one Vulkan dispatch.

Any error ends the process, so nothing is cleaned up on that path.
"""

import ctypes
import struct
import sys
from multiprocessing.connection import Connection

# The binding opens the loader by its bare name, which finds a copy that is already loaded.
ctypes.CDLL(sys.argv[1])

import vulkan as vk  # noqa: E402

_HOST_MEMORY = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
_COMPUTE = vk.VK_SHADER_STAGE_COMPUTE_BIT


class Device:
    def __init__(self):
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        physical = vk.vkEnumeratePhysicalDevices(instance)[0]
        self.mesa_version = vk.VK_VERSION_MAJOR(vk.vkGetPhysicalDeviceProperties(physical).driverVersion)
        memory = vk.vkGetPhysicalDeviceMemoryProperties(physical)
        self.memory_type = next(
            index
            for index in range(memory.memoryTypeCount)
            if memory.memoryTypes[index].propertyFlags & _HOST_MEMORY == _HOST_MEMORY
        )

        # Enable every core feature that the driver has.
        features13 = vk.VkPhysicalDeviceVulkan13Features()
        features12 = vk.VkPhysicalDeviceVulkan12Features(pNext=features13)
        features11 = vk.VkPhysicalDeviceVulkan11Features(pNext=features12)
        features = vk.VkPhysicalDeviceFeatures2(pNext=features11)
        vk.lib.vkGetPhysicalDeviceFeatures2(physical, vk.ffi.addressof(features))
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, pQueuePriorities=[1.0])
        self.handle = vk.vkCreateDevice(
            physical, vk.VkDeviceCreateInfo(pNext=features, pQueueCreateInfos=[queue]), None
        )
        self.queue = vk.vkGetDeviceQueue(self.handle, 0, 0)
        self.garbage = []

    def dispatch(self, spirv, contents, groups, push_constants, spec_constants, uniform, addresses, entry_point):
        buffers = {binding: self.make_buffer(data) for binding, data in contents.items()}
        for binding in addresses:
            info = vk.VkBufferDeviceAddressInfo(buffer=buffers[binding][0])
            push_constants += struct.pack("<Q", vk.lib.vkGetBufferDeviceAddress(self.handle, vk.ffi.addressof(info)))
        set_layouts, sets = self.make_descriptor_sets(buffers, uniform)
        layout = self.create(
            "PipelineLayout",
            pSetLayouts=set_layouts,
            pPushConstantRanges=[vk.VkPushConstantRange(stageFlags=_COMPUTE, offset=0, size=128)],
        )
        pipeline = self.make_pipeline(spirv, entry_point, spec_constants, layout)
        self.submit(pipeline, layout, sets, push_constants, groups)
        result = {binding: bytes(mapped) for binding, (_, mapped) in buffers.items()}
        while self.garbage:
            destroy, handle = self.garbage.pop()
            destroy(self.handle, handle, None)
        return result

    def create(self, kind, **fields):
        """Make a Vulkan object that lasts until the end of the dispatch."""
        handle = getattr(vk, f"vkCreate{kind}")(self.handle, getattr(vk, f"Vk{kind}CreateInfo")(**fields), None)
        self.garbage.append((getattr(vk, f"vkDestroy{kind}"), handle))
        return handle

    def make_buffer(self, data):
        usage = (
            vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
            | vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
            | vk.lib.VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
        )
        buffer = self.create("Buffer", size=len(data), usage=usage)
        flags = vk.VkMemoryAllocateFlagsInfo(flags=vk.lib.VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT)
        size = vk.vkGetBufferMemoryRequirements(self.handle, buffer).size
        allocation = vk.VkMemoryAllocateInfo(pNext=flags, allocationSize=size, memoryTypeIndex=self.memory_type)
        memory = vk.vkAllocateMemory(self.handle, allocation, None)
        self.garbage.append((vk.vkFreeMemory, memory))
        vk.vkBindBufferMemory(self.handle, buffer, memory, 0)
        mapped = vk.vkMapMemory(self.handle, memory, 0, len(data), 0)
        mapped[:] = data
        return buffer, mapped

    def make_descriptor_sets(self, buffers, uniform):
        storage_type, uniform_type = vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
        types = {binding: uniform_type if binding in uniform else storage_type for binding in buffers}
        layouts = []
        for set_index in range(max(buffers)[0] + 1):
            bindings = [
                vk.VkDescriptorSetLayoutBinding(
                    binding=number, descriptorType=kind, descriptorCount=1, stageFlags=_COMPUTE
                )
                for (owner, number), kind in types.items()
                if owner == set_index
            ]
            layouts.append(self.create("DescriptorSetLayout", pBindings=bindings or None))
        sizes = [vk.VkDescriptorPoolSize(type=kind, descriptorCount=len(buffers)) for kind in set(types.values())]
        pool = self.create("DescriptorPool", maxSets=len(layouts), pPoolSizes=sizes)
        sets = vk.vkAllocateDescriptorSets(
            self.handle, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts)
        )
        for (set_index, number), (buffer, mapped) in buffers.items():
            write = vk.VkWriteDescriptorSet(
                dstSet=sets[set_index],
                dstBinding=number,
                descriptorCount=1,
                descriptorType=types[set_index, number],
                pBufferInfo=[vk.VkDescriptorBufferInfo(buffer=buffer, offset=0, range=len(mapped))],
            )
            vk.vkUpdateDescriptorSets(self.handle, 1, [write], 0, None)
        return layouts, sets

    def make_pipeline(self, spirv, entry_point, spec_constants, layout):
        entries, data = [], b""
        for spec_id, value in spec_constants.items():
            entries.append(vk.VkSpecializationMapEntry(constantID=spec_id, offset=len(data), size=len(value)))
            data += value
        specialization = vk.VkSpecializationInfo(
            pMapEntries=entries or None, dataSize=len(data), pData=vk.ffi.from_buffer(data)
        )
        module = self.create("ShaderModule", codeSize=len(spirv), pCode=spirv)
        stage = vk.VkPipelineShaderStageCreateInfo(
            stage=_COMPUTE, module=module, pName=entry_point, pSpecializationInfo=specialization
        )
        info = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
        pipeline = vk.vkCreateComputePipelines(self.handle, vk.VK_NULL_HANDLE, 1, [info], None)[0]
        self.garbage.append((vk.vkDestroyPipeline, pipeline))
        return pipeline

    def submit(self, pipeline, layout, sets, push_constants, groups):
        pool = self.create("CommandPool", queueFamilyIndex=0)
        allocation = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        commands = vk.vkAllocateCommandBuffers(self.handle, allocation)[0]
        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        vk.vkCmdBindPipeline(commands, vk.VK_PIPELINE_BIND_POINT_COMPUTE, pipeline)
        vk.vkCmdBindDescriptorSets(commands, vk.VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, len(sets), sets, 0, None)
        if push_constants:
            vk.vkCmdPushConstants(
                commands, layout, _COMPUTE, 0, len(push_constants), vk.ffi.from_buffer(push_constants)
            )
        vk.vkCmdDispatch(commands, *groups)
        vk.vkEndCommandBuffer(commands)
        vk.vkQueueSubmit(self.queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], vk.VK_NULL_HANDLE)
        vk.vkQueueWaitIdle(self.queue)


def serve(connection):
    device = Device()
    connection.send(device.mesa_version)
    while True:
        connection.send(device.dispatch(**connection.recv()))


if __name__ == "__main__":
    serve(Connection(int(sys.argv[2])))
