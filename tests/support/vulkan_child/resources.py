"""Buffers, images and samplers. `bytes` of a buffer or an image are its contents, once read back."""

import math

import vulkan as vk

from support.vulkan_child.device import constant, wait_for_all

_BUFFER_USES = (
    *("STORAGE_BUFFER_BIT", "UNIFORM_BUFFER_BIT", "STORAGE_TEXEL_BUFFER_BIT", "UNIFORM_TEXEL_BUFFER_BIT"),
    *("VERTEX_BUFFER_BIT", "TRANSFER_SRC_BIT", "TRANSFER_DST_BIT", "SHADER_DEVICE_ADDRESS_BIT"),
    "TRANSFORM_FEEDBACK_BUFFER_BIT_EXT",
)
LAYOUT = vk.VK_IMAGE_LAYOUT_GENERAL


class Buffer:
    def __init__(self, scope, data):
        device = scope.device.handle
        usage = sum(constant(f"BUFFER_USAGE_{use}") for use in _BUFFER_USES)
        self.handle = scope.create("Buffer", size=len(data), usage=usage)
        memory = scope.allocate(vk.vkGetBufferMemoryRequirements(device, self.handle).size)
        vk.vkBindBufferMemory(device, self.handle, memory, 0)
        self._mapped = vk.vkMapMemory(device, memory, 0, len(data), 0)
        self._mapped[:] = data
        info = vk.VkBufferDeviceAddressInfo(buffer=self.handle)
        self.address = vk.lib.vkGetBufferDeviceAddress(device, vk.ffi.addressof(info))

    def read_back(self, commands):
        """Its memory is the host's."""

    def __bytes__(self):
        return bytes(self._mapped)


class Image:
    def __init__(self, scope, commands, element, use):
        device, (*size, layers) = scope.device.handle, element.extent
        is_cube, texel_format = element.view.startswith("CUBE"), constant(f"FORMAT_{element.format}")
        self.handle = scope.create(
            "Image",
            flags=vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT if is_cube else 0,
            imageType=constant(f"IMAGE_TYPE_{'2D' if is_cube else element.view[:2]}"),
            format=texel_format,
            extent=vk.VkExtent3D(*size),
            mipLevels=element.levels,
            arrayLayers=layers,
            samples=vk.VK_SAMPLE_COUNT_1_BIT,
            usage=sum(constant(f"IMAGE_USAGE_{each}_BIT") for each in (use, "TRANSFER_SRC", "TRANSFER_DST")),
        )
        memory = scope.allocate(vk.vkGetImageMemoryRequirements(device, self.handle).size)
        vk.vkBindImageMemory(device, self.handle, memory, 0)
        aspect = vk.VK_IMAGE_ASPECT_DEPTH_BIT if element.format.startswith("D") else vk.VK_IMAGE_ASPECT_COLOR_BIT
        whole = vk.VkImageSubresourceRange(aspect, 0, element.levels, 0, layers)
        view_type = constant(f"IMAGE_VIEW_TYPE_{element.view}")
        self.view = scope.create(
            "ImageView", image=self.handle, viewType=view_type, format=texel_format, subresourceRange=whole
        )
        self._staging, self._levels = Buffer(scope, element.data), _level_copies(element, aspect)
        wait_for_all(commands, [vk.VkImageMemoryBarrier(newLayout=LAYOUT, image=self.handle, subresourceRange=whole)])
        vk.vkCmdCopyBufferToImage(commands, self._staging.handle, self.handle, LAYOUT, element.levels, self._levels)
        wait_for_all(commands)

    def read_back(self, commands):
        wait_for_all(commands)
        vk.vkCmdCopyImageToBuffer(commands, self.handle, LAYOUT, self._staging.handle, len(self._levels), self._levels)

    def __bytes__(self):
        return bytes(self._staging)


def _level_copies(element, aspect):
    *size, layers = element.extent
    copies, offset = [], 0
    for level in range(element.levels):
        extent = [max(each >> level, 1) for each in size]
        part = vk.VkImageSubresourceLayers(aspect, level, 0, layers)
        copies.append(vk.VkBufferImageCopy(offset, imageSubresource=part, imageExtent=vk.VkExtent3D(*extent)))
        offset += math.prod(extent) * layers * 4 * element.format.count("32")
    return copies


def make_sampler(scope, sampling):
    return scope.create(
        "Sampler",
        **dict.fromkeys(("magFilter", "minFilter"), constant(f"FILTER_{sampling.filter}")),
        mipmapMode=constant(f"SAMPLER_MIPMAP_MODE_{sampling.filter}"),
        **{f"addressMode{axis}": constant(f"SAMPLER_ADDRESS_MODE_{sampling.address_mode}") for axis in "UVW"},
        compareEnable=sampling.compare_op is not None,
        compareOp=constant(f"COMPARE_OP_{sampling.compare_op or 'NEVER'}"),
        maxLod=1000,
    )
