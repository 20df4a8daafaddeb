"""`trim-capabilities`: remove the capabilities and extensions that nothing in the module needs any more.

OpCapability Float64; no 64-bit float    loses the capability, so the shader runs on devices that lack the feature

Only capabilities whose every use can be seen are candidates. The grammar says which instructions and operands need
each, and the rest is in `_needed_by_type` and `_needed_by_code`. In doubt a capability stays.
"""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import capability_of, group_operation, image_of, pointee_type, storage_of, width_of
from wavec.ir.pointers import without_arrays
from wavec.ir.reader import read_into
from wavec.ir.writer import write
from wavec.passes.context import PassContext
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, Dim, StorageClass
from wavec.spirv.grammar import CORE, KINDS, Entry, enumerant_name, enumerants, implied_capabilities
from wavec.spirv.words import decode_string

_STORAGE: Final = {
    16: [
        "StorageBuffer16BitAccess",
        "UniformAndStorageBuffer16BitAccess",
        "StoragePushConstant16",
        "StorageInputOutput16",
    ],
    8: ["StorageBuffer8BitAccess", "UniformAndStorageBuffer8BitAccess", "StoragePushConstant8"],
}
_CANDIDATES: Final = frozenset(
    enumerants(
        "Capability",
        " ".join(_STORAGE[16] + _STORAGE[8]) + " Float16 Float64 Int8 Int16 Int64 "
        "ComputeDerivativeGroupLinearKHR ComputeDerivativeGroupQuadsKHR DemoteToHelperInvocation DerivativeControl "
        "FragmentShaderPixelInterlockEXT FragmentShaderSampleInterlockEXT FragmentShaderShadingRateInterlockEXT "
        "Geometry GroupNonUniform GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformClustered "
        "GroupNonUniformPartitionedNV GroupNonUniformQuad GroupNonUniformShuffle GroupNonUniformShuffleRelative "
        "GroupNonUniformVote Groups ImageGatherExtended ImageMSArray ImageQuery InterpolationFunction MinLod "
        "PhysicalStorageBufferAddresses QuadControlKHR RayQueryKHR RayTracingKHR RayTraversalPrimitiveCullingKHR "
        "ShaderClockKHR SparseResidency StorageImageReadWithoutFormat StorageImageWriteWithoutFormat "
        "VulkanMemoryModelDeviceScope",
    )
)
_CAPABILITIES: Final = KINDS["Capability"]
_THEIR_EXTENSIONS: Final = frozenset(name for each in _CANDIDATES for name in _CAPABILITIES.by_value[each].extensions)
_INTERLOCKS: Final = (op.BeginInvocationInterlockEXT, op.EndInvocationInterlockEXT)  # The mode says which is meant.
_BUFFERS: Final = (StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer, StorageClass.ShaderRecordBufferKHR)


def trim_capabilities(context: PassContext) -> bool:
    module = context.module
    if Capability.Linkage in module.capabilities or Capability.Shader not in _with_implied(module.capabilities):
        context.declined(None, "it is a kernel, or other code may be linked to it")
        return False
    entries = _entries_used(module)
    kept = _kept(module.capabilities, _needed(module, entries))
    entries += [_CAPABILITIES.by_value[each] for each in _with_implied(kept)]
    extensions = {name for entry in entries if not 0 < entry.version <= module.version for name in entry.extensions}
    extensions |= {imported.name for imported in module.imports.values()}
    changed = False
    for inst in module.preamble:
        if inst.op == op.Capability and capability_of(inst) not in kept:
            name = enumerant_name("Capability", capability_of(inst))
        elif inst.op == op.Extension and decode_string(inst.literals) in _THEIR_EXTENSIONS - extensions:
            name = decode_string(inst.literals)
            module.extensions.discard(name)
        else:
            continue
        context.did(None, f"removed {name}")
        inst.remove()
        changed = True
    module.capabilities = kept
    module.drop_removed()
    return changed


def _with_implied(capabilities: set[int]) -> set[int]:
    return capabilities | {implied for each in capabilities for implied in implied_capabilities(each)}


def _kept(declared: set[int], needed: set[int]) -> set[int]:
    """One that is not needed itself stays if it alone implies one that is."""
    kept = {each for each in declared if each in needed or each not in _CANDIDATES}
    for capability in sorted(declared - kept):
        lost = implied_capabilities(capability) - _with_implied(kept)
        if any(each in needed or each not in _CANDIDATES for each in lost):
            kept.add(capability)
    return kept


def _entries_used(module: Module) -> list[Entry]:
    """The instructions and enumerants that would be written now. Reading is what finds the enumerants."""
    copy = Module()
    try:
        module.changed, was_changed = True, module.changed
        read_into(copy, write(module))
        module.changed = was_changed
        entries = [CORE.by_value[opcode] for opcode in {inst.op for inst in copy.input}]
        return entries + [entry for entry in copy.first_use if entry.group != "Capability"]
    finally:
        copy.release()


def _needed(module: Module, entries: list[Entry]) -> set[int]:
    names: set[str] = set()
    for entry in entries:
        is_interlock = entry.name.startswith("Op") and entry.value in _INTERLOCKS
        if not (is_interlock or entry.group == "GroupOperation" or _is_reduction(entry)):
            names.update(entry.capabilities)
        if any(operand.kind.name == "IdScope" for operand in entry.operands):
            names.add("VulkanMemoryModelDeviceScope")
    if "RayQueryKHR" in names or "RayTracingKHR" in names:  # Ray flags are values.
        names.add("RayTraversalPrimitiveCullingKHR")
    widths: dict[Inst, int] = {}  # Of the narrow numbers in each type, as the sum of 8 and 16.
    for inst in module.globals:
        names.update(_needed_by_type(module, inst, widths))
    for function in module.functions:
        for block in function.blocks:
            for inst in block.instructions():
                names.update(_needed_by_code(inst))
    return {_CAPABILITIES.by_name[name].value for name in names}


def _is_reduction(entry: Entry) -> bool:
    return entry.name.startswith("Op") and "GroupNonUniformClustered" in entry.capabilities


def _needed_by_type(module: Module, inst: Inst, widths: dict[Inst, int]) -> list[str]:
    if inst.op == op.TypeInt or inst.op == op.TypeFloat:
        width = width_of(inst)
        name = f"{'Int' if inst.op == op.TypeInt else 'Float'}{width}"
        widths[inst] = width if width in _STORAGE else 0
        if name not in _CAPABILITIES.by_name:
            return _STORAGE.get(width, [])
        # Without the capability for arithmetic, any of those for storage may be what allows the type.
        return [name] if _CAPABILITIES.by_name[name].value in module.capabilities else [name, *_STORAGE.get(width, [])]
    if inst.op == op.TypeUntypedPointerKHR:
        return _STORAGE[16] + _STORAGE[8]
    if inst.op == op.TypePointer:
        return _needed_by_pointer(inst, widths.get(pointee_type(inst), 0))
    if inst.op == op.TypeImage:
        return ["ImageMSArray"] if inst.literals[2:4] == [1, 1] and inst.literals[4] != 1 else []
    if inst.type is None:
        widths[inst] = 0
        for part in inst.args:
            widths[inst] |= widths.get(part, 0)
    return []


def _needed_by_pointer(pointer_type: Inst, widths: int) -> list[str]:
    storage = storage_of(pointer_type)
    if storage == StorageClass.Uniform:
        is_buffer = without_arrays(pointee_type(pointer_type)).has_decoration(Decoration.BufferBlock)
        is_block = without_arrays(pointee_type(pointer_type)).has_decoration(Decoration.Block)
        names = [_STORAGE[16][1 if is_block else 0]] if widths & 16 and (is_buffer or is_block) else []
        return names + (_STORAGE[8][:2] if widths & 8 else [])
    if storage == StorageClass.Input or storage == StorageClass.Output:
        return ["StorageInputOutput16"] if widths & 16 else []
    if storage in _BUFFERS or storage == StorageClass.PushConstant:
        return [_STORAGE[width][0 if storage in _BUFFERS else 2] for width in (8, 16) if widths & width]
    return []


def _needed_by_code(inst: Inst) -> list[str]:
    if inst.op == op.ImageRead or inst.op == op.ImageSparseRead or inst.op == op.ImageWrite:
        dimension, _, _, _, _, image_format = image_of(inst).result_type().literals[:6]
        if image_format or dimension == Dim.SubpassData:
            return []
        return [f"StorageImage{'Write' if inst.op == op.ImageWrite else 'Read'}WithoutFormat"]
    if _is_reduction(CORE.by_value[inst.op]):
        operation = KINDS["GroupOperation"].by_value[group_operation(inst)]
        return [name for name in operation.capabilities if name != "GroupNonUniformBallot"]
    return []
