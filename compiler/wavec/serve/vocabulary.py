"""SPIR-V's numbers and wavec's names, for workers that must read a module's declarations without compiling it."""

from wavec.ir.subgroup_size import RECORD_PREFIX
from wavec.ir.summary import stage_name
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, StorageClass

__all__ = [
    "RECORD_PREFIX",
    "BuiltIn",
    "Capability",
    "Decoration",
    "Dim",
    "ExecutionMode",
    "ExecutionModel",
    "StorageClass",
    "op",
    "stage_name",
]
