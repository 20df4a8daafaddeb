"""Have a device create a pipeline from its description, and read what it made.

A description has a `kind`, the `pipeline` as structs.py takes it, and perhaps the `features` that its game
enabled. A stage's `module` is an index into the modules that come with it.
"""

import struct
import time
from array import array
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from wavemill_workers.child.drivers.device import Device, DriverError
from wavemill_workers.child.drivers.registry import vk
from wavemill_workers.child.drivers.structs import Fields, Packer, address, layout, link, text

_KINDS = {
    "compute": ("VkComputePipelineCreateInfo", "vkCreateComputePipelines", (0, 1)),
    "graphics": ("VkGraphicsPipelineCreateInfo", "vkCreateGraphicsPipelines", (0, 1)),
    "ray": ("VkRayTracingPipelineCreateInfoKHR", "vkCreateRayTracingPipelinesKHR", (0, 0, 1)),
}
_OBJECTS = ("PipelineLayout", "DescriptorSetLayout", "RenderPass", "Sampler", "SamplerYcbcrConversion", "ShaderModule")
_STATISTIC = struct.Struct("16x256s256xI4x8s")
_STATISTIC_FORMATS = ("I", "q", "Q", "d")


class Executable(NamedTuple):
    stages: int
    name: str
    wave_size: int
    statistics: list[tuple[bytes, int | float]]
    listing: str


def stages_of(pipeline: Fields) -> Iterator[Fields]:
    """Its own, and then those of its libraries."""
    yield from [pipeline["stage"]] if "stage" in pipeline else pipeline.get("stages", ())
    for holder in (*pipeline.get("next", ()), pipeline.get("libraryInfo", {})):
        for library in holder.get("libraries", ()):
            yield from stages_of(library)


def _check_constants(constants: Fields) -> None:
    """A driver would take whatever lies in memory beyond them."""
    data = constants.get("data", b"")
    size = len(b64decode(data) if isinstance(data, str) else data)
    if any(entry.get("offset", 0) + entry.get("size", 0) > size for entry in constants.get("mapEntries", ())):
        raise DriverError("a specialization constant of the pipeline lies outside its data")


class Compilation:
    def __init__(self, device: Device, description: Fields, modules: Sequence[bytes], listings: bool) -> None:
        self.seconds = 0.0
        self._functions = device.open(frozenset(description.get("features", ())))
        self._kind = _KINDS[description["kind"]]
        self._modules, self._listings = modules, listings
        for stage in stages_of(description["pipeline"]):
            _check_constants(stage.get("specializationInfo", {}))
        with ExitStack() as self._objects:
            self.executables = self._executables(self._create("VkPipeline", description["pipeline"]))

    def _create(self, kind: str, fields: Any) -> int:
        functions, name, packer = self._functions, kind[2:], Packer(self._create)
        if fields is None:
            return 0
        if name == "Pipeline":
            request, function, arguments = self._kind
            pointer = packer.pointer(request, self._capturing(fields))
            started = time.process_time()
            handle = functions.create(function, functions.owner, *arguments, pointer)
            self.seconds += time.process_time() - started
        elif name in _OBJECTS:
            if name == "ShaderModule":
                fields = {"codeSize": len(self._modules[fields]), "code": self._modules[fields]}
            is_second = name == "RenderPass" and fields.get("sType") == vk("STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2")
            version = "2" if is_second else ""
            pointer = packer.pointer(f"{kind}CreateInfo{version}", fields)
            handle = functions.create(f"vkCreate{name}{version}", functions.owner, pointer)
        else:
            raise DriverError(f"a pipeline cannot hold a {kind}")
        self._objects.callback(functions.call, f"vkDestroy{name}", functions.owner, handle, 0)
        return handle

    def _capturing(self, pipeline: Fields) -> Fields:
        wanted = vk("PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR")
        if self._listings:
            wanted |= vk("PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR")
        unwanted = vk("PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT") | vk("PIPELINE_CREATE_DERIVATIVE_BIT")
        wide_flags = link("VkPipelineCreateFlags2CreateInfo")["sType"]
        for holder in (pipeline, *(item for item in pipeline.get("next", ()) if item["sType"] == wide_flags)):
            holder["flags"] = holder.get("flags", 0) & ~unwanted | wanted
        return pipeline

    def _executables(self, pipeline: int) -> list[Executable]:
        functions, packer = self._functions, Packer()
        found = functions.structs(
            "vkGetPipelineExecutablePropertiesKHR",
            "VkPipelineExecutablePropertiesKHR",
            functions.owner,
            packer.pointer("VkPipelineInfoKHR", {"pipeline": pipeline}),
        )
        executables = []
        for index, (_, _, stages, name, _, wave_size) in enumerate(found):
            subject = packer.pointer("VkPipelineExecutableInfoKHR", {"pipeline": pipeline, "executableIndex": index})
            listing = self._listing(subject) if self._listings else ""
            executables.append(Executable(stages, text(name), wave_size, self._statistics(subject), listing))
        return executables

    def _statistics(self, subject: int) -> list[tuple[bytes, int | float]]:
        empty = layout("VkPipelineExecutableStatisticKHR").empty
        found = self._functions.items("vkGetPipelineExecutableStatisticsKHR", empty, self._functions.owner, subject)
        return [
            (name, struct.unpack_from(_STATISTIC_FORMATS[form], value)[0])
            for name, form, value in _STATISTIC.iter_unpack(found)
        ]

    def _listing(self, subject: int) -> str:
        """The driver first gives the size of each form, and then fills the room that it is given."""
        functions, function = self._functions, "vkGetPipelineExecutableInternalRepresentationsKHR"
        shape = layout("VkPipelineExecutableInternalRepresentationKHR")
        forms = list(shape.format.iter_unpack(functions.items(function, shape.empty, functions.owner, subject)))
        rooms = [array("B", bytes(size)) for *_, size, _ in forms]
        request = array("B")
        for form, room in zip(forms, rooms, strict=True):
            request.frombytes(shape.format.pack(*form[:-1], address(room)))
        count = array("I", [len(forms)])
        functions.call(function, functions.owner, subject, address(count), address(request))
        return "".join(
            f"--- {text(name)} ---\n{text(room.tobytes()).rstrip()}\n\n"
            for (_, _, name, _, is_text, *_), room in zip(forms, rooms, strict=True)
            if is_text
        )
