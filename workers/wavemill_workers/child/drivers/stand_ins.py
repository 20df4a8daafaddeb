"""The stages that a pipeline needs beside the one that is measured.

A driver links stages, and drops what the neighbour does not read or gives a constant. So a stand-in mixes all its
inputs into one number that differs from lane to lane, and makes each component of its outputs from that number.
"""

from array import array
from functools import lru_cache

from wavec.serve.vocabulary import BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, StorageClass, op
from wavemill_workers.child.drivers.interface import Slot

Modes = tuple[tuple[int, ...], ...]

POSITION = Slot(0, built_in=BuiltIn.Position)
MAX_PATCH_VERTICES = 32
_MAIN = 1
_MESH_SIZE = 3
_MESH_MODES = (
    (ExecutionMode.LocalSize, _MESH_SIZE, 1, 1),
    (ExecutionMode.OutputVertices, _MESH_SIZE),
    (ExecutionMode.OutputPrimitivesEXT, _MESH_SIZE),
    (ExecutionMode.OutputTrianglesEXT,),
)
_MESH_MODELS = (ExecutionModel.MeshEXT, ExecutionModel.MeshNV)
_ARRAY_BUILT_INS = (BuiltIn.ClipDistance, BuiltIn.CullDistance, BuiltIn.TessLevelOuter, BuiltIn.TessLevelInner)
_LANE = Slot(0, kind="UINT", size=1, built_in=BuiltIn.LocalInvocationIndex)
_RAYS = (Capability.RayTracingKHR, "SPV_KHR_ray_tracing")
# For each stage: the capability and extension that it needs, and an input that differs from lane to lane.
_STAGES: dict[int, tuple[int, str, Slot | None]] = {
    ExecutionModel.GLCompute: (Capability.Shader, "", None),
    ExecutionModel.Vertex: (Capability.Shader, "", _LANE._replace(built_in=BuiltIn.VertexIndex)),
    ExecutionModel.TessellationControl: (Capability.Tessellation, "", _LANE._replace(built_in=BuiltIn.InvocationId)),
    ExecutionModel.TessellationEvaluation: (Capability.Tessellation, "", Slot(0, size=3, built_in=BuiltIn.TessCoord)),
    ExecutionModel.Fragment: (Capability.Shader, "", Slot(0, built_in=BuiltIn.FragCoord)),
    ExecutionModel.MeshEXT: (Capability.MeshShadingEXT, "SPV_EXT_mesh_shader", _LANE),
    ExecutionModel.MeshNV: (Capability.MeshShadingNV, "SPV_NV_mesh_shader", _LANE),
    ExecutionModel.RayGenerationKHR: (*_RAYS, _LANE._replace(size=3, built_in=BuiltIn.LaunchIdKHR)),
    ExecutionModel.CallableKHR: (*_RAYS, None),
}
_FOR_TYPE = {
    (True, 16): Capability.Float16,
    (True, 64): Capability.Float64,
    (False, 16): Capability.Int16,
    (False, 64): Capability.Int64,
}
_FOR_BUILT_IN: dict[int | None, int] = {
    BuiltIn.ClipDistance: Capability.ClipDistance,
    BuiltIn.CullDistance: Capability.CullDistance,
    BuiltIn.Layer: Capability.ShaderViewportIndexLayerEXT,
    BuiltIn.ViewportIndex: Capability.ShaderViewportIndexLayerEXT,
}
_EXTENSIONS = {
    Capability.ShaderViewportIndexLayerEXT: "SPV_EXT_shader_viewport_index_layer",
    **{capability: extension for capability, extension, _ in _STAGES.values() if extension},
}


@lru_cache(maxsize=1024)
def stand_in(model: int, inputs: tuple[Slot, ...] = (), outputs: tuple[Slot, ...] = (), modes: Modes = ()) -> bytes:
    writer = _Writer(model)
    if varying := _STAGES[model][2]:
        lane = writer.read(varying, 0, writer.constant(0), components=1)
        mixed = lane
        for slot in inputs:
            has_vertices = model == ExecutionModel.TessellationEvaluation and slot.rate is None
            mixed = writer.read(slot, MAX_PATCH_VERTICES * has_vertices, mixed, slot.size)
        if model == ExecutionModel.MeshEXT:
            writer.do(op.SetMeshOutputsEXT, *[writer.constant(_MESH_SIZE)] * 2)
            indices = Slot(0, kind="UINT", size=3, built_in=BuiltIn.PrimitiveTriangleIndicesEXT)
            outputs = (*outputs, indices)
        for slot in outputs:
            has_vertices = model == ExecutionModel.TessellationControl and slot.rate is None
            writer.write(slot, _MESH_SIZE if model in _MESH_MODELS else MAX_PATCH_VERTICES * has_vertices, lane, mixed)
        if model == ExecutionModel.RayGenerationKHR:
            writer.trace(lane)
    return writer.finish(_MESH_MODES if model in _MESH_MODELS else modes)


def _words(text: str) -> "array[int]":
    return array("I", text.encode().ljust(len(text) // 4 * 4 + 4, b"\0"))


def _instruction(opcode: int, *operands: int) -> tuple[int, ...]:
    return (len(operands) + 1 << 16 | opcode, *operands)


class _Writer:
    def __init__(self, model: int) -> None:
        self._model = model
        self._capabilities = {Capability.Shader, _STAGES[model][0]}
        self._annotations: list[int] = []
        self._globals: list[int] = []
        self._body: list[int] = []
        self._variables: list[int] = []
        self._declared: dict[tuple[int, ...], int] = {}
        self._last_id = _MAIN
        self._uint = self._type(op.TypeInt, 32, 0)

    def _new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def _type(self, *key: int) -> int:
        if key not in self._declared:
            self._declared[key] = self._new_id()
            self._globals += _instruction(key[0], self._last_id, *key[1:])
        return self._declared[key]

    def _global(self, opcode: int, kind: int, operand: int) -> int:
        self._globals += _instruction(opcode, kind, self._new_id(), operand)
        return self._last_id

    def constant(self, value: int) -> int:
        if (op.Constant, value) not in self._declared:
            self._declared[op.Constant, value] = self._global(op.Constant, self._uint, value)
        return self._declared[op.Constant, value]

    def do(self, opcode: int, *operands: int) -> None:
        self._body += _instruction(opcode, *operands)

    def _value(self, opcode: int, kind: int, *operands: int) -> int:
        self._last_id += 1
        self._body += (len(operands) + 3 << 16 | opcode, kind, self._last_id, *operands)
        return self._last_id

    def _variable(self, kind: int, storage: int) -> int:
        self._variables.append(self._global(op.Variable, self._type(op.TypePointer, storage, kind), storage))
        return self._last_id

    def _declare(self, slot: Slot, storage: int, vertices: int, vertex: int) -> tuple[int, int, int]:
        """The types of a component and of the whole, and a pointer to that."""
        is_float = slot.kind == "SFLOAT"
        scalar = self._type(op.TypeFloat, slot.width) if is_float else self._type(op.TypeInt, slot.width, 0)
        whole = scalar
        if slot.built_in in _ARRAY_BUILT_INS:
            whole = self._type(op.TypeArray, scalar, self.constant(slot.size))
        elif slot.size > 1:
            whole = self._type(op.TypeVector, scalar, slot.size)
        variable = self._variable(
            self._type(op.TypeArray, whole, self.constant(vertices)) if vertices else whole, storage
        )
        self._decorate(variable, slot, is_input=storage == StorageClass.Input)
        if vertices:
            variable = self._value(op.AccessChain, self._type(op.TypePointer, storage, whole), variable, vertex)
        return scalar, whole, variable

    def _decorate(self, variable: int, slot: Slot, is_input: bool) -> None:
        is_float = slot.kind == "SFLOAT"
        marks: list[tuple[int, ...]] = [(Decoration.Location, slot.location)]
        if slot.built_in is not None:
            marks = [(Decoration.BuiltIn, slot.built_in)]
        if slot.component:
            marks.append((Decoration.Component, slot.component))
        if slot.rate is not None:
            marks.append((slot.rate,))
        if is_input and self._model == ExecutionModel.Fragment and (slot.width == 64 or not is_float):
            marks.append((Decoration.Flat,))
        for mark in marks:
            self._annotations += _instruction(op.Decorate, variable, *mark)
        self._capabilities.add(
            _FOR_TYPE.get((is_float, slot.width), _FOR_BUILT_IN.get(slot.built_in, Capability.Shader))
        )
        if slot.width == 16:
            self._capabilities.add(Capability.StorageInputOutput16)
        if slot.rate == Decoration.PerPrimitiveEXT and self._model not in _MESH_MODELS:
            self._capabilities.add(Capability.MeshShadingEXT)

    def read(self, slot: Slot, vertices: int, mixed: int, components: int) -> int:
        scalar, whole, pointer = self._declare(slot, StorageClass.Input, vertices, self.constant(0))
        value = self._value(op.Load, whole, pointer)
        for index in range(components):
            part = value if whole == scalar else self._value(op.CompositeExtract, scalar, value, index)
            if scalar != self._uint:
                conversion = (
                    op.Bitcast if slot.width == 32 else op.ConvertFToU if slot.kind == "SFLOAT" else op.UConvert
                )
                part = self._value(conversion, self._uint, part)
            # Not a sum, which a driver may work out in the stage before.
            mixed = self._value(op.IAdd, self._uint, self._value(op.BitReverse, self._uint, mixed), part)
        return mixed

    def write(self, slot: Slot, vertices: int, vertex: int, mixed: int) -> None:
        scalar, whole, pointer = self._declare(slot, StorageClass.Output, vertices, vertex)
        conversion = op.Bitcast if slot.width == 32 else op.ConvertUToF if slot.kind == "SFLOAT" else op.UConvert
        parts = []
        for _ in range(slot.size):
            part = self._value(op.IAdd, self._uint, mixed, self.constant(len(self._declared)))
            parts.append(part if scalar == self._uint else self._value(conversion, scalar, part))
        self.do(op.Store, pointer, parts[0] if whole == scalar else self._value(op.CompositeConstruct, whole, *parts))

    def trace(self, lane: int) -> None:
        """Any hit, miss or callable shader of the pipeline may run."""
        real = self._type(op.TypeFloat, 32)
        distance = self._value(op.ConvertUToF, real, lane)
        point = self._value(op.CompositeConstruct, self._type(op.TypeVector, real, 3), distance, distance, distance)
        place = self._value(op.CompositeConstruct, self._type(op.TypeVector, self._uint, 2), lane, lane)
        scene = self._value(op.ConvertUToAccelerationStructureKHR, self._type(op.TypeAccelerationStructureKHR), place)
        zero, payload = self.constant(0), self._variable(self._uint, StorageClass.RayPayloadKHR)
        near = self._global(op.Constant, real, 0)
        self.do(
            op.TraceRayKHR, scene, zero, self.constant(0xFF), zero, zero, zero, point, near, point, distance, payload
        )
        self.do(op.ExecuteCallableKHR, lane, self._variable(self._uint, StorageClass.CallableDataKHR))

    def finish(self, modes: Modes) -> bytes:
        void = self._type(op.TypeVoid)
        signature, label = self._type(op.TypeFunction, void), self._new_id()
        needs_1_4 = self._capabilities & {Capability.MeshShadingEXT, Capability.RayTracingKHR}
        words = [0x07230203, 0x10400 if needs_1_4 else 0x10000, 0, self._last_id + 1, 0]
        for capability in self._capabilities:
            words += _instruction(op.Capability, capability)
        for capability in self._capabilities & _EXTENSIONS.keys():
            words += _instruction(op.Extension, *_words(_EXTENSIONS[capability]))
        if Capability.StorageInputOutput16 in self._capabilities:
            words += _instruction(op.Extension, *_words("SPV_KHR_16bit_storage"))
        words += _instruction(op.MemoryModel, 0, 1)  # Logical GLSL450
        words += _instruction(op.EntryPoint, self._model, _MAIN, *_words("main"), *self._variables)
        for mode in modes:
            words += _instruction(op.ExecutionMode, _MAIN, *mode)
        words += (*self._annotations, *self._globals, *_instruction(op.Function, void, _MAIN, 0, signature))
        words += (*_instruction(op.Label, label), *self._body, *_instruction(op.Return), *_instruction(op.FunctionEnd))
        return array("I", words).tobytes()
