"""The memory through which an entry point meets the outside. Two versions of it find each part by its name."""

from dataclasses import dataclass, replace
from typing import Final

from wavec.ir.device_operands import HEAP_SET
from wavec.simulator.engine import isa
from wavec.simulator.number_types import CannotRunError
from wavec.spirv.enums import BuiltIn, Dim, ExecutionModel, StorageClass
from wavec.spirv.grammar import enumerant_name

Binding = tuple[int, int]

PUSH_CONSTANTS: Final = (-1, 0)
SHADER_RECORD: Final = (-1, 1)
SPECIALIZATION: Final = "the specialization constants"
SPEC_BYTES: Final = 8
WORKGROUP_STAGES: Final = (
    ExecutionModel.GLCompute,
    ExecutionModel.TaskEXT,
    ExecutionModel.MeshEXT,
    ExecutionModel.TaskNV,
    ExecutionModel.MeshNV,
)

_COMPUTED: Final = frozenset(
    [
        *range(BuiltIn.NumWorkgroups, BuiltIn.LocalInvocationIndex + 1),
        *range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1),
        *(BuiltIn.SubgroupSize, BuiltIn.NumSubgroups, BuiltIn.SubgroupId, BuiltIn.SubgroupLocalInvocationId),
        *(BuiltIn.VertexIndex, BuiltIn.VertexId, BuiltIn.InvocationId, BuiltIn.LaunchIdKHR, BuiltIn.LaunchSizeKHR),
        *(BuiltIn.FragCoord, BuiltIn.HelperInvocation, BuiltIn.SampleMask),
    ]
)
_SAME_IN_A_DRAW: Final = frozenset(
    [
        *(BuiltIn.BaseVertex, BuiltIn.BaseInstance, BuiltIn.DrawIndex, BuiltIn.DeviceIndex, BuiltIn.ViewIndex),
        *(BuiltIn.PatchVertices, BuiltIn.WarpsPerSMNV, BuiltIn.SMCountNV, BuiltIn.WarpIDNV, BuiltIn.SMIDNV),
        *range(BuiltIn.CoreIDARM, BuiltIn.WarpMaxIDARM + 1),
    ]
)
_SAME_IN_A_PRIMITIVE: Final = frozenset(
    [
        *(BuiltIn.PrimitiveId, BuiltIn.FrontFacing, BuiltIn.Layer, BuiltIn.ViewportIndex),
        *(BuiltIn.ShadingRateKHR, BuiltIn.FragSizeEXT),
    ]
)
_OTHER_NAMES: Final = {
    StorageClass.IncomingRayPayloadKHR: "the ray's payload",
    StorageClass.IncomingCallableDataKHR: "the callable's data",
    StorageClass.HitAttributeKHR: "the hit's attributes",
    StorageClass.TaskPayloadWorkgroupEXT: "the task's payload",
}
VARYING_CLASSES: Final = frozenset([StorageClass.Input, StorageClass.Output, *_OTHER_NAMES])


@dataclass(kw_only=True)
class Region:
    name: str
    number: int = 0
    sharing: int = isa.EVERYONE
    content: int = isa.INVENTED
    traits: int = 0
    size: int = 0
    """In bytes, or 0 if the inputs decide."""
    built_in: int = -1
    binding: Binding | None = None
    descriptors: int = 0
    """The length of its array; 0 for no limit."""
    dim: int = -1
    """An image's. A sampler has -1."""
    is_handle: bool = False
    is_uniform: bool = False
    """Whether it is declared as a uniform buffer, whatever else it is."""
    is_arrayed: bool = False
    is_multisampled: bool = False
    is_storage: bool = False
    tail: tuple[int, int] | None = None
    """The offset and the stride of an array whose length the code asks for."""

    @property
    def address(self) -> int:
        return isa.BOUND | self.number << isa.REGION_SHIFT


@dataclass(frozen=True, kw_only=True)
class Slot:
    """Where a variable stands between two stages."""

    storage: int
    built_in: int
    """Of the variable, or of the first member of its block."""
    is_block: bool
    location: int
    component: int
    index: int
    is_flat: bool


class Interface:
    def __init__(self, regions: list[Region] | None = None) -> None:
        self.regions = regions or [
            Region(name="memory at a device address", traits=isa.IS_RESULT | isa.CAN_RACE),
            Region(name="shared memory", number=isa.SHARED_REGION, content=isa.UNDEFINED, traits=isa.CAN_RACE),
            Region(name="a local variable", number=isa.SCRATCH_REGION, sharing=isa.INVOCATION, content=isa.UNDEFINED),
            Region(name="nothing", number=isa.NO_REGION, content=isa.UNDEFINED),
        ]
        self.by_name = {region.name: region for region in self.regions}

    def copy(self) -> "Interface":
        return Interface([replace(region) for region in self.regions])

    def region_at(self, address: int) -> Region:
        return self.regions[address >> isa.REGION_SHIFT & isa.REGIONS - 1 if address & isa.BOUND else isa.DEVICE_REGION]

    def declare(self, region: Region) -> Region:
        """The first of that name stands."""
        if region.name not in self.by_name:
            if len(self.regions) == isa.REGIONS:
                raise CannotRunError(f"it has over {isa.REGIONS} bindings, inputs and outputs")
            region.number = len(self.regions)
            self.regions.append(region)
        return self.by_name.setdefault(region.name, region)

    def buffer(self, binding: Binding, descriptors: int, is_writable: bool) -> Region:
        traits = isa.IS_RESULT | (isa.CAN_RACE if is_writable else 0)
        region = self.declare(
            Region(name=buffer_name(binding), binding=binding, descriptors=descriptors, traits=traits)
        )
        region.descriptors = descriptors and region.descriptors and max(descriptors, region.descriptors)
        return region

    def sampler(self, binding: Binding) -> Region:
        return self.declare(Region(name=f"sampler {_place(binding)}", binding=binding, is_handle=True))

    def image(
        self, binding: Binding, descriptors: int, dim: int, is_arrayed: bool, is_multisampled: bool, is_storage: bool
    ) -> Region:
        """Images of several kinds may be declared on one binding, which then holds one of each."""
        kind = "" if dim == Dim._2D else f"{enumerant_name('Dim', dim)} "
        kind += "multisampled " * is_multisampled + "layered " * is_arrayed + "storage " * is_storage
        region = Region(name=f"{kind}image {_place(binding)}", binding=binding, is_handle=True, dim=dim)
        region.is_arrayed, region.is_multisampled, region.is_storage = is_arrayed, is_multisampled, is_storage
        region.descriptors, region.traits = descriptors, isa.IS_RESULT | isa.CAN_RACE if is_storage else 0
        region = self.declare(region)
        region.descriptors = descriptors and region.descriptors and max(descriptors, region.descriptors)
        return region

    def varying(self, model: int, slot: Slot, size: int) -> Region:
        region = Region(name=_varying_name(slot), size=max(size, 1), sharing=isa.INVOCATION)
        is_grouped = model in WORKGROUP_STAGES or model == ExecutionModel.TessellationControl
        if slot.storage == StorageClass.Input:
            _describe_input(region, model, slot, is_grouped)
        elif slot.storage == StorageClass.TaskPayloadWorkgroupEXT and model == ExecutionModel.MeshEXT:
            region.sharing = isa.GROUP
        elif is_grouped:
            region.sharing, region.content, region.traits = isa.GROUP, isa.UNDEFINED, isa.IS_RESULT | isa.CAN_RACE
        elif model in (ExecutionModel.Geometry, ExecutionModel.IntersectionKHR):
            region.content, region.traits = isa.UNDEFINED, isa.IS_RESULT | isa.IS_EMITTED
        else:
            region.content = isa.UNDEFINED if slot.storage == StorageClass.Output else isa.INVENTED
            region.traits = isa.IS_RESULT
        region = self.declare(region)
        region.size = max(region.size, size)
        return region

    def log(self) -> Region:
        """What each invocation has asked of the pipeline, in order."""
        traits = isa.IS_RESULT | isa.IS_LOG
        name = "the calls to the pipeline"
        return self.declare(Region(name=name, sharing=isa.INVOCATION, content=isa.UNDEFINED, traits=traits))

    def replies(self) -> Region:
        return self.declare(Region(name="the pipeline's replies", sharing=isa.INVOCATION))

    def specialization(self) -> Region:
        return self.declare(Region(name=SPECIALIZATION))


def _place(binding: Binding) -> str:
    return "heap" if binding[0] == HEAP_SET else f"{binding[0]}.{binding[1]}"


def buffer_name(binding: Binding) -> str:
    if binding[0] == HEAP_SET:
        return f"{'storage' if binding[1] else 'uniform'} buffer heap"
    if binding[0] < 0:
        return "the push constants" if binding == PUSH_CONSTANTS else "the shader record"
    return f"buffer {binding[0]}.{binding[1]}"


def _varying_name(slot: Slot) -> str:
    if slot.storage in _OTHER_NAMES:
        return _OTHER_NAMES[slot.storage]
    name = "input" if slot.storage == StorageClass.Input else "output"
    if slot.built_in >= 0:
        return f"{name} {'block of ' * slot.is_block}{enumerant_name('BuiltIn', slot.built_in)}"
    name += f" {slot.location}" if slot.location >= 0 else " with no location"
    return name + f" component {slot.component}" * (slot.component > 0) + f" index {slot.index}" * (slot.index > 0)


def _describe_input(region: Region, model: int, slot: Slot, is_grouped: bool) -> None:
    if slot.is_block and model == ExecutionModel.Vertex:
        region.sharing = isa.EVERYONE  # As in a draw that repeats one index, since some members may not vary.
    elif slot.built_in in _COMPUTED:
        if slot.is_block:
            raise CannotRunError(f"it reads {enumerant_name('BuiltIn', slot.built_in)} from a block")
        region.content, region.built_in = isa.COMPUTED, slot.built_in
    elif slot.built_in in _SAME_IN_A_DRAW:
        region.sharing = isa.EVERYONE
    elif is_grouped:
        region.sharing = isa.GROUP
    elif model == ExecutionModel.Fragment and (slot.is_flat or slot.built_in in _SAME_IN_A_PRIMITIVE):
        region.sharing = isa.QUAD
