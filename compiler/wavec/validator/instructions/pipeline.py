"""Geometry, mesh and fragment instructions, and the few that belong to no topic."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import execution_scope
from wavec.ir.types import UNKNOWN, storage_class
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel, Scope, StorageClass
from wavec.spirv.grammar import KINDS
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.allowed_stages import Stages
from wavec.validator.instructions.conversion import ADDRESS
from wavec.validator.instructions.scopes import scope_value
from wavec.validator.instructions.shapes import OperandShape, refuse
from wavec.validator.instructions.signatures import each, signatures

_FRAGMENT: Final = Stages("Fragment", "fragment.stage")
_ONLY_FRAGMENT: Final = frozenset([ExecutionModel.Fragment])
_INTERLOCK_MODES: Final = frozenset(
    [mode.value for mode in KINDS["ExecutionMode"].by_value.values() if "Interlock" in mode.name]
)
_INTEGERS: Final = OperandShape("int*")
_BOOLEANS: Final = OperandShape("bool*")
_NAMED: Final = {
    "ticks": ADDRESS,
    "exact": OperandShape(
        "a scalar or vector of integers or booleans",
        lambda value: _INTEGERS.fits(value, value) or _BOOLEANS.fits(value, value),
    ),
    "payload": OperandShape(
        "a TaskPayloadWorkgroupEXT variable",
        lambda value: (
            value.op in (op.Variable, op.UntypedVariableKHR)
            and storage_class(value.type) == StorageClass.TaskPayloadWorkgroupEXT
        ),
    ),
}


def _interlock(context: Context, inst: Inst) -> None:
    _FRAGMENT.check(context, inst)
    message = "the entry point needs one of the interlock execution modes"
    context.require_mode(inst, _ONLY_FRAGMENT, _INTERLOCK_MODES, "fragment.interlock", message)


def _clock(context: Context, inst: Inst) -> None:
    scope = scope_value(context, inst, execution_scope(inst))
    if context.vulkan and scope != UNKNOWN and scope != Scope.Subgroup and scope != Scope.Device:
        refuse(context, inst, "clock.scope", "a clock's scope must be Subgroup or Device", "OpReadClockKHR-04652")


def _undefined(context: Context, inst: Inst) -> None:
    if inst.result_type().op == op.TypeVoid:
        refuse(context, inst, "undef.void", "there is no undefined value of type void")


RULES: Final[dict[int, Rule]] = {
    **signatures(
        "primitive",
        {"EmitVertex EndPrimitive EmitStreamVertex EndStreamPrimitive": "<- int/constant"},
        Stages("Geometry", "primitive.stage").check,
    ),
    **signatures(
        "mesh", {"EmitMeshTasksEXT": "<- uint32 uint32 uint32 payload"}, Stages("TaskEXT", "mesh.stage").check, _NAMED
    ),
    **signatures("mesh", {"SetMeshOutputsEXT": "<- uint32 uint32"}, Stages("MeshEXT", "mesh.stage").check),
    **each("Kill TerminateInvocation DemoteToHelperInvocation", _FRAGMENT.check),
    **each("BeginInvocationInterlockEXT EndInvocationInterlockEXT", _interlock),
    **signatures(
        "fragment",
        {
            "IsHelperInvocationEXT": "bool",
            "DepthAttachmentReadEXT": "float32 <- int32",
            "StencilAttachmentReadEXT": "int32 <- int32",
        },
        _FRAGMENT.check,
    ),
    **signatures("clock", {"ReadClockKHR": "ticks"}, _clock, _NAMED),
    **signatures("hint", {"AssumeTrueKHR": "<- bool", "ExpectKHR": "exact <- result result"}, None, _NAMED),
    op.Undef: _undefined,
}
