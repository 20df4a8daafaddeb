"""What Vulkan asks of each built-in: its type, the stages that read and write it, and the ids of those rules."""

from __future__ import annotations

import re
from typing import Final, final

from wavec.spirv import op
from wavec.spirv.grammar import KINDS
from wavec.validator.interface.stage_bits import (
    ALL,
    ANY_HIT,
    CLOSEST_HIT,
    COMPUTE,
    FRAGMENT,
    GEOMETRY,
    HIT,
    MESH,
    MESH_EXT,
    MESH_NV,
    MISS,
    RAY,
    TASK,
    TESS_CONTROL,
    TESS_EVALUATION,
    TESSELLATION,
    VERTEX,
    WORKGROUP,
)

PER_VERTEX: Final = 1  # Between the vertex and fragment stages, a variable may be an array with one for each vertex.
PER_PRIMITIVE: Final = 2  # A mesh shader writes an array with one for each primitive.
MAY_BE_ARRAY: Final = 4  # A variable may be an array in any stage.
NOT_A_MEMBER: Final = 8
PATCH: Final = 16
INDICES: Final = 32  # The vertex indices of a mesh shader's primitives.

ARRAYED_STAGES: Final = TESSELLATION | GEOMETRY | MESH
_VERTEX_IN: Final = TESSELLATION | GEOMETRY
_VERTEX_OUT: Final = VERTEX | TESSELLATION | GEOMETRY | MESH
_LAYERED: Final = VERTEX | TESS_EVALUATION | GEOMETRY | MESH
_LAYER: Final = PER_PRIMITIVE | MAY_BE_ARRAY

# Name; type; stages with it as an input; as an output; traits; then the numbers of Vulkan's rules for the stage, the
# storage class and the type. Further numbers are named: `in` and `out` for a stage that lacks that direction; and,
# in mesh shaders, `mesh-type`, `size` and `block-size` for the array, `primitive` for PerPrimitiveEXT, and `mode`.
_ROWS: Final = (
    ("Position", "float4", _VERTEX_IN, _VERTEX_OUT, PER_VERTEX, "4318 4320 4321 in=4319"),
    ("PointSize", "float", _VERTEX_IN | MESH, _VERTEX_OUT, PER_VERTEX, "4314 4316 4317 in=4315"),
    ("ClipDistance", "float[]", _VERTEX_IN | FRAGMENT, _VERTEX_OUT, PER_VERTEX, "4187 4190 4191 in=4188 out=4189"),
    ("CullDistance", "float[]", _VERTEX_IN | FRAGMENT, _VERTEX_OUT, PER_VERTEX, "4196 4199 4200 in=4197 out=4198"),
    ("VertexId", "int", 0, 0, 0, "0 0 0"),
    ("VertexIndex", "int", VERTEX, 0, 0, "4398 4399 4400"),
    ("InstanceIndex", "int", VERTEX, 0, 0, "4263 4264 4265"),
    ("BaseInstance", "int", VERTEX, 0, 0, "4181 4182 4183"),
    ("BaseVertex", "int", VERTEX, 0, 0, "4184 4185 4186"),
    ("DrawIndex", "int", VERTEX | TASK | MESH, 0, 0, "4207 4208 4209"),
    ("DeviceIndex", "int", ALL, 0, 0, "0 4205 4206"),
    ("ViewIndex", "int", ALL & ~COMPUTE, 0, 0, "4401 4402 4403"),
    ("InvocationId", "int", TESS_CONTROL | GEOMETRY, 0, 0, "4257 4258 4259"),
    ("PatchVertices", "int", TESSELLATION, 0, 0, "4308 4309 4310"),
    ("TessCoord", "float3", TESS_EVALUATION, 0, 0, "4387 4388 4389"),
    ("TessLevelOuter", "float[4]", TESS_EVALUATION, TESS_CONTROL, PATCH, "4390 0 4393 in=4391 out=4392"),
    ("TessLevelInner", "float[2]", TESS_EVALUATION, TESS_CONTROL, PATCH, "4394 0 4397 in=4395 out=4396"),
    (
        "PrimitiveId",
        "int",
        _VERTEX_IN | FRAGMENT | MESH_NV | HIT,
        GEOMETRY | MESH,
        _LAYER,
        "4330 0 4337 in=4336 out=4334 primitive=7040 mesh-type=10595 size=10596 block-size=10597",
    ),
    (
        "Layer",
        "int",
        FRAGMENT,
        _LAYERED,
        _LAYER,
        "4272 0 4276 in=4274 out=4275 capability=4273 primitive=7039 mesh-type=10592 size=10593 block-size=10594",
    ),
    (
        "ViewportIndex",
        "int",
        FRAGMENT,
        _LAYERED,
        _LAYER,
        "4404 0 4408 in=4406 out=4407 capability=4405 primitive=7060 mesh-type=10601 size=10602 block-size=10603",
    ),
    (
        "PrimitiveShadingRateKHR",
        "int",
        0,
        VERTEX | GEOMETRY | MESH,
        PER_PRIMITIVE,
        "4484 4485 4486 primitive=7059 mesh-type=10598 size=10599 block-size=10600",
    ),
    ("CullPrimitiveEXT", "bool", 0, MESH_EXT, _LAYER, "7034 7035 7036 primitive=7038 size=10589 block-size=10590"),
    ("PrimitivePointIndicesEXT", "int[]", 0, MESH_EXT, INDICES, "7041 7043 7044 mode=7042 size=7046"),
    ("PrimitiveLineIndicesEXT", "int2[]", 0, MESH_EXT, INDICES, "7047 7049 7050 mode=7048 size=7052"),
    ("PrimitiveTriangleIndicesEXT", "int3[]", 0, MESH_EXT, INDICES, "7053 7055 7056 mode=7054 size=7058"),
    ("FragCoord", "float4", FRAGMENT, 0, 0, "4210 4211 4212"),
    ("FragDepth", "float", 0, FRAGMENT, 0, "4213 4214 4215 mode=4216"),
    ("FragInvocationCountEXT", "int", FRAGMENT, 0, 0, "4217 4218 4219"),
    ("FragSizeEXT", "int2", FRAGMENT, 0, 0, "4220 4221 4222"),
    ("FragStencilRefEXT", "int", 0, FRAGMENT, 0, "4223 4224 4225"),
    ("FrontFacing", "bool", FRAGMENT, 0, 0, "4229 4230 4231"),
    ("FullyCoveredEXT", "bool", FRAGMENT, 0, 0, "4232 4233 4234"),
    ("HelperInvocation", "bool", FRAGMENT, 0, 0, "4239 4240 4241"),
    ("PointCoord", "float2", FRAGMENT, 0, 0, "4311 4312 4313"),
    ("SampleId", "int", FRAGMENT, 0, 0, "4354 4355 4356"),
    ("SampleMask", "int[]", FRAGMENT, FRAGMENT, 0, "4357 4358 4359"),
    ("SamplePosition", "float2", FRAGMENT, 0, 0, "4360 4361 4362"),
    ("ShadingRateKHR", "int", FRAGMENT, 0, 0, "4490 4491 4492"),
    ("BaryCoordKHR", "float3", FRAGMENT, 0, 0, "4154 4155 4156"),
    ("BaryCoordNoPerspKHR", "float3", FRAGMENT, 0, 0, "4160 4161 4162"),
    ("GlobalInvocationId", "int3", WORKGROUP, 0, 0, "4236 4237 4238"),
    ("LocalInvocationId", "int3", WORKGROUP, 0, 0, "4281 4282 4283"),
    ("LocalInvocationIndex", "int", WORKGROUP, 0, 0, "4284 4285 4286"),
    ("NumWorkgroups", "int3", WORKGROUP, 0, 0, "4296 4297 4298"),
    ("WorkgroupId", "int3", WORKGROUP, 0, 0, "4422 4423 4424"),
    ("WorkgroupSize", "int3", WORKGROUP, 0, NOT_A_MEMBER, "4425 4426 4427"),
    ("NumSubgroups", "int", WORKGROUP, 0, NOT_A_MEMBER, "4293 4294 4295"),
    ("SubgroupId", "int", WORKGROUP, 0, NOT_A_MEMBER, "4367 4368 4369"),
    ("SubgroupEqMask", "int4", ALL, 0, NOT_A_MEMBER, "0 4370 4371"),
    ("SubgroupGeMask", "int4", ALL, 0, NOT_A_MEMBER, "0 4372 4373"),
    ("SubgroupGtMask", "int4", ALL, 0, NOT_A_MEMBER, "0 4374 4375"),
    ("SubgroupLeMask", "int4", ALL, 0, NOT_A_MEMBER, "0 4376 4377"),
    ("SubgroupLtMask", "int4", ALL, 0, NOT_A_MEMBER, "0 4378 4379"),
    ("SubgroupLocalInvocationId", "int", ALL, 0, NOT_A_MEMBER, "0 4380 4381"),
    ("SubgroupSize", "int", ALL, 0, NOT_A_MEMBER, "0 4382 4383"),
    ("TileOffsetQCOM", "uint2", FRAGMENT | COMPUTE, 0, 0, "10626 10627 10628"),
    ("TileDimensionQCOM", "uint3", FRAGMENT | COMPUTE, 0, 0, "10629 10630 10631"),
    ("TileApronSizeQCOM", "uint2", FRAGMENT | COMPUTE, 0, 0, "10632 10633 10634"),
    ("CoreIDARM CoreCountARM CoreMaxIDARM WarpIDARM WarpMaxIDARM", "int", ALL, 0, 0, "0 0 0"),
    ("WarpsPerSMNV SMCountNV WarpIDNV SMIDNV", "int", ALL, 0, 0, "0 0 0"),
    ("LaunchIdKHR", "int3", RAY, 0, 0, "4266 4267 4268"),
    ("LaunchSizeKHR", "int3", RAY, 0, 0, "4269 4270 4271"),
    ("CullMaskKHR", "int", HIT | MISS, 0, 0, "6735 6736 6737"),
    ("IncomingRayFlagsKHR", "int", HIT | MISS, 0, 0, "4248 4249 4250"),
    ("RayTmaxKHR", "float", HIT | MISS, 0, 0, "4348 4349 4350"),
    ("RayTminKHR", "float", HIT | MISS, 0, 0, "4351 4352 4353"),
    ("WorldRayDirectionKHR", "float3", HIT | MISS, 0, 0, "4428 4429 4430"),
    ("WorldRayOriginKHR", "float3", HIT | MISS, 0, 0, "4431 4432 4433"),
    ("InstanceCustomIndexKHR", "int", HIT, 0, 0, "4251 4252 4253"),
    ("InstanceId", "int", HIT, 0, 0, "4254 4255 4256"),
    ("ObjectRayDirectionKHR", "float3", HIT, 0, 0, "4299 4300 4301"),
    ("ObjectRayOriginKHR", "float3", HIT, 0, 0, "4302 4303 4304"),
    ("ObjectToWorldKHR", "float4x3", HIT, 0, 0, "4305 4306 4307"),
    ("WorldToObjectKHR", "float4x3", HIT, 0, 0, "4434 4435 4436"),
    ("RayGeometryIndexKHR", "int", HIT, 0, 0, "4345 4346 4347"),
    ("HitKindKHR", "int", ANY_HIT | CLOSEST_HIT, 0, 0, "4242 4243 4244"),
    ("HitTNV", "float", ANY_HIT | CLOSEST_HIT, 0, 0, "4245 4246 4247"),
    ("HitTriangleVertexPositionsKHR", "float3[3]", ANY_HIT | CLOSEST_HIT, 0, 0, "8747 8748 8749"),
)
# The vendor built-ins that have no row are not limited by spirv-val, so modules in use may declare them in any way.

_SCALARS: Final = {"bool": op.TypeBool, "int": op.TypeInt, "uint": op.TypeInt, "float": op.TypeFloat}


@final
class BuiltInRule:
    def __init__(self, name: str, type_text: str, inputs: int, outputs: int, traits: int, numbers: str) -> None:
        self.name = name
        self.inputs = inputs
        self.outputs = outputs
        self.traits = traits
        self._numbers = numbers
        self.type_text = type_text
        parts = re.fullmatch(r"([a-z]+)(?:(\d)x)?(\d?)(\[(\d?)\])?", type_text)
        assert parts is not None
        self.scalar = _SCALARS[parts[1]]
        self.unsigned = parts[1] == "uint"
        self.columns = int(parts[2] or 0)
        self.lanes = int(parts[3] or 0)
        self.is_array = parts[4] is not None
        self.length = int(parts[5] or 0)

    def vuid(self, topic: str, fallback: str = "") -> str | None:
        words = self._numbers.split()
        numbers = {"stage": words[0], "storage": words[1], "type": words[2]}
        for word in words[3:]:
            key, _, value = word.partition("=")
            numbers[key] = value
        number = int(numbers.get(topic) or numbers.get(fallback) or 0)
        return f"VUID-{self.name}-{self.name}-{number:05}" if number else None


BUILTINS: Final = {
    KINDS["BuiltIn"].by_name[name].value: BuiltInRule(name, type_text, inputs, outputs, traits, numbers)
    for names, type_text, inputs, outputs, traits, numbers in _ROWS
    for name in names.split()
}
