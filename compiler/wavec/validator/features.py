"""Versions, capabilities and extensions: a module may use only what it declares and its environment offers."""

from __future__ import annotations

from typing import Final, final

from wavec.errors import unknown
from wavec.ir.core import Inst
from wavec.spirv import op
from wavec.spirv.enums import Capability
from wavec.spirv.grammar import CORE, KINDS, Entry
from wavec.spirv.opcode_traits import opcode_set, opcodes_named
from wavec.spirv.words import (
    MAX_ID_BOUND,
    SPIRV_1_0,
    SPIRV_1_3,
    SPIRV_1_4,
    SPIRV_1_6,
    decode_string,
    version_text,
)
from wavec.validator.context import Context
from wavec.validator.types import STORES_16_BITS

_CAPABILITIES: Final = KINDS["Capability"]

# Facts that the grammar does not hold.
_NOT_CORE_IN_VULKAN: Final = frozenset(
    _CAPABILITIES.by_name[name].value
    for name in """Addresses Linkage Kernel Vector16 Float16Buffer ImageBasic ImageReadWrite ImageMipmap Pipes Groups
    DeviceEnqueue LiteralSampler AtomicStorage ImageRect SampledRect GenericPointer SubgroupDispatch NamedBarrier
    PipeStorage UniformDecoration""".split()
)
_EXTENSION_VERSIONS: Final = {
    "SPV_KHR_vulkan_memory_model": SPIRV_1_3,
    "SPV_QCOM_cooperative_matrix_conversion": SPIRV_1_3,
    "SPV_EXT_mesh_shader": SPIRV_1_4,
    "SPV_EXT_shader_invocation_reorder": SPIRV_1_4,
    "SPV_KHR_opacity_micromap": SPIRV_1_4,
    "SPV_KHR_workgroup_memory_explicit_layout": SPIRV_1_4,
    "SPV_NV_cluster_acceleration_structure": SPIRV_1_4,
    "SPV_NV_linear_swept_spheres": SPIRV_1_4,
    "SPV_NV_shader_invocation_reorder": SPIRV_1_4,
    "SPV_QCOM_image_processing": SPIRV_1_4,
    "SPV_QCOM_image_processing2": SPIRV_1_4,
}
_NOT_IN_THE_GRAMMAR: Final = """SPV_AMD_gcn_shader SPV_AMD_gpu_shader_half_float SPV_AMD_gpu_shader_int16
    SPV_AMD_shader_trinary_minmax SPV_EXT_relaxed_printf_string_address_space SPV_KHR_non_semantic_info""".split()
# Front ends declare these in gl_PerVertex whether or not the shader uses them.
_FREE_TO_MENTION: Final = ("PointSize", "ClipDistance", "CullDistance")
_ROUNDING_MODE: Final = KINDS["Decoration"].by_name["FPRoundingMode"]
_RESERVED: Final = opcode_set(opcodes_named("OpImageSparseSampleProj"))


@final
class _Need:
    def __init__(self, entry: Entry, is_opcode: bool) -> None:
        self.entry = entry
        self.name = entry.name if is_opcode else f"{entry.group} {entry.name}"
        self.is_capability = entry.group == "Capability"
        # What a capability lists, it implies.
        self.capabilities = [] if self.is_capability else [_CAPABILITIES.by_name[n].value for n in entry.capabilities]
        # An instruction's own capability already answers for the version and the extension.
        answered = is_opcode and entry.capabilities not in ([], ["Shader"])
        self.version = SPIRV_1_0 if answered or not (entry.version or entry.extensions) else entry.version


def _is_gated(entry: Entry) -> bool:
    if entry.group == "BuiltIn" and entry.name in _FREE_TO_MENTION:
        return False
    return bool(entry.capabilities or entry.last_version) or entry.version != SPIRV_1_0 or entry.group == "Capability"


_OPCODE_NEEDS: Final = {entry.value: _Need(entry, True) for entry in CORE.by_value.values() if _is_gated(entry)}
_ENUMERANT_NEEDS: Final = {
    entry: _Need(entry, False) for kind in KINDS.values() for entry in kind.by_value.values() if _is_gated(entry)
}
_IS_GATED: Final = opcode_set(_OPCODE_NEEDS)


def check_features(context: Context) -> None:
    _check_header(context)
    _check_declarations(context)
    seen: set[int] = set()
    for inst in context.module.input:
        if _IS_GATED[inst.op] and inst.op not in seen:
            seen.add(inst.op)
            _check_opcode(context, inst)


def _check_header(context: Context) -> None:
    module, environment = context.module, context.environment
    if module.version > environment.spirv_version:
        found, newest = version_text(module.version), version_text(environment.spirv_version)
        context.error(None, "header.version", f"the module is SPIR-V {found}, but {environment.name} ends at {newest}")
    if module.bound > MAX_ID_BOUND:
        context.error(None, "limit.id-bound", f"the id bound is {module.bound}; the limit is {MAX_ID_BOUND}")


def _check_declarations(context: Context) -> None:
    """Checks the extensions, and each enumerant at its first use."""
    module = context.module
    for inst in module.preamble:
        if inst.op == op.Extension and module.version < SPIRV_1_4:
            name = decode_string(inst.literals)
            if module.version < (oldest := _EXTENSION_VERSIONS.get(name, 0)):
                context.error(inst, "feature.version", f"{name} needs SPIR-V {version_text(oldest)} or later")
        elif inst.op == op.ExtInstImport and module.imports[inst].non_semantic:
            if module.version < SPIRV_1_6 and "SPV_KHR_non_semantic_info" not in module.extensions:
                message = "a non-semantic instruction set needs SPIR-V 1.6 or SPV_KHR_non_semantic_info"
                context.error(inst, "feature.extension", message)
    for entry, offset in module.first_use.items():
        need = _ENUMERANT_NEEDS.get(entry)
        if need is not None:
            _check_need(context, need, offset)
        elif entry is _ROUNDING_MODE and context.vulkan and not context.has_any(STORES_16_BITS):
            message = "in Vulkan, FPRoundingMode needs one of the capabilities for 16-bit storage"
            context.error(context.instruction_at(offset), "feature.capability", message)
        elif entry.capabilities and entry.group == "GLSL.std.450":
            _check_need(context, _Need(entry, True), offset)
    if Capability.CooperativeMatrixKHR in module.capabilities and context.has(Capability.Shader):
        if not context.has(Capability.VulkanMemoryModel):
            message = "CooperativeMatrixKHR in a shader needs the capability VulkanMemoryModel"
            context.error(None, "feature.capability", message)


def _check_opcode(context: Context, inst: Inst) -> None:
    if _RESERVED[inst.op]:
        context.error(inst, "feature.reserved", "this opcode is reserved and may not be used")
    else:
        _check_need(context, _OPCODE_NEEDS[inst.op], inst.offset)


def _check_need(context: Context, need: _Need, offset: int) -> None:
    entry, version = need.entry, context.module.version
    if need.capabilities and not context.has_any(need.capabilities) and not _amd_ballot_allows(context, entry):
        code, problem = "feature.capability", f"needs the capability {' or '.join(entry.capabilities)}"
    elif 0 < entry.last_version < version:
        code, problem = "feature.version", f"was removed after SPIR-V {version_text(entry.last_version)}"
    elif not 0 < need.version <= version and not _has_extension(context, entry):
        ways = [f"SPIR-V {version_text(need.version)}"] if need.version else []
        code = "feature.extension" if entry.extensions else "feature.version"
        problem = f"needs {' or '.join(ways + entry.extensions)}"
        if entry.extensions:
            _give_up_at_unknown_extension(context)
    elif need.is_capability and context.vulkan and not _vulkan_allows(context, entry):
        without = f" without {' or '.join(entry.extensions)}" if entry.extensions else ""
        code, problem = "feature.environment", f"is not available in {context.environment.name}{without}"
    else:
        return
    context.error(context.instruction_at(offset), code, f"{need.name} {problem}")


def _give_up_at_unknown_extension(context: Context) -> None:
    """It may be a vendor's extension under a new name, which brings the same features."""
    entries = [*CORE.by_value.values(), *[entry for kind in KINDS.values() for entry in kind.by_value.values()]]
    known = {name for entry in entries for name in entry.extensions}.union(_NOT_IN_THE_GRAMMAR)
    for inst in context.module.preamble:
        if inst.op == op.Extension and (name := decode_string(inst.literals)) not in known:
            raise unknown(f"the extension {name[:100]!r}", inst.offset)


def _has_extension(context: Context, entry: Entry) -> bool:
    return any(name in context.module.extensions for name in entry.extensions)


def _vulkan_allows(context: Context, capability: Entry) -> bool:
    core = context.environment.spirv_version
    is_core = 0 < capability.version <= core and capability.value not in _NOT_CORE_IN_VULKAN
    return is_core or _has_extension(context, capability)


def _amd_ballot_allows(context: Context, entry: Entry) -> bool:
    """This extension predates the capabilities that its instructions and their operands now list."""
    return "SPV_AMD_shader_ballot" in context.module.extensions and (
        "SPV_AMD_shader_ballot" in entry.extensions or (entry.group == "GroupOperation" and not entry.extensions)
    )
