"""Give pointers the types that follow from their operands.

DXC passes a pointer to a buffer or to shared memory for a parameter that says `Function`, and whose struct has no
layout. After inlining, the accesses still have the parameter's types.
"""

from wavec.ir.core import Inst
from wavec.ir.operands import base_of, content_type, copy_source, pointer_of, stored_value
from wavec.ir.pointers import is_access_chain
from wavec.ir.types import integer_value, member_type, pointee, storage_class
from wavec.passes.context import PassContext
from wavec.passes.memory.copies.relayout import become_converted
from wavec.spirv import op


def fix_pointer_types(context: PassContext) -> bool:
    """Blocks come after those that dominate them, so a pointer is mended before its uses."""
    changed = False
    for function in context.module.defined_functions():
        for block in function.blocks:
            for inst in block.instructions():
                if inst.args and pointee(inst.args[0].type) is not None:
                    changed |= _fix(context, inst)
    return changed


def _fix(context: PassContext, inst: Inst) -> bool:
    module = context.module
    if is_access_chain(inst) or inst.op == op.CopyObject:
        storage, content = storage_class(base_of(inst).type), content_type(base_of(inst))
        for index in inst.args[1:]:
            content = member_type(content, integer_value(index))
        if storage_class(inst.type) == storage and pointee(inst.type) is content:
            return False
        inst.type = context.pool().pointer_type(storage, content)
    elif inst.op == op.Load and inst.type is not content_type(pointer_of(inst)):
        load = module.clone(inst, list(inst.args)).insert_before(inst)
        load.type = content_type(pointer_of(inst))
        become_converted(module, inst, load)
    elif inst.op == op.Store and stored_value(inst).type is not content_type(pointer_of(inst)):
        inst.set_arg(1, _converted(context, inst, stored_value(inst)))
    elif inst.op == op.CopyMemory and pointee(copy_source(inst).type) not in (None, content_type(pointer_of(inst))):
        load = module.new_before(inst, op.Load, content_type(copy_source(inst)), [copy_source(inst)])
        inst.rewrite(op.Store, [pointer_of(inst), _converted(context, inst, load)])
    else:
        return False
    return True


def _converted(context: PassContext, write: Inst, value: Inst) -> Inst:
    converted = context.module.new_before(write, op.Undef, content_type(pointer_of(write)), [])
    become_converted(context.module, converted, value)
    return converted
