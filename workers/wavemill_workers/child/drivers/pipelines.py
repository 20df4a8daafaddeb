"""Have a device create a pipeline from its description, and read what it made.

A description has a `kind`, the `pipeline` as structs.py takes it, and perhaps the `features` that its game
enabled. A stage's `module` is an index into the modules that come with it.
"""

import marshal
import struct
import time
from array import array
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from wavemill_workers.child.drivers.device import Device, Functions
from wavemill_workers.child.drivers.errors import DriverError
from wavemill_workers.child.drivers.registry import HANDLES, vk
from wavemill_workers.child.drivers.structs import Fields, Packer, Ready, address, layout, text

_KINDS = {
    "compute": ("VkComputePipelineCreateInfo", "vkCreateComputePipelines", (0, 1)),
    "graphics": ("VkGraphicsPipelineCreateInfo", "vkCreateGraphicsPipelines", (0, 1)),
    "ray": ("VkRayTracingPipelineCreateInfoKHR", "vkCreateRayTracingPipelinesKHR", (0, 0, 1)),
}
_OBJECTS = ("PipelineLayout", "DescriptorSetLayout", "RenderPass", "Sampler", "SamplerYcbcrConversion", "ShaderModule")
_SHARED = (
    *("layout", "renderPass", "vertexInputState", "inputAssemblyState", "tessellationState", "viewportState"),
    *("rasterizationState", "multisampleState", "depthStencilState", "colorBlendState", "dynamicState"),
)
_MAX_SHARED = 2000
_STATISTIC = struct.Struct("16x256s256xI4x8s")
_STATISTIC_FORMATS = ("I", "q", "Q", "d")


class Executable(NamedTuple):
    stages: int
    name: str
    wave_size: int
    statistics: list[tuple[bytes, int | float]]
    listing: str


class Compiled(NamedTuple):
    executables: list[Executable]
    seconds: float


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


class Compiler:
    """Layouts and state recur from one pipeline to the next. Making them anew would cost a tenth of a small compile."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._shared: dict[tuple[Functions, str, bytes], Ready] = {}
        self._shared_objects = ExitStack()

    def compile(self, description: Fields, modules: Sequence[bytes], stages: int, listings: bool) -> Compiled:
        """The executables are those with one of `stages`, or all if the driver names none of them."""
        for stage in stages_of(description["pipeline"]):
            if "specializationInfo" in stage:
                _check_constants(stage["specializationInfo"])
        if len(self._shared) > _MAX_SHARED:
            self._shared.clear()
            self._shared_objects.close()
        self._functions = self._device.open(frozenset(description.get("features", ())))
        self._kind = _KINDS[description["kind"]]
        self._modules, self._listings, self._seconds = modules, listings, 0.0
        with ExitStack() as objects:
            pipeline = self._create(objects, "VkPipeline", description["pipeline"])
            return Compiled(self._executables(pipeline, stages), self._seconds)

    def _create(self, owner: ExitStack, kind: str, fields: Any) -> int:
        if fields is None:
            return 0
        functions, name, packer = self._functions, kind[2:], Packer(partial(self._create, owner))
        if name == "Pipeline" and owner is not self._shared_objects:
            request, function, arguments = self._kind
            shared = {key: self._share(key, fields[key]) for key in _SHARED if key in fields}
            pointer = packer.pointer(request, self._capturing(fields) | shared)
            started = time.process_time()
            handle = functions.create(function, functions.owner, *arguments, pointer)
            self._seconds += time.process_time() - started
        elif name in _OBJECTS:
            if name == "ShaderModule":
                fields = {"codeSize": len(self._modules[fields]), "code": self._modules[fields]}
            is_second = name == "RenderPass" and fields.get("sType") == vk("STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2")
            version = "2" if is_second else ""
            pointer = packer.pointer(f"{kind}CreateInfo{version}", fields)
            handle = functions.create(f"vkCreate{name}{version}", functions.owner, pointer)
        else:
            raise DriverError(f"a pipeline cannot hold a {kind}")
        owner.callback(functions.call, f"vkDestroy{name}", functions.owner, handle, 0)
        return handle

    def _share(self, member: str, value: Any) -> Ready:
        key = (self._functions, member, marshal.dumps(value, 2))
        if key not in self._shared:
            kind = layout(_KINDS["graphics"][0]).members[member].type
            if kind in HANDLES:
                self._shared[key] = Ready(self._create(self._shared_objects, kind, value))
            else:
                packer = Packer(partial(self._create, self._shared_objects))
                self._shared[key] = Ready(packer.pointer(kind, value), packer)
        return self._shared[key]

    def _capturing(self, pipeline: Fields) -> Fields:
        wanted = vk("PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR")
        if self._listings:
            wanted |= vk("PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR")
        unwanted = vk("PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT") | vk("PIPELINE_CREATE_DERIVATIVE_BIT")
        wide_flags = vk("STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO")
        for holder in (pipeline, *(item for item in pipeline.get("next", ()) if item["sType"] == wide_flags)):
            holder["flags"] = holder.get("flags", 0) & ~unwanted | wanted
        return pipeline

    def _executables(self, pipeline: int, wanted: int) -> list[Executable]:
        functions, packer = self._functions, Packer()
        subject = packer.pointer("VkPipelineInfoKHR", {"pipeline": Ready(pipeline)})
        kind = "VkPipelineExecutablePropertiesKHR"
        found = list(
            enumerate(functions.structs("vkGetPipelineExecutablePropertiesKHR", kind, functions.owner, subject))
        )
        executables = []
        for index, (_, _, stages, name, _, wave_size) in [item for item in found if item[1][2] & wanted] or found:
            subject = packer.pointer(
                "VkPipelineExecutableInfoKHR", {"pipeline": Ready(pipeline), "executableIndex": index}
            )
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
