"""Recognising the instructions of the DebugInfo sets, which describe code but must never keep it alive."""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.module import Module
from wavec.ir.operands import instruction_number, instruction_set
from wavec.spirv import op

NOT_DEBUG: Final = -1


def debug_opcode(module: Module, inst: Inst) -> int:
    """The `DebugInfo` number of `inst`, or `NOT_DEBUG`. The sets agree on the numbers they share."""
    return instruction_number(inst) if is_debug(module, inst) else NOT_DEBUG


def is_debug(module: Module, inst: Inst) -> bool:
    is_extended = inst.op == op.ExtInst or inst.op == op.ExtInstWithForwardRefsKHR
    return is_extended and module.has_debug_info and instruction_set(inst).is_debug_global


def is_non_semantic(module: Module, inst: Inst) -> bool:
    is_extended = inst.op == op.ExtInst or inst.op == op.ExtInstWithForwardRefsKHR
    return is_extended and module.imports[instruction_set(inst)].non_semantic
