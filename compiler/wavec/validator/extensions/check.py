"""Runs the extensions' rules, each in the layer that it belongs to."""

from __future__ import annotations

from typing import Final

from wavec.spirv import op
from wavec.spirv.enums import Capability
from wavec.validator.context import Context, Rule
from wavec.validator.extensions import (
    cooperative_matrices,
    cooperative_memory,
    cooperative_vectors,
    descriptor_heaps,
    dot_products,
    graphs,
    matrix_arrays,
    tensor_addressing,
    tensors,
    untyped_pointers,
)
from wavec.validator.instructions.memory_survey import IS_UNTYPED_CHAIN, MemorySurvey

_DECLARATIONS: Final[dict[int, Rule]] = {
    **cooperative_matrices.DECLARATIONS,
    **cooperative_vectors.DECLARATIONS,
    **descriptor_heaps.DECLARATIONS,
    **graphs.DECLARATIONS,
    **tensor_addressing.DECLARATIONS,
    **tensors.DECLARATIONS,
    **untyped_pointers.DECLARATIONS,
}
_RULES: Final[dict[int, Rule]] = {
    **cooperative_matrices.RULES,
    **cooperative_memory.RULES,
    **cooperative_vectors.RULES,
    **descriptor_heaps.RULES,
    **dot_products.RULES,
    **matrix_arrays.RULES,
    **tensor_addressing.RULES,
    **tensors.RULES,
    **untyped_pointers.RULES,
}


def check_declarations(context: Context) -> None:
    """Stops at the first fault, since a declaration relies on those before it."""
    faults = len(context.faults)
    for inst in context.module.globals:
        rule = _DECLARATIONS.get(inst.op)
        if rule is not None:
            rule(context, inst)
            if len(context.faults) > faults and not context.faults[-1].code.startswith("feature."):
                return


def check_code(context: Context) -> None:
    survey = MemorySurvey(context)
    faulty = {fault.inst for fault in context.faults}
    has_matrices = context.has(Capability.CooperativeMatrixKHR) or context.has(Capability.CooperativeMatrixNV)
    has_vectors = context.has(Capability.CooperativeVectorNV) or context.has(Capability.LongVectorEXT)
    for inst in context.module.input:
        if faulty and inst in faulty:
            continue
        rule = _RULES.get(inst.op)
        if rule is not None:
            faults = len(context.faults)
            rule(context, inst)
            if len(context.faults) == faults:
                cooperative_memory.check_access_operands(survey, inst)
        elif inst.op == op.UntypedVariableKHR or IS_UNTYPED_CHAIN[inst.op]:
            untyped_pointers.check_pointer_source(survey, inst)
        elif inst.op == op.SpecConstantOp:
            cooperative_matrices.check_specialised_length(context, inst)
        else:
            if has_matrices:
                cooperative_matrices.check_ordinary_use(context, inst)
            if has_vectors:
                cooperative_vectors.check_ordinary_use(context, inst)
    cooperative_matrices.check_module(context)
    descriptor_heaps.check_heaps(survey)
    graphs.check_graphs(context)
