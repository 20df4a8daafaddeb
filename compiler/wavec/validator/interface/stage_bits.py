"""Execution models as bits, so that a set of them is one integer."""

from typing import Final

from wavec.spirv.enums import ExecutionModel
from wavec.spirv.grammar import enumerant_name

VERTEX: Final = 1 << 0
TESS_CONTROL: Final = 1 << 1
TESS_EVALUATION: Final = 1 << 2
GEOMETRY: Final = 1 << 3
FRAGMENT: Final = 1 << 4
COMPUTE: Final = 1 << 5
KERNEL: Final = 1 << 6
TASK_NV: Final = 1 << 7
MESH_NV: Final = 1 << 8
TASK_EXT: Final = 1 << 9
MESH_EXT: Final = 1 << 10
RAY_GENERATION: Final = 1 << 11
INTERSECTION: Final = 1 << 12
ANY_HIT: Final = 1 << 13
CLOSEST_HIT: Final = 1 << 14
MISS: Final = 1 << 15
CALLABLE: Final = 1 << 16
UNLISTED: Final = 1 << 17  # Any model that a later grammar adds.

ALL: Final = (1 << 18) - 1
TESSELLATION: Final = TESS_CONTROL | TESS_EVALUATION
TASK: Final = TASK_NV | TASK_EXT
MESH: Final = MESH_NV | MESH_EXT
WORKGROUP: Final = COMPUTE | TASK | MESH
HIT: Final = INTERSECTION | ANY_HIT | CLOSEST_HIT
RAY: Final = RAY_GENERATION | HIT | MISS | CALLABLE

STAGE_OF: Final = {
    ExecutionModel.Vertex: VERTEX,
    ExecutionModel.TessellationControl: TESS_CONTROL,
    ExecutionModel.TessellationEvaluation: TESS_EVALUATION,
    ExecutionModel.Geometry: GEOMETRY,
    ExecutionModel.Fragment: FRAGMENT,
    ExecutionModel.GLCompute: COMPUTE,
    ExecutionModel.Kernel: KERNEL,
    ExecutionModel.TaskNV: TASK_NV,
    ExecutionModel.MeshNV: MESH_NV,
    ExecutionModel.TaskEXT: TASK_EXT,
    ExecutionModel.MeshEXT: MESH_EXT,
    ExecutionModel.RayGenerationKHR: RAY_GENERATION,
    ExecutionModel.IntersectionKHR: INTERSECTION,
    ExecutionModel.AnyHitKHR: ANY_HIT,
    ExecutionModel.ClosestHitKHR: CLOSEST_HIT,
    ExecutionModel.MissKHR: MISS,
    ExecutionModel.CallableKHR: CALLABLE,
}


def stage_names(stages: int) -> str:
    return ", ".join([enumerant_name("ExecutionModel", model) for model, stage in STAGE_OF.items() if stage & stages])
