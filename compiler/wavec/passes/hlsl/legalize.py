"""`legalize-hlsl`: optimise away what an HLSL front end emits in the hope that this will happen.

Texture2D t = albedo; return t.Load(p, offset(1));    becomes    return albedo.Load(p, 1);

HLSL copies resources into variables, structs and parameters, where Vulkan wants each use to name its binding. The usual
passes find that binding, once they may treat handles and pointers like any value. Nothing here can make a choice at
run time between two resources legal, so the job validates the result.
"""

from typing import Final

from wavec.ir.core import Function
from wavec.ir.edit import add_variable, move_below_phis
from wavec.ir.handles import is_data, keep_handles_local
from wavec.ir.types import is_pointer
from wavec.passes.adce import eliminate_dead_code
from wavec.passes.context import PassContext
from wavec.passes.control.dead_branches import remove_dead_branches
from wavec.passes.control.merge_blocks import merge_blocks
from wavec.passes.dead_functions import remove_dead_functions
from wavec.passes.fold.simplifier import fold
from wavec.passes.hlsl.interlocks import place_interlocks
from wavec.passes.hlsl.operands import fix_operands, load_copied_interpolants
from wavec.passes.hlsl.pointer_types import fix_pointer_types
from wavec.passes.hlsl.resources import drop_unusable_resources, flatten_resource_arrays
from wavec.passes.inline.inliner import inline_calls
from wavec.passes.loops.unroll import unroll_loops
from wavec.passes.memory.copy_prop_arrays import propagate_array_copies
from wavec.passes.memory.private_to_local import privates_to_locals
from wavec.passes.memory.single_block import forward_within_blocks
from wavec.passes.memory.single_store import forward_single_stores
from wavec.passes.memory.sroa import split_variables
from wavec.passes.memory.ssa import rewrite_as_ssa
from wavec.passes.options import HINTED, Options
from wavec.spirv import op
from wavec.spirv.enums import StorageClass

_MOST_ROUNDS: Final = 8
_ALONE: Final = Options()
_AS_IN_PIPELINE: Final = Options(debug="keep", policy=HINTED, rounds=4, cleanup="light")


def legalize_hlsl(context: PassContext) -> bool:
    module = context.module
    context.is_legalizing = True
    changed = remove_dead_functions(context)
    changed |= inline_calls(context, _ALONE)
    changed |= fix_pointer_types(context)
    changed |= load_copied_interpolants(context)
    changed |= privates_to_locals(context)
    for _ in range(_MOST_ROUNDS):
        if not _simplify(context):
            break
        changed = True
    context.is_legalizing = False
    mended = fix_operands(context)
    mended |= flatten_resource_arrays(context)
    for function in module.defined_functions():
        _put_choices_back(context, function)
        keep_handles_local(module, function.blocks)
    if mended:
        fold(context)
        eliminate_dead_code(context, _ALONE)
    changed |= place_interlocks(context)
    return drop_unusable_resources(context) or mended or changed


def _put_choices_back(context: PassContext, function: Function) -> None:
    """A handle that is chosen at run time may be legal in a variable, and never is in a phi."""
    module = context.module
    for block in function.blocks:
        for phi in block.phis():
            if is_data(phi.result_type()) or is_pointer(phi.type):
                continue
            pointer_type = context.pool().pointer_type(StorageClass.Function, phi.result_type())
            variable = add_variable(module, function, pointer_type, None)
            for value, label in zip(phi.args[::2], phi.args[1::2], strict=True):
                if value.op != op.Undef:
                    module.new_before(label.parent().body_end(), op.Store, None, [variable, value])
            move_below_phis(phi)
            phi.rewrite(op.Load, [variable])


def _simplify(context: PassContext) -> bool:
    functions = context.module.defined_functions()
    changed = False
    for function in functions:
        changed |= forward_within_blocks(context, function)
    changed |= forward_single_stores(context, _AS_IN_PIPELINE)
    for function in functions:
        changed |= split_variables(context, function)
        changed |= rewrite_as_ssa(context, function)
    changed |= fold(context)
    for function in functions:
        changed |= remove_dead_branches(context, function)
        changed |= merge_blocks(context, function)
    changed |= eliminate_dead_code(context, _ALONE)
    # These two see most once the others have nothing left to do.
    return changed or unroll_loops(context, _AS_IN_PIPELINE) or propagate_array_copies(context, _ALONE)
