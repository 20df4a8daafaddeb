"""Sends each SPIR-V instruction, other than control flow and calls, to the function that selects it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from wavec.analysis.subgroup_forms import OLDER_FORMS
from wavec.backend.select import addresses, arithmetic, composites, images, memory, subgroups
from wavec.backend.select.affine import follow_affine
from wavec.backend.select.context import Selection
from wavec.backend.select.glsl import select_glsl
from wavec.backend.select.opaque import select_opaque
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.operands import instruction_set
from wavec.spirv import op
from wavec.spirv.opcode_traits import opcodes_in, opcodes_named

Selector = Callable[[Selection, Inst], None]


def select_instruction(selection: Selection, inst: Inst) -> None:
    if is_debug(selection.module, inst):
        return
    selection.builder.result_is_uniform = (
        inst.type is not None and inst.block is not None and selection.is_uniform(inst)
    )
    if selection.shared.uses_odd_numbers and not selection.shared.is_measured and _works_on_odd_floats(selection, inst):
        select_opaque(selection, inst)
    else:
        _SELECTORS.get(inst.op, select_opaque)(selection, inst)
    selection.builder.result_is_uniform = False
    follow_affine(selection, inst)


def _works_on_odd_floats(selection: Selection, inst: Inst) -> bool:
    """Such as bfloat16, which only conversions and dot products take."""
    if inst.op != op.Dot and not op.ConvertFToU <= inst.op <= op.FConvert:
        return False
    return any(selection.layouts.leaves(selection.layout(each))[0][1].encoding >= 0 for each in (inst, inst.args[0]))


def _select_extended(selection: Selection, inst: Inst) -> None:
    imported = selection.module.imports[instruction_set(inst)]
    if imported.name == "GLSL.std.450":
        select_glsl(selection, inst)
    elif not imported.non_semantic:
        select_opaque(selection, inst)


def _select_nothing(selection: Selection, inst: Inst) -> None:
    """An OpUndef needs no entry: whatever has none is undefined."""


def _selectors() -> dict[int, Selector]:
    comparisons = [
        opcode
        for opcode in opcodes_in("Relational_and_Logical")
        if op.LogicalEqual <= opcode <= op.FUnordGreaterThanEqual
    ]
    rows: list[tuple[Selector, list[int]]] = [  # A later row overrides an earlier one.
        (
            arithmetic.select_component_wise,
            [*range(op.ConvertFToU, op.QuantizeToF16 + 1), *range(op.SNegate, op.MatrixTimesScalar + 1)],
        ),
        (arithmetic.select_component_wise, [*opcodes_in("Bit"), *comparisons, op.IsNan, op.IsInf, op.FmaKHR]),
        (arithmetic.select_reduction, [op.Dot, op.Any, op.All]),
        (arithmetic.select_matrix, [*range(op.VectorTimesMatrix, op.OuterProduct + 1), op.Transpose]),
        (arithmetic.select_extended, [op.IAddCarry, op.ISubBorrow, op.UMulExtended, op.SMulExtended]),
        (arithmetic.select_derivative, opcodes_in("Derivative")),
        (composites.select_select, [op.Select]),
        (composites.select_extract, [op.CompositeExtract]),
        (composites.select_insert, [op.CompositeInsert]),
        (composites.select_construct, [op.CompositeConstruct, op.CompositeConstructReplicateEXT]),
        (composites.select_construct, opcodes_named("OpConstantComposite", "OpSpecConstantComposite")),
        (composites.select_matrix_length, [op.CooperativeMatrixLengthKHR, op.CooperativeMatrixLengthNV]),
        (composites.select_copy, [op.CopyObject, op.CopyLogical, op.ExpectKHR]),
        (composites.select_shuffle, [op.VectorShuffle]),
        (composites.select_dynamic_lane, [op.VectorExtractDynamic, op.VectorInsertDynamic]),
        (composites.select_bitcast, [op.Bitcast]),
        (composites.select_address_cast, [op.ConvertPtrToU, op.ConvertUToPtr]),
        (addresses.select_access_chain, list(addresses.ACCESS_CHAINS)),
        (addresses.select_array_length, [op.ArrayLength, op.UntypedArrayLengthKHR]),
        (addresses.select_texel_pointer, [op.ImageTexelPointer, op.UntypedImageTexelPointerEXT]),
        (addresses.select_buffer_pointer, [op.BufferPointerEXT]),
        (addresses.select_pointer_comparison, [op.PtrEqual, op.PtrNotEqual, op.PtrDiff]),
        (memory.select_variable, [op.Variable, op.UntypedVariableKHR]),
        (memory.select_load, [op.Load]),
        (memory.select_store, [op.Store]),
        (memory.select_copy_memory, [op.CopyMemory]),
        (memory.select_atomic, opcodes_in("Atomic")),
        (select_opaque, [op.AtomicFlagTestAndSet, op.AtomicFlagClear]),
        (images.select_sampled_image, [op.SampledImage, op.Image]),
        (images.select_image, list(images.OPERANDS)),
        (images.select_sparse, list(images.SPARSE_FORMS)),
        (subgroups.select_subgroup, [*opcodes_in("Non-Uniform"), *OLDER_FORMS, op.GroupNonUniformRotateKHR]),
        (select_opaque, [op.GroupNonUniformPartitionEXT]),
        (subgroups.select_barrier, [op.ControlBarrier, op.MemoryBarrier]),
        (subgroups.select_helper_lane, [op.DemoteToHelperInvocation, op.IsHelperInvocationEXT]),
        (_select_extended, [op.ExtInst, op.ExtInstWithForwardRefsKHR]),
        (_select_nothing, [op.Nop, op.Undef, op.AssumeTrueKHR]),
    ]
    return {opcode: selector for selector, opcodes in rows for opcode in opcodes}


_SELECTORS: Final = _selectors()
