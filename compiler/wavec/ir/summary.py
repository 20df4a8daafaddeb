"""Facts about a module that go into reports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug, is_non_semantic
from wavec.ir.module import Module
from wavec.ir.operands import execution_model
from wavec.ir.source import printable
from wavec.ir.subgroup_size import EVERY_ENTRY_POINT, recorded_subjects, required_size
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel
from wavec.spirv.grammar import enumerant_name

if TYPE_CHECKING:
    from wavec.records.results import EntryPoint

_STAGES: Final = {
    ExecutionModel.Vertex: "vertex",
    ExecutionModel.TessellationControl: "tessellation-control",
    ExecutionModel.TessellationEvaluation: "tessellation-evaluation",
    ExecutionModel.Geometry: "geometry",
    ExecutionModel.Fragment: "fragment",
    ExecutionModel.GLCompute: "compute",
    ExecutionModel.Kernel: "kernel",
    ExecutionModel.TaskNV: "task",
    ExecutionModel.TaskEXT: "task",
    ExecutionModel.MeshNV: "mesh",
    ExecutionModel.MeshEXT: "mesh",
    ExecutionModel.RayGenerationKHR: "ray-generation",
    ExecutionModel.IntersectionKHR: "intersection",
    ExecutionModel.AnyHitKHR: "any-hit",
    ExecutionModel.ClosestHitKHR: "closest-hit",
    ExecutionModel.MissKHR: "miss",
    ExecutionModel.CallableKHR: "callable",
}


def stage_name(model: int) -> str:
    return _STAGES.get(model) or enumerant_name("ExecutionModel", model)


def entry_point_name(entry_point: Inst) -> str:
    return printable(entry_point.literals[1:])


def stage_and_name(entry_point: Inst) -> str:
    """What tells an entry point from the others of its module."""
    return f"{stage_name(execution_model(entry_point))} {entry_point_name(entry_point)}"


def entry_points_of(module: Module) -> tuple[EntryPoint, ...]:
    from wavec.records.results import EntryPoint  # It loads `dataclasses`: see errors.py.

    size, subjects = required_size(module), recorded_subjects(module)
    return tuple(
        [
            EntryPoint(
                name=entry_point_name(inst),
                stage=stage_name(execution_model(inst)),
                required_subgroup_size=size
                if EVERY_ENTRY_POINT in subjects or stage_and_name(inst) in subjects
                else None,
            )
            for inst in module.entry_points
        ]
    )


def count_instructions(module: Module) -> int:
    """The parameters, labels and instructions of all functions, less debug and non-semantic ones."""
    count = 0
    for function in module.functions:
        count += len(function.parameters) + len(function.blocks)
        for block in function.blocks:
            inst = block.first
            while inst is not None:
                if inst.op != op.ExtInst or not (is_debug(module, inst) or is_non_semantic(module, inst)):
                    count += 1
                inst = inst.next
    return count
