"""The device, and the objects that are made on it."""

import vulkan as vk

_HOST_MEMORY = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
_EXTENSIONS = ("VK_EXT_transform_feedback",)


def constant(name):
    return getattr(vk.lib, f"VK_{name}")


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
        feedback = vk.VkPhysicalDeviceTransformFeedbackFeaturesEXT()
        features13 = vk.VkPhysicalDeviceVulkan13Features(pNext=feedback)
        features12 = vk.VkPhysicalDeviceVulkan12Features(pNext=features13)
        features11 = vk.VkPhysicalDeviceVulkan11Features(pNext=features12)
        features = vk.VkPhysicalDeviceFeatures2(pNext=features11)
        vk.lib.vkGetPhysicalDeviceFeatures2(physical, vk.ffi.addressof(features))
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, pQueuePriorities=[1.0])
        extensions = [each.extensionName for each in vk.vkEnumerateDeviceExtensionProperties(physical, None)]
        wanted = [name for name in extensions if name in _EXTENSIONS]
        info = vk.VkDeviceCreateInfo(pNext=features, pQueueCreateInfos=[queue], ppEnabledExtensionNames=wanted)
        self.handle = vk.vkCreateDevice(physical, info, None)
        self.queue = vk.vkGetDeviceQueue(self.handle, 0, 0)

    def function(self, name):
        """One of an extension."""
        return vk.vkGetDeviceProcAddr(self.handle, name)

    def submit(self, commands):
        vk.vkEndCommandBuffer(commands)
        vk.vkQueueSubmit(self.queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], vk.VK_NULL_HANDLE)
        vk.vkQueueWaitIdle(self.queue)


class Scope:
    """Objects that are destroyed together."""

    def __init__(self, device):
        self.device = device
        self._garbage = []

    def create(self, kind, **fields):
        info = getattr(vk, f"Vk{kind}CreateInfo")(**fields)
        return self.keep(
            getattr(vk, f"vkCreate{kind}")(self.device.handle, info, None), getattr(vk, f"vkDestroy{kind}")
        )

    def keep(self, handle, destroy):
        self._garbage.append((destroy, handle))
        return handle

    def allocate(self, size):
        flags = vk.VkMemoryAllocateFlagsInfo(flags=vk.lib.VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT)
        info = vk.VkMemoryAllocateInfo(pNext=flags, allocationSize=size, memoryTypeIndex=self.device.memory_type)
        return self.keep(vk.vkAllocateMemory(self.device.handle, info, None), vk.vkFreeMemory)

    def begin_commands(self):
        pool = self.create("CommandPool", queueFamilyIndex=0)
        info = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        commands = vk.vkAllocateCommandBuffers(self.device.handle, info)[0]
        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        return commands

    def destroy(self):
        while self._garbage:
            destroy, handle = self._garbage.pop()
            destroy(self.device.handle, handle, None)


def wait_for_all(commands, images=()):
    """`images` are barriers that change layouts."""
    stages, access = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT
    memory = [vk.VkMemoryBarrier(srcAccessMask=access, dstAccessMask=access)]
    vk.vkCmdPipelineBarrier(commands, stages, stages, 0, 1, memory, 0, None, len(images), images or None)
