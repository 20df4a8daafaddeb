"""What is known about the memory behind a pointer."""

from typing import Final, final

from wavec.ir.core import Inst
from wavec.ir.effects import has_ordered_texels
from wavec.ir.module import Module
from wavec.ir.operands import (
    content_type,
    copy_source,
    decoration_kind,
    member_decoration_kind,
    memory_mask,
    pointee_type,
    pointer_of,
)
from wavec.ir.pointers import is_private_storage, root_of, without_arrays
from wavec.ir.types import UNKNOWN, decorated_number, storage_class
from wavec.spirv import op
from wavec.spirv.enums import BuiltIn, Capability, Decoration, MemoryAccess, StorageClass

_HARMLESS_ACCESS: Final = MemoryAccess.Aligned | MemoryAccess.Nontemporal
_CHANGING_INPUTS: Final = frozenset([BuiltIn.HelperInvocation, BuiltIn.RayTmaxKHR])
# A ray-tracing invocation may resume on other hardware after any shader call.
_CHANGING_IN_RAY_TRACING: Final = frozenset(
    [
        BuiltIn.SubgroupSize,
        BuiltIn.SubgroupLocalInvocationId,
        BuiltIn.SubgroupEqMask,
        BuiltIn.SubgroupGeMask,
        BuiltIn.SubgroupGtMask,
        BuiltIn.SubgroupLeMask,
        BuiltIn.SubgroupLtMask,
        BuiltIn.SMIDNV,
        BuiltIn.WarpIDNV,
        BuiltIn.CoreIDARM,
        BuiltIn.WarpIDARM,
    ]
)


@final
class MemoryFacts:
    """Coherent memory is treated as volatile: shaders poll it in loops whether or not that is strictly allowed."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._volatile_types: set[Inst] = set()
        self._any_volatile = any(_marks_volatile(annotation) for annotation in module.annotations)
        if self._any_volatile:
            for inst in module.globals:
                if inst.op in (op.TypeStruct, op.TypeArray, op.TypeRuntimeArray) and (
                    _is_marked_volatile(inst) or any(part in self._volatile_types for part in inst.args)
                ):
                    self._volatile_types.add(inst)

    def is_volatile(self, root: Inst) -> bool:
        """Whether any of the memory behind a result of `root_of` may be volatile."""
        if not self._any_volatile:
            return False
        pointer_type = root.result_type()
        if root.op != op.Variable and not is_private_storage(storage_class(pointer_type)):
            return True
        return _is_marked_volatile(root) or (
            len(pointer_type.args) > 0 and pointee_type(pointer_type) in self._volatile_types
        )

    def is_plain(self, access: Inst) -> bool:
        """Whether a load, store or memory copy may be merged with another, or dropped."""
        if has_strict_operands(access):
            return False
        if access.op == op.CopyMemory:  # It can have a set of memory operands for each side.
            if any(access.literals) or self.is_volatile(root_of(copy_source(access))):
                return False
        return not self._any_volatile or not self.is_volatile(accessed_root(access))

    def is_plain_texel(self, inst: Inst) -> bool:
        """The same for an image instruction. Any storage image may be the one that is declared volatile."""
        is_storage = inst.op == op.ImageRead or inst.op == op.ImageSparseRead or inst.op == op.ImageWrite
        return not (is_storage and self._any_volatile) and not has_ordered_texels(inst)

    def must_read(self, inst: Inst) -> bool:
        """Whether an instruction that only reads has to stay even when its result is unused."""
        return not (self.is_plain(inst) if inst.op == op.Load else self.is_plain_texel(inst))

    def is_constant(self, root: Inst) -> bool:
        """Whether nothing can change this memory while the invocation runs.

        A buffer marked `NonWritable` does not count: another binding may name the same buffer and write it.
        """
        storage = storage_class(root.type)
        if storage == StorageClass.UniformConstant or storage == StorageClass.PushConstant:
            return True
        if root.op != op.Variable:
            return False
        if storage == StorageClass.Uniform:
            return without_arrays(content_type(root)).has_decoration(Decoration.Block)
        if storage != StorageClass.Input:
            return False
        built_in = decorated_number(root, Decoration.BuiltIn)
        if built_in == UNKNOWN:
            return True
        if built_in in _CHANGING_IN_RAY_TRACING:
            capabilities = self._module.capabilities
            return Capability.RayTracingKHR not in capabilities and Capability.RayTracingNV not in capabilities
        return built_in not in _CHANGING_INPUTS


def has_strict_operands(access: Inst) -> bool:
    """Whether its memory operands say more than how it is aligned or cached."""
    return len(access.literals) > 0 and memory_mask(access) & ~_HARMLESS_ACCESS != 0


def accessed_root(access: Inst) -> Inst:
    return root_of(pointer_of(access))


def accessed_storage(access: Inst) -> int:
    return storage_class(pointer_of(access).type)


def reads_workgroup_memory(inst: Inst) -> bool:
    """GLSL takes that memory to be coherent and has no way to mark it, so a loop may wait on a plain load of it."""
    return inst.op == op.Load and accessed_storage(inst) == StorageClass.Workgroup


def plain_decoration(annotation: Inst) -> int:
    """What an `OpDecorate` or `OpMemberDecorate` gives. -1 for any other annotation."""
    if annotation.op == op.MemberDecorate:
        return member_decoration_kind(annotation)
    return decoration_kind(annotation) if annotation.op == op.Decorate else -1


def _marks_volatile(annotation: Inst) -> bool:
    kind = plain_decoration(annotation)
    return kind == Decoration.Volatile or kind == Decoration.Coherent


def _is_marked_volatile(inst: Inst) -> bool:
    decorations = inst.decorations
    return decorations is not None and any(_marks_volatile(annotation) for annotation in decorations)
