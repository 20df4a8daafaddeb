"""Ray tracing pipelines, ray queries and hit objects."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import element_type
from wavec.ir.types import integer_value, is_op, member_count, pointee, storage_class
from wavec.spirv import op
from wavec.spirv.enums import Capability, StorageClass
from wavec.spirv.grammar import CORE
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.allowed_stages import TRACING_MODELS, Stages
from wavec.validator.instructions.conversion import ACCELERATION_STRUCTURE
from wavec.validator.instructions.shapes import OperandShape, refuse
from wavec.validator.instructions.signatures import signatures

_DECLARATIONS: Final = (op.Variable, op.FunctionParameter, op.AccessChain, op.InBoundsAccessChain, op.CopyObject)


def _variable(description: str, *classes: int) -> OperandShape:
    return OperandShape(
        description,
        lambda value: value.op in (op.Variable, op.UntypedVariableKHR) and storage_class(value.type) in classes,
    )


def _pointer(description: str, *types: int) -> OperandShape:
    return OperandShape(
        description,
        lambda value: value.op in _DECLARATIONS and any(is_op(pointee(value.type), opcode) for opcode in types),
    )


def _sequence(description: str, opcode: int, count: int, member: str) -> OperandShape:
    shape = OperandShape(member)

    def test(value: Inst) -> bool:
        found = value.result_type()
        return found.op == opcode and member_count(found) == count and shape.fits_type(element_type(found))

    return OperandShape(f"{description}, each {shape.description}", test)


_NAMED: Final = {
    "structure": ACCELERATION_STRUCTURE,
    "query": _pointer("a pointer to a ray query", op.TypeRayQueryKHR),
    "hit": _pointer("a pointer to a hit object", op.TypeHitObjectNV, op.TypeHitObjectEXT),
    "payload": _variable("a ray payload variable", StorageClass.RayPayloadKHR, StorageClass.IncomingRayPayloadKHR),
    "data": _variable("a callable data variable", StorageClass.CallableDataKHR, StorageClass.IncomingCallableDataKHR),
    "attributes": _variable(
        "a hit object attribute variable", StorageClass.HitObjectAttributeNV, StorageClass.HitObjectAttributeEXT
    ),
    "transform": _sequence("a matrix of 4 columns", op.TypeMatrix, 4, "float32x3"),
    "triangle": _sequence("an array of 3 elements", op.TypeArray, 3, "float32x3"),
    "ends": _sequence("an array of 2 elements", op.TypeArray, 2, "float32x3"),
    "radii": _sequence("an array of 2 elements", op.TypeArray, 2, "float32"),
}
_RAY: Final = "float32x3 float32 float32x3 float32"  # Origin, nearest distance, direction, farthest distance.
_TRACE: Final = f"structure int32 int32 int32 int32 int32 {_RAY}"
_HIT_TRACE: Final = f"hit structure int32 int32 uint32 uint32 uint32 {_RAY}"
_HIT: Final = "hit structure int32 int32 int32 uint32 uint32"
_FORCE_TWO_STATES: Final = 0x400
_REORDER: Final = Stages("RayGenerationKHR", "ray.stage", "reordering")
_TRACING: Final = Stages(TRACING_MODELS, "ray.stage")

# What can be asked about an intersection or a hit object, by the type of the answer.
_PROPERTIES: Final = {
    "int32": "Type InstanceCustomIndex InstanceId InstanceShaderBindingTableRecordOffset GeometryIndex PrimitiveIndex "
    "ClusterId HitKind ShaderBindingTableRecordIndex RayFlags",
    "float32": "T RayTMin RayTMax CurrentTime SphereRadius LSSHitValue",
    "float32x2": "Barycentrics",
    "float32x3": "ObjectRayDirection ObjectRayOrigin WorldRayDirection WorldRayOrigin SpherePosition",
    "int32x2": "ShaderRecordBufferHandle",
    "bool": "FrontFace CandidateAABBOpaque Empty Hit Miss SphereHit LSSHit",
    "transform": "ObjectToWorld WorldToObject",
    "triangle": "TriangleVertexPositions",
    "ends": "LSSPositions",
    "radii": "LSSRadii",
}


def _in_any_dialect(names: str) -> str:
    """Those of the KHR, EXT and NV spellings that exist."""
    spellings = [name + suffix for name in names.split() for suffix in ("KHR", "EXT", "NV")]
    return " ".join([name for name in spellings if "Op" + name in CORE.by_name])


def _rules(table: dict[str, str], then: Rule | None = None) -> dict[int, Rule]:
    return signatures("ray", {_in_any_dialect(names): text for names, text in table.items()}, then, _NAMED)


def _getters(subject: str, operands: str) -> dict[str, str]:
    verbs = ("Get", "GetIntersection", "Is")
    return {
        " ".join([subject + verb + name for verb in verbs for name in names.split()]): f"{result} <- {operands}"
        for result, names in _PROPERTIES.items()
    }


def _check_flags(context: Context, inst: Inst, flags: Inst) -> None:
    if max(integer_value(flags), 0) & _FORCE_TWO_STATES and not context.has(Capability.RayTracingOpacityMicromapKHR):
        message = "the flag ForceOpacityMicromap2StateKHR needs the capability RayTracingOpacityMicromapKHR"
        refuse(context, inst, "feature.capability", message)


def _trace(context: Context, inst: Inst) -> None:
    _TRACING.check(context, inst)
    _check_flags(context, inst, inst.args[1])


def _reorder(context: Context, inst: Inst) -> None:
    _REORDER.check(context, inst)
    if len(inst.args) == len(CORE.by_value[inst.op].operands) - 1:
        refuse(context, inst, "ray.hint", "a hint must come with its number of bits")


RULES: Final[dict[int, Rule]] = {
    **_rules(
        {
            **_getters("RayQuery", "query int32/constant"),
            "RayQueryTerminate RayQueryConfirmIntersection RayQueryGenerateIntersection": "<- query float32",
            "RayQueryProceed": "bool <- query",
        }
    ),
    **_rules(
        {
            **_getters("HitObject", "hit"),
            "TraceRayMotion": f"<- {_TRACE} float32 payload",
            "HitObjectTraceRay": f"<- {_HIT_TRACE} payload",
            "HitObjectTraceRayMotion": f"<- {_HIT_TRACE} float32 payload",
            "HitObjectRecordHit": f"<- {_HIT} uint32 {_RAY} attributes",
            "HitObjectRecordHitMotion": f"<- {_HIT} uint32 {_RAY} float32 attributes",
            "HitObjectRecordHitWithIndex": f"<- {_HIT} {_RAY} attributes",
            "HitObjectRecordHitWithIndexMotion": f"<- {_HIT} {_RAY} float32 attributes",
            "HitObjectRecordFromQuery": "<- hit query int32 attributes",
            "HitObjectRecordEmpty HitObjectExecuteShader": "<- hit payload",
            "HitObjectGetAttributes": "<- hit attributes",
            "HitObjectSetShaderBindingTableRecordIndex": "<- hit int32",
        },
        _TRACING.check,
    ),
    **signatures(
        "ray",
        {
            "HitObjectRecordMissNV HitObjectRecordMissMotionNV": f"<- hit uint32 {_RAY} float32",
            "HitObjectRecordMissEXT HitObjectRecordMissMotionEXT": f"<- hit int32 uint32 {_RAY} float32",
        },
        _TRACING.check,
        _NAMED,
    ),
    **_rules(
        {
            "ReorderThreadWithHint": "<- int32 int32",
            "ReorderThreadWithHitObject": "<- hit int32 int32",
            "HitObjectReorderExecuteShader": "<- hit payload int32 int32",
            "HitObjectTraceReorderExecute": f"<- {_HIT_TRACE} payload int32 int32",
            "HitObjectTraceMotionReorderExecute": f"<- {_HIT_TRACE} float32 payload int32 int32",
        },
        _reorder,
    ),
    **_rules({"TraceRay": f"<- {_TRACE} payload"}, _trace),
    **_rules(
        {"RayQueryInitialize": f"<- query structure int32 int32 {_RAY}"},
        lambda context, inst: _check_flags(context, inst, inst.args[2]),
    ),
    **_rules({"ReportIntersection": "bool <- float32 uint32"}, Stages("IntersectionKHR", "ray.stage").check),
    **signatures(
        "ray",
        {"ExecuteCallableKHR": "<- uint32 data"},
        Stages(TRACING_MODELS + " CallableKHR", "ray.stage").check,
        _NAMED,
    ),
    **dict.fromkeys([op.IgnoreIntersectionKHR, op.TerminateRayKHR], Stages("AnyHitKHR", "ray.stage").check),
}
