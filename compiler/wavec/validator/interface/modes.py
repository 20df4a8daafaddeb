"""Execution modes, and the memory and addressing model."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import (
    addressing_model,
    decoration_value,
    function_named,
    memory_model_kind,
    mode_kind,
    mode_value,
    target_of,
)
from wavec.ir.types import UNKNOWN, bit_width, integer_value, is_op
from wavec.spirv import grammar, op
from wavec.spirv.enums import (
    AddressingModel,
    BuiltIn,
    Capability,
    Decoration,
    ExecutionMode,
    FPFastMathMode,
    MemoryModel,
)
from wavec.spirv.grammar import KINDS, enumerant_name, enumerants
from wavec.spirv.opcode_traits import IS_CONSTANT
from wavec.validator.interface import stage_bits
from wavec.validator.interface.decorations import check_fast_math_flags
from wavec.validator.interface.stage_bits import stage_names
from wavec.validator.interface.survey import EntryPoint, InterfaceSurvey

_DEPTH: Final = "DepthGreater DepthLess DepthUnchanged"
_SPACING: Final = "SpacingEqual SpacingFractionalEven SpacingFractionalOdd"
_STENCIL_FRONT: Final = "StencilRefUnchangedFrontAMD StencilRefGreaterFrontAMD StencilRefLessFrontAMD"
_STENCIL_BACK: Final = "StencilRefUnchangedBackAMD StencilRefGreaterBackAMD StencilRefLessBackAMD"
_INTERLOCK: Final = (
    "PixelInterlockOrderedEXT PixelInterlockUnorderedEXT SampleInterlockOrderedEXT SampleInterlockUnorderedEXT "
    "ShadingRateInterlockOrderedEXT ShadingRateInterlockUnorderedEXT"
)
_LIMITED_MODES: Final = (
    (stage_bits.GEOMETRY, "Invocations InputPoints InputLines InputLinesAdjacency InputTrianglesAdjacency"),
    (stage_bits.GEOMETRY, "OutputLineStrip OutputTriangleStrip"),
    (stage_bits.GEOMETRY | stage_bits.MESH, "OutputPoints"),
    (stage_bits.GEOMETRY | stage_bits.TESSELLATION, "Triangles"),
    (stage_bits.GEOMETRY | stage_bits.TESSELLATION | stage_bits.MESH, "OutputVertices"),
    (stage_bits.TESSELLATION, f"{_SPACING} VertexOrderCw VertexOrderCcw PointMode Quads Isolines"),
    (stage_bits.MESH, "OutputLinesEXT OutputTrianglesEXT OutputPrimitivesEXT"),
    (stage_bits.FRAGMENT, f"{_DEPTH} {_STENCIL_FRONT} {_STENCIL_BACK} {_INTERLOCK} DepthReplacing RequireFullQuadsKHR"),
    (stage_bits.FRAGMENT, "PixelCenterInteger OriginUpperLeft OriginLowerLeft EarlyFragmentTests"),
    (stage_bits.FRAGMENT, "EarlyAndLateFragmentTestsAMD NonCoherentColorAttachmentReadEXT"),
    (stage_bits.FRAGMENT, "NonCoherentDepthAttachmentReadEXT NonCoherentStencilAttachmentReadEXT"),
    (stage_bits.FRAGMENT, "PostDepthCoverage StencilRefReplacingEXT"),
    (stage_bits.FRAGMENT | stage_bits.COMPUTE, "QuadDerivativesKHR"),
    (stage_bits.KERNEL, "LocalSizeHint LocalSizeHintId VecTypeHint ContractionOff"),
    (stage_bits.KERNEL | stage_bits.WORKGROUP, "LocalSize LocalSizeId"),
)
_STAGES_OF_MODE: Final = {
    mode: allowed for allowed, names in _LIMITED_MODES for mode in enumerants("ExecutionMode", names)
}
_VULKAN_STAGES_OF_MODE: Final = {
    **_STAGES_OF_MODE,
    ExecutionMode.NonCoherentTileAttachmentReadQCOM: stage_bits.FRAGMENT,
    ExecutionMode.TileShadingRateQCOM: stage_bits.COMPUTE,
}

# An entry point of these stages has at most one mode of each group; exactly one where the group is required.
_CHOICES: Final = [
    (stage, required, enumerants("ExecutionMode", names))
    for stage, required, names in (
        (stage_bits.FRAGMENT, True, "OriginUpperLeft OriginLowerLeft"),
        (stage_bits.FRAGMENT, False, _DEPTH),
        (stage_bits.FRAGMENT, False, _INTERLOCK),
        (stage_bits.FRAGMENT, False, _STENCIL_FRONT),
        (stage_bits.FRAGMENT, False, _STENCIL_BACK),
        (stage_bits.TESSELLATION, False, _SPACING),
        (stage_bits.TESSELLATION, False, "Triangles Quads Isolines"),
        (stage_bits.TESSELLATION, False, "VertexOrderCw VertexOrderCcw"),
        (stage_bits.GEOMETRY, True, "InputPoints InputLines InputLinesAdjacency Triangles InputTrianglesAdjacency"),
        (stage_bits.GEOMETRY, True, "OutputPoints OutputLineStrip OutputTriangleStrip"),
        (stage_bits.MESH_EXT, True, "OutputPoints OutputLinesEXT OutputTrianglesEXT"),
        (stage_bits.MESH_EXT, True, "OutputVertices"),
        (stage_bits.MESH_EXT, True, "OutputPrimitivesEXT"),
    )
]
_ONCE_PER_FLOAT_TYPE: Final = frozenset(
    enumerants(
        "ExecutionMode",
        "DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ FPFastMathDefault "
        "RoundingModeRTPINTEL RoundingModeRTNINTEL FloatingPointModeALTINTEL FloatingPointModeIEEEINTEL",
    )
)
_TAKES_IDS: Final = frozenset(
    [
        mode
        for mode, entry in KINDS["ExecutionMode"].by_value.items()
        if any(operand.kind.form == grammar.ID for operand in entry.operands)
    ]
)
_MESH_LIMITS: Final = [ExecutionMode.OutputVertices, ExecutionMode.OutputPrimitivesEXT]
_FAST_MATH_FLAGS: Final[int] = sum(KINDS["FPFastMathMode"].by_value)


def check_memory_model(survey: InterfaceSurvey) -> None:
    for inst in survey.module.preamble:
        if inst.op == op.MemoryModel:
            addressing = addressing_model(inst)
            if memory_model_kind(inst) != MemoryModel.Vulkan and survey.context.has(Capability.VulkanMemoryModel):
                survey.error(inst, "memory-model.capability", "the VulkanMemoryModel capability needs the Vulkan model")
            if survey.vulkan and addressing not in (AddressingModel.Logical, AddressingModel.PhysicalStorageBuffer64):
                message = "Vulkan addresses memory with Logical or PhysicalStorageBuffer64"
                survey.error(inst, "memory-model.addressing", message, "None-04635")


def check_modes(survey: InterfaceSurvey) -> None:
    """Also fills in `EntryPoint.modes`."""
    first_entry: dict[Inst, EntryPoint] = {}
    stages_of: dict[Inst, int] = {}
    for entry in survey.entries:
        first = first_entry.setdefault(entry.target, entry)
        entry.modes = {} if first is entry else first.modes
        stages_of[entry.target] = stages_of.get(entry.target, 0) | entry.stage
    float_modes: set[tuple[int, int, int]] = set()
    for inst in survey.module.execution_modes:
        function, mode = function_named(inst), mode_kind(inst)
        if function not in first_entry:
            survey.error(inst, "mode.entry-point", f"%{function.id} is not an entry point")
            continue
        modes = first_entry[function].modes
        repeated = mode in modes
        if mode in _ONCE_PER_FLOAT_TYPE:
            key = (function.id, mode, inst.args[1].id if len(inst.args) > 1 else mode_value(inst))
            repeated = key in float_modes
            float_modes.add(key)
        modes[mode] = inst
        if repeated:
            survey.error(inst, "mode.repeated", f"the entry point already has this {_name(mode)} mode")
        _check_mode(survey, inst, stages_of[function])

    size_constant: Inst | None = None
    for annotation in survey.builtins:
        if annotation.literals[-1] == BuiltIn.WorkgroupSize and annotation.op == op.Decorate:
            size_constant = target_of(annotation)
    for entry in survey.entries:
        if entry.inst.op == op.EntryPoint:
            _check_choices(survey, entry)
            if size_constant is not None or entry.stage & (stage_bits.WORKGROUP | stage_bits.KERNEL):
                _check_workgroup_size(survey, entry, size_constant)
    if float_modes:
        _check_fast_math_overrides(survey)
    if survey.stages_of(survey.everyone) & stage_bits.MESH_EXT:
        _check_mesh_counts(survey)


def _check_mode(survey: InterfaceSurvey, inst: Inst, present: int) -> None:
    mode, environment = mode_kind(inst), survey.context.environment
    allowed = (_VULKAN_STAGES_OF_MODE if survey.vulkan else _STAGES_OF_MODE).get(mode, stage_bits.ALL)
    if (mode in _TAKES_IDS) != (inst.op == op.ExecutionModeId):
        needed = "OpExecutionMode" if inst.op == op.ExecutionModeId else "OpExecutionModeId"
        survey.error(inst, "mode.form", f"{_name(mode)} must be declared with {needed}")
    elif present & ~allowed:
        message = (
            f"{_name(mode)} is for {stage_names(allowed)}, but the function is a {stage_names(present & ~allowed)}"
        )
        survey.error(inst, "mode.model", message + " entry point")
    elif mode == ExecutionMode.FPFastMathDefault:
        _check_fast_math_default(survey, inst)
    elif inst.op == op.ExecutionModeId:
        if (
            not all(IS_CONSTANT[operand.op] for operand in inst.args[1:])
            and mode != ExecutionMode.MaximumRegistersIdINTEL
        ):
            survey.error(inst, "mode.operand", f"the operands of {_name(mode)} must be constants")
        elif mode == ExecutionMode.OpacityMicromapIdKHR and not is_op(inst.args[1].type, op.TypeBool):
            survey.error(inst, "mode.operand", "the operand of OpacityMicromapIdKHR must be a boolean")
        elif mode == ExecutionMode.LocalSizeId and 0 < environment.vulkan_version < 0x10300:
            if "--allow-localsizeid" not in environment.flags:
                survey.error(inst, "mode.environment", "LocalSizeId needs Vulkan 1.3 or --allow-localsizeid")
    elif not survey.vulkan:
        return
    elif mode == ExecutionMode.OriginLowerLeft or mode == ExecutionMode.PixelCenterInteger:
        rule = "OriginLowerLeft-04653" if mode == ExecutionMode.OriginLowerLeft else "PixelCenterInteger-04654"
        survey.error(inst, "mode.environment", f"Vulkan has no {_name(mode)} mode", rule)
    elif mode == ExecutionMode.OutputVertices or mode == ExecutionMode.OutputPrimitivesEXT:
        if present & stage_bits.MESH_EXT and mode_value(inst) == 0:
            rule = "MeshEXT-07330" if mode == ExecutionMode.OutputVertices else "MeshEXT-07331"
            survey.error(inst, "mode.operand", f"{_name(mode)} of a mesh shader must be at least 1", rule)
    elif mode == ExecutionMode.TileShadingRateQCOM:
        if inst.literals[1] & (inst.literals[1] - 1) or inst.literals[2] & (inst.literals[2] - 1):
            survey.error(inst, "mode.operand", "the x and y rates must be powers of two")


def _check_choices(survey: InterfaceSurvey, entry: EntryPoint) -> None:
    modes = entry.modes
    for stage, required, group in _CHOICES:
        if stage & entry.stage and (required or len(modes) > 1):
            count = 0
            for mode in group:
                count += int(mode in modes)
            if count > 1:
                names = " and ".join([_name(mode) for mode in group if mode in modes])
                survey.error(entry.inst, "mode.conflict", f"the modes {names} exclude each other")
            elif required and not count:
                names = " or ".join([_name(mode) for mode in group])
                survey.error(entry.inst, "mode.missing", f"{entry.describe()} needs the mode {names}")
    if survey.vulkan and survey.context.has(Capability.TileShadingQCOM):
        if not entry.stage & (stage_bits.FRAGMENT | stage_bits.COMPUTE):
            survey.error(entry.inst, "mode.model", "tile shading is for fragment and compute shaders only")
        elif ExecutionMode.TileShadingRateQCOM in modes:
            if ExecutionMode.LocalSize in modes or ExecutionMode.LocalSizeId in modes:
                survey.error(entry.inst, "mode.conflict", "TileShadingRateQCOM takes the place of a local size")


def _check_workgroup_size(survey: InterfaceSurvey, entry: EntryPoint, constant: Inst | None) -> None:
    modes = entry.modes
    literal, by_id = modes.get(ExecutionMode.LocalSize), modes.get(ExecutionMode.LocalSizeId)
    if constant is not None:  # It overrides the modes.
        if constant.op == op.ConstantComposite and len(constant.args) == 3:
            _check_dimensions(survey, entry, constant, [integer_value(operand) for operand in constant.args])
        return
    if literal is not None:
        _check_dimensions(survey, entry, literal, literal.literals[1:])
    if by_id is not None:
        _check_dimensions(survey, entry, by_id, [integer_value(operand) for operand in by_id.args[1:]])
    elif literal is None and survey.vulkan and ExecutionMode.TileShadingRateQCOM not in modes:
        message = f"{entry.describe()} needs LocalSize, LocalSizeId or a WorkgroupSize constant"
        survey.error(entry.inst, "mode.missing", message, "None-10685")


def _check_dimensions(survey: InterfaceSurvey, entry: EntryPoint, inst: Inst, size: list[int]) -> None:
    x, y, z = size
    if x == UNKNOWN or y == UNKNOWN or z == UNKNOWN:
        return
    if x == 0 or y == 0 or z == 0:
        problem, rule = "is empty", ""
    elif ExecutionMode.DerivativeGroupQuadsKHR in entry.modes and (x % 2 or y % 2):
        problem, rule = "cannot be split into quads of 2 by 2", "DerivativeGroupQuadsKHR-10151"
    elif ExecutionMode.DerivativeGroupLinearKHR in entry.modes and x * y * z % 4:
        problem, rule = "cannot be split into derivative groups of 4", "DerivativeGroupLinearKHR-10152"
    else:
        return
    survey.error(inst, "mode.workgroup-size", f"a workgroup of {x} by {y} by {z} {problem}", rule)


def _check_mesh_counts(survey: InterfaceSurvey) -> None:
    for inst in survey.module.input:
        entries = survey.entries_reaching(inst) if inst.op == op.SetMeshOutputsEXT else 0
        while entries:
            modes = survey.first_of(entries).modes
            entries &= entries - 1
            for operand, mode in zip(inst.args, _MESH_LIMITS, strict=True):
                if mode in modes and integer_value(operand) > mode_value(modes[mode]):
                    limit = f"{_name(mode)} {mode_value(modes[mode])}"
                    survey.error(inst, "mesh.count", f"the count %{operand.id} is more than the declared {limit}")


def _check_fast_math_default(survey: InterfaceSurvey, inst: Inst) -> None:
    flags = integer_value(inst.args[2]) if bit_width(inst.args[2].type) == 32 else UNKNOWN
    if not is_op(inst.args[1], op.TypeFloat):
        survey.error(inst, "mode.operand", "FPFastMathDefault applies to a scalar float type")
    elif flags == UNKNOWN:
        survey.error(inst, "mode.operand", "the fast-math flags must be a 32-bit integer OpConstant")
    elif flags & ~_FAST_MATH_FLAGS or flags & FPFastMathMode.Fast:
        survey.error(inst, "mode.operand", f"{flags:#x} is not a set of fast-math flags without Fast")
    else:
        check_fast_math_flags(survey, inst, flags)


def _check_fast_math_overrides(survey: InterfaceSurvey) -> None:
    """FPFastMathDefault replaces the older ways to control float freedoms."""
    with_default = 0
    for index, entry in enumerate(survey.entries):
        if ExecutionMode.FPFastMathDefault in entry.modes:
            with_default |= 1 << index
            for mode in (ExecutionMode.ContractionOff, ExecutionMode.SignedZeroInfNanPreserve):
                if mode in entry.modes:
                    survey.error(entry.inst, "mode.conflict", f"FPFastMathDefault and {_name(mode)} exclude each other")
    for inst in survey.module.input if with_default else []:
        if inst.decorations is not None:
            flags = inst.decoration(Decoration.FPFastMathMode)
            fast = flags is not None and decoration_value(flags) & FPFastMathMode.Fast != 0
            if fast or inst.has_decoration(Decoration.NoContraction):
                entries = survey.entries_using(inst) if inst.block is None else survey.entries_reaching(inst)
                if entries & with_default:
                    message = f"an entry point with FPFastMathDefault cannot use {'Fast' if fast else 'NoContraction'}"
                    survey.error(inst, "mode.fast-math", message)


def _name(mode: int) -> str:
    return enumerant_name("ExecutionMode", mode)
