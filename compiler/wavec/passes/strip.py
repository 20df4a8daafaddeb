"""Passes that remove what `-O` keeps on purpose. They run only when asked for.

OpName %v "v"; %v = variable Input; no use of %v    loses the name to `strip-debug`, and %v to `strip-unused`

None changes what the shader computes, but a debugger, the next stage or reflection may miss what goes.
"""

from typing import Final

from wavec.analysis.calls import has_linkage
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug, is_non_semantic
from wavec.ir.module import Module
from wavec.ir.operands import storage_of
from wavec.ir.subgroup_size import is_record
from wavec.passes.adce import remove_dead_declarations
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass
from wavec.spirv.words import decode_string

_SOURCE_NOTES: Final = (op.Line, op.NoLine, op.Source, op.SourceContinued, op.SourceExtension)
_FOR_REFLECTION: Final = (Decoration.UserSemantic, Decoration.UserTypeGOOGLE, Decoration.CounterBuffer)
_NON_SEMANTIC_EXTENSIONS: Final = (
    "SPV_GOOGLE_hlsl_functionality1",
    "SPV_GOOGLE_user_type",
    "SPV_KHR_non_semantic_info",
)


def strip_debug(context: PassContext) -> bool:
    """Remove names, source text, lines and DebugInfo. Strings stay while anything else, such as a printf, uses them."""
    module = context.module
    changed = bool(module.names or module.processes or module.has_debug_info)
    module.names, module.processes, module.final_location = [], [], None
    for inst in module.arena:
        inst.location = None
        if (inst.op in _SOURCE_NOTES and not is_record(inst)) or is_debug(module, inst):
            inst.remove()
            changed = True
    for inst in module.sources + module.preamble:
        if (inst.op == op.String and not inst.use_count) or (
            inst in module.imports and module.imports[inst].is_debug_info
        ):
            inst.remove()
            changed = True
    module.has_debug_info = False
    module.drop_removed()
    return changed


def strip_non_semantic(context: PassContext) -> bool:
    """Remove the NonSemantic instruction sets, printf included, and the decorations that serve reflection alone."""
    module = context.module
    changed = module.remove_decorations(_FOR_REFLECTION)
    strings: set[Inst] = set()
    for inst in module.arena:
        location = inst.location
        if location is not None:
            location.debug_line = None  # Only the NonSemantic set has these.
            if location.scope is not None and not _is_opencl_scope(module, location.scope):
                location.scope = None
        if is_non_semantic(module, inst):
            strings.update([arg for arg in inst.args if arg.op == op.String])
            inst.remove()
    gone = set(_NON_SEMANTIC_EXTENSIONS)
    if not any(inst.op in (op.DecorateString, op.MemberDecorateString) for inst in module.annotations):
        gone.add("SPV_GOOGLE_decorate_string")
    for inst in module.preamble + module.sources:
        if (
            (inst.op == op.Extension and decode_string(inst.literals) in gone)
            or (inst.op == op.ExtInstImport and module.imports[inst].non_semantic)
            or (inst in strings and not inst.use_count)
        ):
            inst.remove()
            changed = True
    module.extensions -= gone
    module.drop_removed()
    module.has_debug_info = any(inst.is_debug_global for inst in module.preamble)
    return changed


def _is_opencl_scope(module: Module, scope: Inst) -> bool:
    return scope.op != op.Nop and not is_non_semantic(module, scope)


def compact_ids(context: PassContext) -> bool:
    """The writer numbers a changed module afresh, so it is enough to say that this one has changed."""
    return not context.module.changed


def strip_unused(context: PassContext, options: Options) -> bool:
    """Remove the inputs, outputs and bindings that no code uses. This can break stage matching and reflection."""
    kept: list[int] = [StorageClass.Output] if options.outputs == "keep" else []
    if options.bindings == "keep":
        kept += [StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer]
    unused = [variable for variable in unused_variables(context.module) if storage_of(variable) not in kept]
    remove_variables(context, unused)
    return len(unused) > 0


def remove_variables(context: PassContext, unused: list[Inst]) -> None:
    """The types and constants that are then unused go too."""
    for variable in unused:
        forget(context, variable)
        variable.remove()
    if unused:
        context.module.drop_removed()
        remove_dead_declarations(context)


def unused_variables(module: Module) -> list[Inst]:
    named = {arg for annotation in module.annotations if annotation.op == op.DecorateId for arg in annotation.args[1:]}
    return [inst for inst in module.globals if inst not in named and _is_unused_variable(module, inst)]


def _is_unused_variable(module: Module, inst: Inst) -> bool:
    if inst.op != op.Variable or has_linkage(inst) or (inst.args and storage_of(inst) == StorageClass.Output):
        return False
    if storage_of(inst) in (StorageClass.RayPayloadKHR, StorageClass.CallableDataKHR):
        return False  # The NV instructions name these by location.
    return all(user.op == op.EntryPoint or is_debug(module, user) for user in inst.users())
