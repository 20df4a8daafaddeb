"""Sends each instruction, other than control flow and calls, to the function that translates it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from wavec.analysis.subgroup_forms import IS_SUBGROUP
from wavec.ir.core import Inst
from wavec.ir.debug_info import is_debug
from wavec.ir.device_operands import saturates
from wavec.ir.operands import instruction_set
from wavec.simulator.number_types import CannotRunError
from wavec.simulator.reference import addresses, arithmetic, composites, images, memory, subgroups
from wavec.simulator.reference.context import Translation
from wavec.simulator.reference.device import translate_for_device
from wavec.simulator.reference.glsl import translate_glsl
from wavec.simulator.reference.variables import declare_variable
from wavec.spirv import op
from wavec.spirv.opcode_traits import opcodes_in, opcodes_named

Translator = Callable[[Translation, Inst], None]


def translate_instruction(translation: Translation, inst: Inst) -> None:
    if inst.decorations is not None and saturates(inst):
        translate_for_device(translation, inst)
    else:
        _TRANSLATORS.get(inst.op, translate_for_device)(translation, inst)


def _translate_extended(translation: Translation, inst: Inst) -> None:
    imported = translation.module.imports[instruction_set(inst)]
    if imported.name == "GLSL.std.450":
        translate_glsl(translation, inst)
    elif not imported.non_semantic and not is_debug(translation.module, inst):
        raise CannotRunError(f"it uses an instruction of {imported.name}")


def _translate_nothing(translation: Translation, inst: Inst) -> None:
    """An OpUndef needs no rows: whatever has none is undefined."""


def _translators() -> dict[int, Translator]:
    rows: list[tuple[Translator, list[int]]] = [  # A later row overrides an earlier one.
        (arithmetic.translate_component_wise, [*range(op.ConvertFToU, op.QuantizeToF16 + 1), op.IsNan, op.IsInf]),
        (arithmetic.translate_component_wise, [*range(op.SNegate, op.MatrixTimesScalar + 1), op.FmaKHR]),
        (arithmetic.translate_component_wise, [*range(op.LogicalEqual, op.FUnordGreaterThanEqual + 1)]),
        (arithmetic.translate_component_wise, [*range(op.ShiftRightLogical, op.BitCount + 1)]),
        (arithmetic.translate_dot, [op.Dot]),
        (arithmetic.translate_any_or_all, [op.Any, op.All]),
        (arithmetic.translate_matrix, [*range(op.VectorTimesMatrix, op.OuterProduct + 1), op.Transpose]),
        (arithmetic.translate_two_halves, [op.IAddCarry, op.ISubBorrow, op.UMulExtended, op.SMulExtended]),
        (arithmetic.translate_derivative, opcodes_in("Derivative")),
        (composites.translate_select, [op.Select]),
        (composites.translate_extract, [op.CompositeExtract]),
        (composites.translate_insert, [op.CompositeInsert]),
        (composites.translate_construct, [op.CompositeConstruct, op.CompositeConstructReplicateEXT]),
        (composites.translate_construct, opcodes_named("OpSpecConstantComposite")),
        (composites.translate_copy, [op.CopyObject, op.CopyLogical, op.ExpectKHR]),
        (composites.translate_shuffle, [op.VectorShuffle]),
        (composites.translate_dynamic_component, [op.VectorExtractDynamic, op.VectorInsertDynamic]),
        (composites.translate_cast, [op.Bitcast, op.ConvertPtrToU, op.ConvertUToPtr]),
        (composites.translate_matrix_length, [op.CooperativeMatrixLengthKHR, op.CooperativeMatrixLengthNV]),
        (addresses.translate_chain, addresses.CHAINS),
        (addresses.translate_buffer_pointer, [op.BufferPointerEXT]),
        (addresses.translate_array_length, [op.ArrayLength, op.UntypedArrayLengthKHR]),
        (addresses.translate_pointer_comparison, [op.PtrEqual, op.PtrNotEqual, op.PtrDiff]),
        (declare_variable, [op.Variable, op.UntypedVariableKHR]),
        (memory.translate_load, [op.Load]),
        (memory.translate_store, [op.Store]),
        (memory.translate_copy_memory, [op.CopyMemory]),
        (memory.translate_atomic, opcodes_in("Atomic")),
        (translate_for_device, [op.AtomicFlagTestAndSet, op.AtomicFlagClear]),
        (images.translate_sampled_image, [op.SampledImage, op.Image]),
        (images.translate_image, images.IMAGE_OPCODES),
        (images.translate_texel_pointer, [op.ImageTexelPointer, op.UntypedImageTexelPointerEXT]),
        (subgroups.translate_subgroup, [opcode for opcode in range(len(IS_SUBGROUP)) if IS_SUBGROUP[opcode]]),
        (subgroups.translate_barrier, [op.ControlBarrier, op.MemoryBarrier]),
        (subgroups.translate_helper_lane, [op.DemoteToHelperInvocation, op.IsHelperInvocationEXT]),
        (_translate_extended, [op.ExtInst, op.ExtInstWithForwardRefsKHR]),
        (_translate_nothing, [op.Nop, op.Undef, op.AssumeTrueKHR, op.SelectionMerge, op.LoopMerge]),
    ]
    return {opcode: translator for translator, opcodes in rows for opcode in opcodes}


_TRANSLATORS: Final = _translators()
