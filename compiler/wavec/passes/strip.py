"""Passes that remove what `-O` keeps on purpose. They run only when asked for.

OpName %v "v"; %v = variable Input; no use of %v    loses the name to `strip-debug`, and %v to `strip-unused`

Neither changes what the shader computes, but a debugger, the next stage or reflection may miss what goes.
"""

from typing import Final

from wavec.analysis.calls import has_linkage
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.module import Module
from wavec.ir.operands import storage_of
from wavec.ir.subgroup_size import is_record
from wavec.passes.adce import remove_dead_declarations
from wavec.passes.context import PassContext
from wavec.passes.debug_updates import forget
from wavec.passes.options import Options
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

_SOURCE_NOTES: Final = (op.Line, op.NoLine, op.Source, op.SourceContinued, op.SourceExtension)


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


def strip_unused(context: PassContext, options: Options) -> bool:
    """Remove the inputs, outputs and bindings that no code uses. This can break stage matching and reflection."""
    module = context.module
    named = {arg for annotation in module.annotations if annotation.op == op.DecorateId for arg in annotation.args[1:]}
    kept: list[int] = [StorageClass.Output] if options.outputs == "keep" else []
    if options.bindings == "keep":
        kept += [StorageClass.UniformConstant, StorageClass.Uniform, StorageClass.StorageBuffer]
    unused = [
        inst
        for inst in module.globals
        if inst not in named and _is_unused_variable(module, inst) and storage_of(inst) not in kept
    ]
    for variable in unused:
        forget(context, variable)
        variable.remove()
    module.drop_removed()
    if unused:
        remove_dead_declarations(context)
    return len(unused) > 0


def _is_unused_variable(module: Module, inst: Inst) -> bool:
    if inst.op != op.Variable or has_linkage(inst) or (inst.args and storage_of(inst) == StorageClass.Output):
        return False
    if storage_of(inst) in (StorageClass.RayPayloadKHR, StorageClass.CallableDataKHR):
        return False  # The NV instructions name these by location.
    return all(user.op == op.EntryPoint or is_debug(module, user) for user in inst.users())
