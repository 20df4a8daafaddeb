"""Answers each job with one Vulkan submission. The arguments are the loader's path and a connection's descriptor."""

import ctypes
import struct
import sys
from multiprocessing.connection import Connection

# The binding opens the loader by its bare name, which finds a copy that is already loaded.
ctypes.CDLL(sys.argv[1])

import vulkan as vk  # noqa: E402

from support.vulkan_child.descriptors import bind_descriptors  # noqa: E402
from support.vulkan_child.device import Device, Scope  # noqa: E402
from support.vulkan_child.draws import record_draw  # noqa: E402
from support.vulkan_child.pipelines import Pipelines  # noqa: E402
from support.vulkan_jobs import Results  # noqa: E402


def answer(device, pipelines, job):
    scope, pipeline = Scope(device), pipelines.pipeline_for(job)
    commands = scope.begin_commands()
    resources = bind_descriptors(scope, commands, pipeline, job.descriptors)
    if push := job.push_constants + b"".join(struct.pack("<Q", resources[each][0].address) for each in job.addresses):
        vk.vkCmdPushConstants(commands, pipeline.layout, vk.VK_SHADER_STAGE_ALL, 0, len(push), vk.ffi.from_buffer(push))
    vk.vkCmdBindPipeline(commands, pipeline.bind_point, pipeline.handle)
    if job.draw is None:
        vk.vkCmdDispatch(commands, *job.groups)
    collect = job.draw and record_draw(scope, commands, job.draw)
    for elements in resources.values():
        for resource in elements:
            resource.read_back(commands)
    device.submit(commands)
    results = collect() if collect else Results()
    results.stored = {binding: [bytes(each) for each in elements] for binding, elements in resources.items()}
    scope.destroy()
    return results


def serve(connection):
    device = Device()
    pipelines = Pipelines(device)
    connection.send(device.mesa_version)
    while True:
        connection.send(answer(device, pipelines, connection.recv()))


serve(Connection(int(sys.argv[2])))
