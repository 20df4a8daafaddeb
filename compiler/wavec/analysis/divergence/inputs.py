"""What is known about a stage's inputs. One that is not listed is divergent."""

from typing import Final, final

from wavec.analysis.divergence.affine import NO_STRIDE
from wavec.analysis.divergence.scopes import LANE, QUAD, SUBGROUP, WORKGROUP
from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import execution_model, function_named, mode_kind
from wavec.ir.types import UNKNOWN, decorated_number, integer_value
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Decoration, ExecutionMode, ExecutionModel
from wavec.spirv.grammar import enumerant_name

ANY_WAVE: Final = 1 << 30
"""As a wave size, it assumes nothing of which invocations form a wave, or in what order. No row or cluster fills it."""

_ANY_STAGE: Final = -1
# A stage, the scope across which some built-ins are uniform there, and those built-ins.
_ROWS: Final[list[tuple[int, int, list[int]]]] = [
    (_ANY_STAGE, WORKGROUP, [BuiltIn.NumWorkgroups, BuiltIn.WorkgroupSize, BuiltIn.WorkgroupId, BuiltIn.NumSubgroups]),
    (_ANY_STAGE, WORKGROUP, [BuiltIn.WorkDim, BuiltIn.GlobalSize, BuiltIn.GlobalOffset, BuiltIn.SubgroupMaxSize]),
    (_ANY_STAGE, WORKGROUP, [BuiltIn.EnqueuedWorkgroupSize, BuiltIn.NumEnqueuedSubgroups, BuiltIn.LaunchSizeKHR]),
    (_ANY_STAGE, WORKGROUP, [BuiltIn.BaseVertex, BuiltIn.BaseInstance, BuiltIn.DrawIndex, BuiltIn.DeviceIndex]),
    (_ANY_STAGE, WORKGROUP, [BuiltIn.PatchVertices, BuiltIn.MeshViewCountNV, BuiltIn.MeshViewIndicesNV]),
    (_ANY_STAGE, WORKGROUP, [BuiltIn.WarpsPerSMNV, BuiltIn.SMCountNV]),
    (_ANY_STAGE, WORKGROUP, [BuiltIn.CoreCountARM, BuiltIn.CoreMaxIDARM, BuiltIn.WarpMaxIDARM]),
    (_ANY_STAGE, SUBGROUP, [BuiltIn.SubgroupSize, BuiltIn.SubgroupId]),
    (_ANY_STAGE, SUBGROUP, [BuiltIn.WarpIDNV, BuiltIn.SMIDNV, BuiltIn.CoreIDARM, BuiltIn.WarpIDARM]),
    (ExecutionModel.GLCompute, WORKGROUP, [BuiltIn.SubgroupSize]),
    (ExecutionModel.TaskEXT, WORKGROUP, [BuiltIn.SubgroupSize, BuiltIn.ViewIndex]),
    (ExecutionModel.MeshEXT, WORKGROUP, [BuiltIn.SubgroupSize, BuiltIn.ViewIndex]),
    # A quad lies in one primitive, but a wave may hold several.
    (ExecutionModel.Fragment, QUAD, [BuiltIn.PrimitiveId, BuiltIn.FrontFacing, BuiltIn.Layer, BuiltIn.ViewportIndex]),
    (ExecutionModel.Fragment, QUAD, [BuiltIn.ViewIndex, BuiltIn.ShadingRateKHR, BuiltIn.FragSizeEXT]),
]
_REACH: Final = {(stage, built_in): scope for stage, scope, built_ins in _ROWS for built_in in built_ins}
_PER_PRIMITIVE: Final = (Decoration.Flat, Decoration.PerPrimitiveEXT, Decoration.PerVertexKHR)


@final
class InputStrides:
    """A variable that several entry points share gets what holds in all of them."""

    def __init__(self, module: Module, wave_size: int, scope: int) -> None:
        self._scope = scope
        self._lanes = 4 if scope == QUAD else wave_size if scope == SUBGROUP else 0  # 0 for a whole workgroup.
        self._shapes: dict[Inst, list[int]] = {}
        self._tiled: set[Inst] = set()  # Entry functions whose quads are squares of the workgroup.
        self._known: dict[Inst, list[int]] = {}
        for mode in module.execution_modes:
            kind = mode_kind(mode)
            if kind == ExecutionMode.LocalSize:
                self._shapes[function_named(mode)] = mode.literals[1:]
            elif kind == ExecutionMode.LocalSizeId:
                self._shapes[function_named(mode)] = [integer_value(size) for size in mode.args[1:]]
            elif kind == ExecutionMode.DerivativeGroupQuadsKHR:
                self._tiled.add(function_named(mode))
        self._shape_override: list[int] | None = None
        for inst in module.globals:
            if inst.op != op.Variable and decorated_number(inst, Decoration.BuiltIn) == BuiltIn.WorkgroupSize:
                sizes = [integer_value(size) for size in inst.args]
                self._shape_override = sizes if len(sizes) == 3 else [UNKNOWN] * 3
        for entry_point in module.entry_points:
            for variable in entry_point.args[1:]:
                strides = self._in_entry_point(variable, entry_point)
                if self._known.setdefault(variable, strides) != strides:
                    self._known[variable] = [NO_STRIDE]

    def strides(self, variable: Inst) -> list[int]:
        """One for each component, or a single one for all of them."""
        return self._known.get(variable) or [NO_STRIDE]

    def workgroup_shape(self) -> list[int] | None:
        """None unless it is known, and the same for all entry points that have one."""
        shapes = list(self._shapes.values()) if self._shape_override is None else [self._shape_override]
        return shapes[0] if shapes and min(shapes[0]) > 0 and all(shape == shapes[0] for shape in shapes) else None

    def _in_entry_point(self, variable: Inst, entry_point: Inst) -> list[int]:
        built_in = decorated_number(variable, Decoration.BuiltIn)
        stage, function = execution_model(entry_point), function_named(entry_point)
        if built_in == BuiltIn.LocalInvocationId or built_in == BuiltIn.GlobalInvocationId:
            shape = self._shape_override or self._shapes.get(function) or [UNKNOWN] * 3
            if function in self._tiled:
                return [0 if size == 1 else NO_STRIDE for size in shape]
            return [self._axis_stride(shape, axis) for axis in range(3)]
        if built_in == BuiltIn.LocalInvocationIndex:
            return [NO_STRIDE if function in self._tiled else 1]
        if built_in == BuiltIn.SubgroupLocalInvocationId:
            return [1 if self._scope <= SUBGROUP and self._lanes != ANY_WAVE else NO_STRIDE]
        reach = _REACH.get((stage, built_in)) or _REACH.get((_ANY_STAGE, built_in), LANE)
        if built_in == UNKNOWN and stage == ExecutionModel.Fragment and _is_per_primitive(variable):
            reach = QUAD
        return [0 if self._scope <= reach else NO_STRIDE]

    def _axis_stride(self, shape: list[int], axis: int) -> int:
        """The id along an axis is `index // step % size`, and a wave starts at a multiple of its own size."""
        size = shape[axis]
        step = 1
        for lower in shape[:axis]:
            step *= max(lower, 1)  # An unknown size makes the real step a multiple of this.
        if size == 1 or (self._lanes and step % self._lanes == 0):
            return 0
        if any(lower != 1 for lower in shape[:axis]):
            return NO_STRIDE
        fills_waves = self._lanes > 0 and size > 0 and size % self._lanes == 0
        return 1 if fills_waves or all(higher == 1 for higher in shape[axis + 1 :]) else NO_STRIDE


def _is_per_primitive(variable: Inst) -> bool:
    return any(variable.has_decoration(kind) for kind in _PER_PRIMITIVE)


def why_input_varies(variable: Inst) -> str:
    built_in = decorated_number(variable, Decoration.BuiltIn)
    if built_in != UNKNOWN:
        return f"the built-in {enumerant_name('BuiltIn', built_in)} can differ between lanes"
    if _is_per_primitive(variable):
        return "it reads a per-primitive input, and a wave can hold several primitives"
    return "it reads an input, of which each lane has its own"
