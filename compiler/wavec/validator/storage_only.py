"""8- and 16-bit numbers in a module that declares only the capabilities to store them."""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug, is_non_semantic
from wavec.ir.operands import pointer_of
from wavec.ir.types import pointee
from wavec.spirv import op
from wavec.spirv.opcode_traits import DESCRIBES_TARGET, IS_CONSTANT, opcode_set, opcodes_in
from wavec.validator.context import Context
from wavec.validator.types import STORAGE_ONLY, Types

_MAY_USE: Final = opcode_set([op.Store, op.CopyObject, op.FConvert, op.SConvert, op.UConvert])
_MAY_NOT_MAKE: Final = opcode_set(
    [op.Undef, *(opcode for opcode in opcodes_in("Composite") if opcode not in (op.CopyObject, op.Transpose))]
)
_NEEDS: Final = "without the capability Int8, Int16 or Float16"


def check_storage_only_types(context: Context, types: Types) -> None:
    module = context.module
    for inst in module.input:
        opcode = inst.op
        if DESCRIBES_TARGET[opcode] or is_debug(module, inst) or is_non_semantic(module, inst):
            continue
        if (IS_CONSTANT[opcode] or _MAY_NOT_MAKE[opcode]) and _is_storage_only(types, inst.type):
            context.error(inst, "storage-only.result", f"an 8- or 16-bit value cannot be made this way {_NEEDS}")
        elif _moves_aggregate(types, inst):
            context.error(inst, "storage-only.aggregate", f"arrays and structures cannot be moved whole {_NEEDS}")
        elif not _MAY_USE[opcode] and inst.block is not None:
            for arg in inst.args:
                if _is_storage_only(types, arg.type):
                    context.error(inst, "storage-only.use", f"%{arg.id} can only be stored or converted {_NEEDS}")
                    break


def _moves_aggregate(types: Types, inst: Inst) -> bool:
    if inst.op != op.Load and inst.op != op.Store and inst.op != op.CopyMemory:
        return False
    moved = pointee(pointer_of(inst).type)
    if moved is None or not _is_storage_only(types, moved):
        return False
    return inst.op == op.CopyMemory or moved.op == op.TypeStruct or moved.op == op.TypeArray


def _is_storage_only(types: Types, value_type: Inst | None) -> bool:
    return value_type is not None and types.facts(value_type) & STORAGE_ONLY != 0
