"""Numbers that a module may move but not compute with: narrow ones without their capability, BFloat16 and FP8."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.spirv import op
from wavec.spirv.opcode_traits import opcode_set, opcodes_in, opcodes_listed
from wavec.validator.instructions.arithmetic import DERIVATIVES, FLOAT_ARITHMETIC, FLOAT_COMPARISONS, FLOAT_TESTS
from wavec.validator.instructions.glsl import is_glsl
from wavec.validator.instructions.memory_survey import ENCODED_FLOAT, STORAGE_ONLY, MemorySurvey
from wavec.validator.instructions.shapes import refuse

_CONVERTS: Final = opcode_set(opcodes_listed("ConvertFToU ConvertFToS ConvertSToF ConvertUToF Bitcast"))
_COMPUTES: Final = opcode_set(
    {
        *opcodes_listed(f"{FLOAT_ARITHMETIC} {FLOAT_TESTS} {FLOAT_COMPARISONS} {DERIVATIVES} MatrixTimesMatrix"),
        *opcodes_in("Atomic", "Non-Uniform", "Group"),
    }
    - {op.FmaKHR, op.AtomicStore, op.GroupNonUniformFMax}  # spirv-val lets these through.
)


def check_restricted_numbers(survey: MemorySurvey) -> None:
    context = survey.context
    for inst in context.module.input:
        given = _contents(survey, inst)
        involved = given
        for operand in inst.args if inst.block is not None else []:
            if operand.op != op.Function:
                involved |= _contents(survey, operand)
        if given & STORAGE_ONLY and _CONVERTS[inst.op]:
            message = "without the capability Int8, Int16 or Float16, only a change of width can give this type"
            refuse(context, inst, "conversion.storage-only", message)
        elif involved & ENCODED_FLOAT:
            if _COMPUTES[inst.op] or (given & ENCODED_FLOAT and inst.op == op.ExtInst and is_glsl(context, inst)):
                refuse(context, inst, "number.encoding", "this instruction does not work on BFloat16 or FP8 values")


def _contents(survey: MemorySurvey, value: Inst) -> int:
    value_type = value.type
    return 0 if value_type is None else survey.contents(value_type)
