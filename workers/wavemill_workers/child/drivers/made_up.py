"""The pipeline around an entry point that came without one, described as a captured pipeline is."""

from collections.abc import Mapping, Sequence
from typing import Any

from wavec.serve.vocabulary import BuiltIn, Capability, Decoration, Dim, ExecutionMode, StorageClass, op, stage_name
from wavec.serve.vocabulary import ExecutionModel as Model
from wavemill_workers.child.drivers.errors import DriverError
from wavemill_workers.child.drivers.interface import Interface, Slot
from wavemill_workers.child.drivers.reflection import Declarations, EntryPoint, Variable
from wavemill_workers.child.drivers.registry import vk
from wavemill_workers.child.drivers.stages import stage_bit
from wavemill_workers.child.drivers.stand_ins import POSITION, Modes, stand_in
from wavemill_workers.child.drivers.structs import Fields, link

_OPEN_ARRAY_LENGTH = 1024
_PATCH_VERTICES = 3
_UNUSED = 0xFFFFFFFF
_COLOUR = (Slot(0),)
_LEVELS = tuple(
    Slot(0, size=size, rate=Decoration.Patch, built_in=built_in)
    for size, built_in in ((4, BuiltIn.TessLevelOuter), (2, BuiltIn.TessLevelInner))
)
_DOMAINS = (ExecutionMode.Triangles, ExecutionMode.Quads, ExecutionMode.Isolines)
_SPACINGS = (ExecutionMode.SpacingEqual, ExecutionMode.SpacingFractionalEven, ExecutionMode.SpacingFractionalOdd)
_ORDERS = (ExecutionMode.VertexOrderCw, ExecutionMode.VertexOrderCcw)
_TOPOLOGIES = {
    ExecutionMode.InputPoints: "POINT_LIST",
    ExecutionMode.InputLines: "LINE_LIST",
    ExecutionMode.InputLinesAdjacency: "LINE_LIST_WITH_ADJACENCY",
    ExecutionMode.InputTrianglesAdjacency: "TRIANGLE_LIST_WITH_ADJACENCY",
}
_HIT_GROUPS = {"closest-hit": "closestHitShader", "any-hit": "anyHitShader", "intersection": "intersectionShader"}
_RAY_STAGES = ("ray-generation", "miss", "callable", *_HIT_GROUPS)


class MadeUp:
    """The entry point's module is the first of `modules`."""

    def __init__(self, module: Declarations, entry: EntryPoint, constants: dict[int, bytes], limits: Fields) -> None:
        self.modules = [module.code]
        self._module, self._entry, self._limits = module, entry, limits
        own: Fields = {"stage": stage_bit(entry.stage), "module": 0, "name": entry.name}
        if constants:
            own["specializationInfo"] = _specialization(constants)
        self.own_stage, self._stages = own, [own]
        self._input_attachments = 0
        layout = self._layout()
        if entry.stage == "compute":
            self.description: Fields = {"kind": "compute", "pipeline": {"layout": layout, "stage": own}}
        else:
            kind, state = ("ray", self._rays()) if entry.stage in _RAY_STAGES else ("graphics", self._graphics())
            self._stages.sort(key=lambda stage: stage["stage"])
            self.description = {"kind": kind, "pipeline": {"layout": layout, "stages": self._stages, **state}}

    def _layout(self) -> Fields:
        sets: list[dict[int, Fields]] = []
        everywhere = vk("SHADER_STAGE_ALL")
        for variable in self._module.variables(self._entry):
            if (binding := variable.marks.get(Decoration.Binding)) is None:
                continue
            number = variable.marks.get(Decoration.DescriptorSet, 0)
            self._check("descriptor sets", number + 1, "maxBoundDescriptorSets")
            sets += [{} for _ in range(len(sets), number + 1)]
            kind, count = self._descriptor(variable)
            if other := sets[number].get(binding):
                count = max(count, other["descriptorCount"])
                kind = _shared_kind(kind, other["descriptorType"])
            fields = {"binding": binding, "descriptorType": kind, "descriptorCount": count, "stageFlags": everywhere}
            sets[number][binding] = fields
            last_attachment = variable.marks.get(Decoration.InputAttachmentIndex, -count) + count
            self._input_attachments = max(self._input_attachments, min(last_attachment, _OPEN_ARRAY_LENGTH))
        return {
            "setLayouts": [{"bindings": list(bindings.values())} for bindings in sets],
            "pushConstantRanges": [{"stageFlags": everywhere, "size": self._limits["maxPushConstantsSize"]}],
        }

    def _descriptor(self, variable: Variable) -> tuple[int, int]:
        """Its type and how many there are."""
        types, count = self._module.types, 1
        opcode, operands = types[variable.type]
        while opcode in (op.TypeArray, op.TypeRuntimeArray):
            count *= (opcode == op.TypeArray and self._module.number(operands[2])) or _OPEN_ARRAY_LENGTH
            opcode, operands = types[operands[1]]
        if opcode == op.TypeSampledImage and types[operands[1]][1][2] == Dim.Buffer:
            name = "UNIFORM_TEXEL_BUFFER"
        elif opcode == op.TypeImage:
            is_storage = operands[6] == 2
            name = "STORAGE_IMAGE" if is_storage else "SAMPLED_IMAGE"
            if operands[2] == Dim.Buffer:
                name = "STORAGE_TEXEL_BUFFER" if is_storage else "UNIFORM_TEXEL_BUFFER"
            elif operands[2] == Dim.SubpassData:
                name = "INPUT_ATTACHMENT"
        elif opcode == op.TypeStruct:
            is_old_storage = Decoration.BufferBlock in self._module.marks(operands[0])
            is_storage = is_old_storage or variable.storage == StorageClass.StorageBuffer
            name = "STORAGE_BUFFER" if is_storage else "UNIFORM_BUFFER"
        else:
            names = {op.TypeSampler: "SAMPLER", op.TypeSampledImage: "COMBINED_IMAGE_SAMPLER"}
            name = names.get(opcode, "ACCELERATION_STRUCTURE_KHR")
        return vk(f"DESCRIPTOR_TYPE_{name}"), count

    def _check(self, what: str, needed: int, limit: str, unit: int = 1) -> None:
        if needed > (most := self._limits[limit] // unit):
            raise DriverError(f"it needs {needed} {what}, and the GPU has {most}")

    def _add(self, model: int, inputs: Sequence[Slot] = (), outputs: Sequence[Slot] = (), modes: Modes = ()) -> None:
        stage = stage_bit(stage_name(model))
        self._stages.append({"stage": stage, "module": len(self.modules), "name": "main"})
        self.modules.append(stand_in(model, tuple(inputs), tuple(outputs), modes))

    def _rays(self) -> Fields:
        # With a callable shader in the pipeline, a driver cannot tell what a ray does to its payload.
        for model, stage in ((Model.RayGenerationKHR, "ray-generation"), (Model.CallableKHR, "callable")):
            if self._entry.stage != stage:
                self._add(model)
        groups = []
        for index, shader in enumerate(sorted(self._stages, key=lambda stage: stage["stage"])):
            role = _HIT_GROUPS.get(self._entry.stage, "generalShader") if shader["module"] == 0 else "generalShader"
            kinds = {"generalShader": "GENERAL", "intersectionShader": "PROCEDURAL_HIT_GROUP"}
            kind = vk(f"RAY_TRACING_SHADER_GROUP_TYPE_{kinds.get(role, 'TRIANGLES_HIT_GROUP')}_KHR")
            groups.append(
                {**dict.fromkeys(("generalShader", *_HIT_GROUPS.values()), _UNUSED), "type": kind, role: index}
            )
        return {"groups": groups, "maxPipelineRayRecursionDepth": 1}

    def _graphics(self) -> Fields:
        module, entry = self._module, self._entry
        inputs = Interface(module, entry, StorageClass.Input).slots
        outputs = Interface(module, entry, StorageClass.Output).slots
        modes = module.modes(entry)
        self._add_neighbours(inputs, outputs, modes)
        topology = next((name for mode, name in _TOPOLOGIES.items() if mode in modes), "TRIANGLE_LIST")
        state = self._targets(outputs if entry.stage == "fragment" else _COLOUR)
        if entry.stage.startswith("tessellation"):
            topology = "PATCH_LIST"
            state["tessellationState"] = {
                "patchControlPoints": modes.get(ExecutionMode.OutputVertices, [_PATCH_VERTICES])[0]
            }
        return state | {
            "vertexInputState": self._vertex_input(inputs) if entry.stage == "vertex" else {},
            "inputAssemblyState": {"topology": vk(f"PRIMITIVE_TOPOLOGY_{topology}")},
            "viewportState": {"viewportCount": 1, "scissorCount": 1},
            "rasterizationState": {"lineWidth": 1.0},
            "multisampleState": {"rasterizationSamples": 1},
            "dynamicState": {"dynamicStates": [vk("DYNAMIC_STATE_VIEWPORT"), vk("DYNAMIC_STATE_SCISSOR")]},
        }

    def _add_neighbours(self, inputs: list[Slot], outputs: list[Slot], modes: Mapping[int, Any]) -> None:
        stage = self._entry.stage
        received = [POSITION, *inputs]
        # Each of these modes must be in one of the two tessellation stages.
        missing: Modes = tuple((some[0],) for some in (_DOMAINS, _SPACINGS, _ORDERS) if modes.keys().isdisjoint(some))
        if stage == "fragment":
            self._check("input locations", _locations(inputs), "maxFragmentInputComponents", 4)
            is_after_mesh = any(slot.rate == Decoration.PerPrimitiveEXT for slot in inputs)
            self._add(Model.MeshEXT if is_after_mesh else Model.Vertex, outputs=received)
            return
        if stage == "task":
            self._add(Model.MeshEXT if self._entry.model == Model.TaskEXT else Model.MeshNV, outputs=[POSITION])
            outputs = []
        elif stage == "geometry":
            self._add(Model.Vertex, outputs=received)
        elif stage == "tessellation-control":
            self._add(Model.Vertex, outputs=received)
            self._add(Model.TessellationEvaluation, [POSITION, *outputs], [POSITION], missing)
            outputs = []
        elif stage == "tessellation-evaluation":
            self._add(Model.Vertex)
            vertices = modes.get(ExecutionMode.OutputVertices, [4 if ExecutionMode.Quads in modes else _PATCH_VERTICES])
            control_modes = (*missing, (ExecutionMode.OutputVertices, vertices[0]))
            self._add(Model.TessellationControl, outputs=[*received, *_LEVELS], modes=control_modes)
        self._check("output locations", _locations(outputs), "maxFragmentInputComponents", 4)
        varyings = [slot for slot in outputs if slot.built_in is None]
        self._add(Model.Fragment, varyings, _COLOUR, ((ExecutionMode.OriginUpperLeft,),))

    def _vertex_input(self, inputs: Sequence[Slot]) -> Fields:
        self._check("vertex attributes", _locations(inputs), "maxVertexInputAttributes")
        attributes = [
            {"location": location, "format": format, "offset": 16 * location}
            for location, format in _formats(inputs).items()
        ]
        binding = {"stride": 16 * _locations(inputs)}
        return {"vertexAttributeDescriptions": attributes, "vertexBindingDescriptions": [binding]}

    def _targets(self, outputs: Sequence[Slot]) -> Fields:
        """Each output has a colour attachment, and after those come one for depth and one that is every input."""
        count = _locations(outputs)
        self._check("colour attachments", count, "maxColorAttachments")
        formats = _formats([slot._replace(component=0, size=4) for slot in outputs])
        general, plain = vk("IMAGE_LAYOUT_GENERAL"), vk("FORMAT_R32G32B32A32_SFLOAT")
        attachments = [*(formats.get(index, plain) for index in range(count)), vk("FORMAT_D32_SFLOAT_S8_UINT"), plain]
        subpass = {
            "colorAttachments": [
                {"attachment": i if i in formats else _UNUSED, "layout": general} for i in range(count)
            ],
            "depthStencilAttachment": {"attachment": count, "layout": general},
            "inputAttachments": [{"attachment": count + 1, "layout": general}] * self._input_attachments,
        }
        render_pass: Fields = {
            "attachments": [
                {"format": format, "samples": 1, "initialLayout": general, "finalLayout": general}
                for format in attachments
            ],
            "subpasses": [subpass],
        }
        if Capability.MultiView in self._module.capabilities:
            render_pass["next"] = [link("VkRenderPassMultiviewCreateInfo", viewMasks=[0b11])]
        blend = {"colorWriteMask": 0xF}
        if any(slot.is_second_source for slot in outputs):
            blend |= {"blendEnable": 1, "srcColorBlendFactor": vk("BLEND_FACTOR_SRC1_COLOR")}
            blend |= {"srcAlphaBlendFactor": vk("BLEND_FACTOR_SRC1_ALPHA")}
        return {
            "renderPass": render_pass,
            "colorBlendState": {"attachments": [blend] * count},
            "depthStencilState": {"depthTestEnable": 1, "depthWriteEnable": 1, "depthCompareOp": vk("COMPARE_OP_LESS")},
        }


def _specialization(constants: dict[int, bytes]) -> Fields:
    entries = [
        {"constantID": number, "offset": 8 * index, "size": len(data)}
        for index, (number, data) in enumerate(constants.items())
    ]
    return {"mapEntries": entries, "data": b"".join(data.ljust(8, b"\0") for data in constants.values())}


def _shared_kind(one: int, other: int) -> int:
    """HLSL gives a texture and its sampler one binding."""
    parts = {vk(f"DESCRIPTOR_TYPE_{name}") for name in ("SAMPLER", "SAMPLED_IMAGE", "COMBINED_IMAGE_SAMPLER")}
    return vk("DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER") if one != other and {one, other} <= parts else other


def _locations(slots: Sequence[Slot]) -> int:
    return max((slot.location + 1 for slot in slots if slot.built_in is None), default=0)


def _formats(slots: Sequence[Slot]) -> dict[int, int]:
    """By location, one with all the components that are used there."""
    formats = {}
    for slot in sorted(slots, key=lambda slot: slot.component):
        if slot.built_in is None:
            width = max(slot.width, 32)
            channels = "".join(f"{channel}{width}" for channel in "RGBA"[: slot.component * 32 // width + slot.size])
            formats[slot.location] = vk(f"FORMAT_{channels}_{slot.kind}")
    return formats
