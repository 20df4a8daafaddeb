"""Mend the declarations of resources that HLSL allows and Vulkan does not."""

from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.operands import content_type, element_type, storage_of
from wavec.ir.pointers import DESCRIPTOR_CLASSES, is_access_chain, without_array, without_arrays
from wavec.ir.types import bit_width, is_op, member_count
from wavec.passes.context import PassContext
from wavec.passes.strip import remove_variables, unused_variables
from wavec.spirv import op
from wavec.spirv.enums import Decoration, StorageClass


def drop_unusable_resources(context: PassContext) -> bool:
    """Other unused resources stay, as under `-O`."""
    module = context.module
    unusable = [inst for inst in unused_variables(module) if _is_resource(inst) and _cannot_be_bound(inst)]
    remove_variables(context, unusable)
    return len(unusable) > 0


def flatten_resource_arrays(context: PassContext) -> bool:
    """`t[i][j]` of `t[2][3]` becomes `t[i * 3 + j]` of `t[6]`, which takes the same descriptors."""
    changed = False
    for variable in [inst for inst in context.module.globals if _is_resource(inst)]:
        lengths = _lengths(content_type(variable))
        if len(lengths) < 2 or min(lengths) < 1:
            continue
        uses = [user for user in variable.users() if user.block is not None and not is_debug(context.module, user)]
        if all(_names_one_resource(use, len(lengths)) for use in uses):
            _flatten(context, variable, lengths, list(dict.fromkeys(uses)))
            changed = True
    return changed


def _is_resource(inst: Inst) -> bool:
    return inst.op == op.Variable and is_op(inst.type, op.TypePointer) and storage_of(inst) in DESCRIPTOR_CLASSES


def _cannot_be_bound(variable: Inst) -> bool:
    if variable.has_decoration(Decoration.BuiltIn):
        return False
    if not variable.has_decoration(Decoration.Binding) or not variable.has_decoration(Decoration.DescriptorSet):
        return True
    content = without_array(content_type(variable))
    is_struct_of_handles = storage_of(variable) == StorageClass.UniformConstant and content.op == op.TypeStruct
    return is_struct_of_handles or content is not without_arrays(content)


def _lengths(value_type: Inst) -> list[int]:
    lengths: list[int] = []
    while value_type.op == op.TypeArray:
        lengths.append(member_count(value_type))
        value_type = element_type(value_type)
    return lengths


def _names_one_resource(use: Inst, depth: int) -> bool:
    if not is_access_chain(use) or len(use.args) <= depth:
        return False
    return all(bit_width(index.type) == 32 for index in use.args[1 : depth + 1])


def _flatten(context: PassContext, variable: Inst, lengths: list[int], chains: list[Inst]) -> None:
    module, pool = context.module, context.pool()
    total = 1
    for length in lengths:
        total *= length
    flat = module.new(op.TypeArray, None, [without_arrays(content_type(variable)), pool.uint(total)])
    module.globals.append(flat)
    pointer_type = pool.pointer_type(storage_of(variable), flat)
    # Debug information may name the variable, so it keeps its place, and what it is made of moves ahead of it.
    needed = [flat.args[1].result_type(), flat.args[1], flat, pointer_type]
    place = module.globals.index(variable)
    earlier = module.globals[:place]
    later = [inst for inst in module.globals[place:] if inst not in needed]
    module.globals = earlier + [inst for inst in needed if inst not in earlier] + later
    variable.type = pointer_type
    uint = pool.unsigned_type(32)
    for chain in chains:
        indexes = chain.args[1 : len(lengths) + 1]
        index = indexes[0]
        for depth in range(1, len(lengths)):
            row = module.new_before(chain, op.IMul, uint, [index, pool.uint(lengths[depth])])
            index = module.new_before(chain, op.IAdd, uint, [row, indexes[depth]])
        if any(each.has_decoration(Decoration.NonUniform) for each in indexes):
            module.annotate(op.Decorate, [index], [Decoration.NonUniform])
        chain.set_args([variable, index, *chain.args[len(lengths) + 1 :]])
