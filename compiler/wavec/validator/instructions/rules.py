"""Every topic's rules in one table."""

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import storage_of
from wavec.ir.types import is_pointer
from wavec.spirv import op
from wavec.validator.context import Context, Rule
from wavec.validator.instructions import (
    addresses,
    arithmetic,
    atomics,
    composite,
    conversion,
    glsl,
    groups,
    image_access,
    image_handles,
    image_types,
    pipeline,
    rays,
)
from wavec.validator.instructions.addresses import check_access_chain
from wavec.validator.instructions.composite import check_logical_copy, check_logical_match
from wavec.validator.instructions.logical_pointers import check_pointer, check_variable_pointers
from wavec.validator.instructions.memory import check_copy, check_load, check_store
from wavec.validator.instructions.memory_survey import LOGICAL_POINTER, MemorySurvey
from wavec.validator.instructions.restricted_numbers import check_restricted_numbers
from wavec.validator.instructions.variables import check_stages_of_storage, check_variable


def _memory_model(context: Context, _: Inst) -> None:
    """The rules that depend on the addressing model and on what types hold, in one walk that shares those facts."""
    survey = MemorySurvey(context)
    matching: set[tuple[int, int]] = set()
    for inst in context.module.input:
        opcode = inst.op
        if opcode == op.Load:
            check_load(survey, inst)
        elif opcode == op.Store:
            check_store(survey, inst)
        elif op.AccessChain <= opcode <= op.PtrAccessChain or opcode == op.InBoundsPtrAccessChain:
            check_access_chain(survey, inst)
        elif opcode == op.Variable:
            check_variable(survey, inst)
        elif opcode == op.CopyMemory or opcode == op.CopyMemorySized:
            check_copy(survey, inst)
        elif opcode == op.CopyLogical:
            check_logical_copy(context, inst, matching)
        elif opcode == op.AbortKHR:
            check_logical_match(context, inst, inst.args[0], inst.args[1].result_type(), matching)
        result = inst.type
        if result is not None and is_pointer(result) and survey.contents(result) & LOGICAL_POINTER:
            check_pointer(survey, inst, survey.contents(result))
            if opcode == op.Undef or opcode == op.ConstantNull:  # Any other pointer comes from a variable.
                check_stages_of_storage(context, inst, storage_of(result))
    if survey.fixed_pointers != LOGICAL_POINTER:
        check_variable_pointers(survey)
    if survey.restricted:
        check_restricted_numbers(survey)


RULES: Final[dict[int, Rule]] = {
    op.MemoryModel: _memory_model,
    **addresses.RULES,
    **arithmetic.RULES,
    **atomics.RULES,
    **composite.RULES,
    **conversion.RULES,
    **glsl.RULES,
    **groups.RULES,
    **image_access.RULES,
    **image_handles.RULES,
    **image_types.RULES,
    **pipeline.RULES,
    **rays.RULES,
}
