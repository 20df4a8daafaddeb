"""Instructions that only some execution models may reach."""

from __future__ import annotations

from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.operands import execution_model
from wavec.spirv import op
from wavec.spirv.enums import ExecutionMode, ExecutionModel
from wavec.spirv.grammar import KINDS, enumerants
from wavec.validator.context import Context

RAY_MODELS: Final = "RayGenerationKHR IntersectionKHR AnyHitKHR ClosestHitKHR MissKHR CallableKHR"
TRACING_MODELS: Final = "RayGenerationKHR ClosestHitKHR MissKHR"
WORKGROUP_MODELS: Final = "GLCompute TaskNV MeshNV TaskEXT MeshEXT"


@final
class Stages:
    """The models in `names`, or with `not` before them all the others, are the ones that allow `subject`."""

    def __init__(self, names: str, code: str, subject: str = "this instruction", vuid: str | None = None) -> None:
        listed = names.removeprefix("not ").split()
        self.models = frozenset(enumerants("ExecutionModel", names.removeprefix("not ")))
        self.message = f"{subject} is allowed only in {', '.join(listed)} shaders"
        if names.startswith("not "):
            self.models = frozenset(KINDS["ExecutionModel"].by_value) - self.models
            self.message = f"{subject} is not allowed in {', '.join(listed)} shaders"
        self.code = code
        self.vuid = vuid

    def allow_module(self, context: Context) -> bool:
        """A quick answer for the usual module, which has one entry point. False means that it depends."""
        return _sole_model(context) in self.models

    def check(self, context: Context, inst: Inst) -> None:
        if not self.allow_module(context):
            context.limit_models(inst, self.models, self.code, self.message, self.vuid)


def _sole_model(context: Context) -> int:
    entry_points = context.module.entry_points
    return execution_model(entry_points[0]) if len(entry_points) == 1 and entry_points[0].op == op.EntryPoint else -1


_DERIVATIVES: Final = Stages("Fragment GLCompute MeshEXT TaskEXT", "derivative.stage", "taking a derivative")
_NEED_GROUPS: Final = frozenset([ExecutionModel.GLCompute, ExecutionModel.MeshEXT, ExecutionModel.TaskEXT])
_GROUP_MODES: Final = frozenset([ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR])


def needs_derivatives(context: Context, inst: Inst, has_default_group: bool = False) -> None:
    if _sole_model(context) != ExecutionModel.Fragment:
        _DERIVATIVES.check(context, inst)
        if has_default_group:
            return
        message = "outside fragment shaders a derivative needs DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR"
        context.require_mode(inst, _NEED_GROUPS, _GROUP_MODES, "derivative.mode", message)
