"""Draws that end in transform feedback, or in attachments that keep every bit."""

import vulkan as vk

from support.vulkan_child.device import constant
from support.vulkan_child.resources import LAYOUT, Buffer, Image
from support.vulkan_jobs import UNTOUCHED, Element, Results

_VECTOR_BYTES = 16
_ALL_CHANNELS = 15
_DEPTH_FORMAT = "D32_SFLOAT"


def _formats(draw):
    return [draw.attachments.get(location) for location in range(max(draw.attachments, default=-1) + 1)]


def graphics_state(draw):
    formats = [constant(f"FORMAT_{name or 'UNDEFINED'}") for name in _formats(draw)]
    attributes = [
        vk.VkVertexInputAttributeDescription(location, index, constant(f"FORMAT_{name}"), 0)
        for index, (location, (name, _)) in enumerate(draw.attributes.items())
    ]
    buffers = [vk.VkVertexInputBindingDescription(index, _VECTOR_BYTES) for index in range(len(attributes))]
    blends = [vk.VkPipelineColorBlendAttachmentState(colorWriteMask=_ALL_CHANNELS) for _ in formats]
    return {
        "pNext": vk.VkPipelineRenderingCreateInfo(
            pColorAttachmentFormats=formats or None, depthAttachmentFormat=constant(f"FORMAT_{_DEPTH_FORMAT}")
        ),
        "pVertexInputState": vk.VkPipelineVertexInputStateCreateInfo(
            pVertexBindingDescriptions=buffers or None, pVertexAttributeDescriptions=attributes or None
        ),
        "pInputAssemblyState": vk.VkPipelineInputAssemblyStateCreateInfo(
            topology=constant(f"PRIMITIVE_TOPOLOGY_{draw.topology}")
        ),
        "pTessellationState": vk.VkPipelineTessellationStateCreateInfo(patchControlPoints=min(draw.batch_size, 32)),
        "pViewportState": vk.VkPipelineViewportStateCreateInfo(viewportCount=1, scissorCount=1),
        "pRasterizationState": vk.VkPipelineRasterizationStateCreateInfo(
            rasterizerDiscardEnable=not draw.quads, frontFace=vk.VK_FRONT_FACE_CLOCKWISE, lineWidth=1
        ),
        "pMultisampleState": vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=vk.VK_SAMPLE_COUNT_1_BIT),
        "pDepthStencilState": vk.VkPipelineDepthStencilStateCreateInfo(
            depthTestEnable=True, depthWriteEnable=True, depthCompareOp=vk.VK_COMPARE_OP_ALWAYS
        ),
        "pColorBlendState": vk.VkPipelineColorBlendStateCreateInfo(pAttachments=blends or None),
        "pDynamicState": vk.VkPipelineDynamicStateCreateInfo(
            pDynamicStates=[vk.VK_DYNAMIC_STATE_VIEWPORT, vk.VK_DYNAMIC_STATE_SCISSOR]
        ),
    }


def record_draw(scope, commands, draw):
    """Gives a function that collects the results after the submission."""
    width, height = (max((quad[axis] for quad in draw.quads), default=0) + 2 for axis in range(2))

    def attachment(name, use):
        data = UNTOUCHED * (width * height * name.count("32"))
        return Image(scope, commands, Element(data=data, format=name, view="2D", extent=(width, height, 1, 1)), use)

    colours = {location: attachment(name, "COLOR_ATTACHMENT") for location, name in draw.attachments.items()}
    depth = attachment(_DEPTH_FORMAT, "DEPTH_STENCIL_ATTACHMENT")
    feedback = Buffer(scope, UNTOUCHED * (draw.captured_bytes // 4 or 1))
    for index, (_, data) in enumerate(draw.attributes.values()):
        vk.vkCmdBindVertexBuffers(commands, index, 1, [Buffer(scope, data).handle], [0])
    rendering = vk.VkRenderingInfo(
        renderArea=vk.VkRect2D(extent=vk.VkExtent2D(width, height)),
        layerCount=1,
        pColorAttachments=[_attached(colours.get(location)) for location in range(len(_formats(draw)))] or None,
        pDepthAttachment=_attached(depth),
    )
    vk.lib.vkCmdBeginRendering(commands, vk.ffi.addressof(rendering))
    _record_batches(scope.device, commands, draw, feedback)
    vk.lib.vkCmdEndRendering(commands)
    for image in (*colours.values(), depth):
        image.read_back(commands)
    return lambda: Results(
        captured=bytes(feedback),
        screen=(width, height),
        attachments={location: bytes(image) for location, image in colours.items()},
        depth=bytes(depth),
    )


def _attached(image):
    return vk.VkRenderingAttachmentInfo(imageView=image and image.view, imageLayout=LAYOUT)


def _record_batches(device, commands, draw, feedback):
    if draw.captured_bytes:
        device.function("vkCmdBindTransformFeedbackBuffersEXT")(
            commands, 0, 1, [feedback.handle], [0], [draw.captured_bytes]
        )
        device.function("vkCmdBeginTransformFeedbackEXT")(commands, 0, 0, None, None)
    for batch in range(draw.batch_count):
        x, y = draw.quads[batch] if draw.quads else (0, 0)
        vk.vkCmdSetViewport(commands, 0, 1, [vk.VkViewport(x, y, 2, 2, 0, 1)])
        vk.vkCmdSetScissor(commands, 0, 1, [vk.VkRect2D(vk.VkOffset2D(x, y), vk.VkExtent2D(2, 2))])
        vk.vkCmdDraw(commands, draw.batch_size, 1, batch * draw.batch_size, 0)
    if draw.captured_bytes:
        device.function("vkCmdEndTransformFeedbackEXT")(commands, 0, 0, None, None)
