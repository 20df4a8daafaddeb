"""Constants and specialisation constants."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import array_length, element_type, instruction_number, is_signed, width_of
from wavec.ir.types import UNKNOWN, integer_value, member_count, member_type
from wavec.spirv import op
from wavec.spirv.enums import Capability
from wavec.spirv.grammar import opcode_name
from wavec.spirv.opcode_traits import IS_CONSTANT, IS_SPEC_CONSTANT, opcode_set, opcodes_listed
from wavec.spirv.words import SPIRV_1_4
from wavec.validator.context import Context
from wavec.validator.instructions.rules import RULES
from wavec.validator.types import NO_NULL, Types


def _named(names: str) -> bytes:
    return opcode_set(opcodes_listed(names))


_IS_BOOLEAN: Final = _named("ConstantTrue ConstantFalse SpecConstantTrue SpecConstantFalse")
_IS_REPLICATED: Final = _named("ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT")
_IS_COMPOSITE_TYPE: Final = _named(
    "TypeVector TypeMatrix TypeArray TypeStruct TypeVectorIdEXT TypeCooperativeMatrixKHR TypeCooperativeMatrixNV"
)
_SPECIALISES: Final = _named(
    """SConvert UConvert FConvert SNegate Not IAdd ISub IMul UDiv SDiv UMod SRem SMod ShiftRightLogical
    ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd VectorShuffle CompositeExtract CompositeInsert
    LogicalOr LogicalAnd LogicalNot LogicalEqual LogicalNotEqual Select IEqual INotEqual ULessThan SLessThan
    UGreaterThan SGreaterThan ULessThanEqual SLessThanEqual UGreaterThanEqual SGreaterThanEqual QuantizeToF16
    CooperativeMatrixLengthNV CooperativeMatrixLengthKHR"""
)
_SPECIALISES_IN_KERNELS: Final = _named(
    """ConvertFToS ConvertSToF ConvertFToU ConvertUToF ConvertPtrToU ConvertUToPtr GenericCastToPtr PtrCastToGeneric
    Bitcast FNegate FAdd FSub FMul FDiv FRem FMod AccessChain InBoundsAccessChain PtrAccessChain
    InBoundsPtrAccessChain UntypedAccessChainKHR UntypedInBoundsAccessChainKHR UntypedPtrAccessChainKHR
    UntypedInBoundsPtrAccessChainKHR"""
)


def check_constant(context: Context, types: Types, inst: Inst) -> None:
    opcode, result_type = inst.op, inst.type
    if result_type is None:
        return
    if opcode == op.Constant or opcode == op.SpecConstant:
        if result_type.op != op.TypeInt and result_type.op != op.TypeFloat:
            _wrong_type(context, inst, "an integer or float type")
        elif width_of(result_type) != 32 or len(inst.literals) != 1:
            check_literal(context, inst, result_type, inst.literals)
    elif opcode == op.ConstantComposite or opcode == op.SpecConstantComposite or _IS_REPLICATED[opcode]:
        _check_composite(context, types, inst, result_type)
    elif _IS_BOOLEAN[opcode]:
        if result_type.op != op.TypeBool:
            _wrong_type(context, inst, "the boolean type")
    elif opcode == op.ConstantNull:
        if types.facts(result_type) & NO_NULL:
            _wrong_type(context, inst, "a type that has a null value")
    elif opcode == op.ConstantSampler:
        if result_type.op != op.TypeSampler:
            _wrong_type(context, inst, "the sampler type")
    elif opcode == op.ConstantDataKHR or opcode == op.SpecConstantDataKHR:
        _check_data(context, inst, result_type)
    elif opcode == op.SpecConstantOp:
        _check_operation_is_allowed(context, inst)


def check_literal(context: Context, inst: Inst, number_type: Inst, words: list[int]) -> None:
    width = width_of(number_type)
    if len(words) != (width + 31) // 32:
        context.error(inst, "constant.literal", f"a {width}-bit literal cannot take {len(words)} words")
    elif used := width % 32:
        extends_sign = number_type.op == op.TypeInt and is_signed(number_type)
        padding = 0xFFFFFFFF >> used if extends_sign and words[-1] >> (used - 1) & 1 else 0
        if words[-1] >> used != padding:
            message = f"the bits above a {width}-bit literal must {'repeat its sign' if extends_sign else 'be zero'}"
            context.error(inst, "constant.literal", message)


def check_operation(context: Context, inst: Inst) -> None:
    """Hold an OpSpecConstantOp to the rule of the instruction that it computes."""
    rule = RULES.get(instruction_number(inst))
    if rule is not None:
        computed = Inst(instruction_number(inst), inst.index)
        computed.id, computed.offset, computed.type = inst.id, inst.offset, inst.type
        computed.args, computed.literals = inst.args, inst.literals[1:]
        rule(context, computed)


def _check_composite(context: Context, types: Types, inst: Inst, composite: Inst) -> None:
    parts = inst.args
    for part in parts:
        if not IS_CONSTANT[part.op] and part.op != op.Undef and part.op != op.PoisonKHR:
            context.error(inst, "constant.constituent", f"%{part.id} is neither a constant nor undefined")
            return
        if IS_SPEC_CONSTANT[part.op] and not IS_SPEC_CONSTANT[inst.op]:
            context.error(inst, "constant.constituent", f"%{part.id} can be specialised, but this composite cannot")
            return
    if not _IS_COMPOSITE_TYPE[composite.op]:
        if composite.op != op.TypeTensorARM:
            _wrong_type(context, inst, "a composite type")
        return
    replicated = _IS_REPLICATED[inst.op] != 0
    count = _constituent_count(composite)
    if not replicated and count != UNKNOWN and count != len(parts):
        message = f"the type %{composite.id} takes {count} constituents, not {len(parts)}"
        context.error(inst, "constant.constituent-count", message)
        return
    if replicated and composite.op == op.TypeStruct and not types.is_homogeneous(composite):
        _wrong_type(context, inst, "a composite whose members all have one type")
        return
    for index in range(len(parts)):
        part, needed = parts[index], member_type(composite, index)
        if part.type is not needed:
            message = f"constituent {index}, %{part.id}, must have the type %{needed.id}"
            context.error(inst, "constant.constituent-type", message)
            return


def _check_data(context: Context, inst: Inst, array: Inst) -> None:
    if array.op != op.TypeArray or element_type(array).op != op.TypeInt:
        _wrong_type(context, inst, "an array of integers")
        return
    count, words = member_count(array), len(inst.literals)
    if not words or (count != UNKNOWN and words != (count * width_of(element_type(array)) + 31) // 32):
        context.error(inst, "constant.literal", f"{words} words of data do not fill the array %{array.id} exactly")


def _constituent_count(composite: Inst) -> int:
    if composite.op == op.TypeCooperativeMatrixKHR or composite.op == op.TypeCooperativeMatrixNV:
        return 1
    return integer_value(array_length(composite)) if composite.op == op.TypeVectorIdEXT else member_count(composite)


def _check_operation_is_allowed(context: Context, inst: Inst) -> None:
    computed, is_kernel = instruction_number(inst), context.has(Capability.Kernel)
    if not _SPECIALISES[computed] and not (is_kernel and _SPECIALISES_IN_KERNELS[computed]):
        where = " outside kernels" if _SPECIALISES_IN_KERNELS[computed] else ""
        context.error(inst, "constant.operation", f"a constant cannot be computed by {opcode_name(computed)}{where}")
    elif computed == op.UConvert and context.module.version < SPIRV_1_4 and not is_kernel:
        if "SPV_AMD_gpu_shader_int16" not in context.module.extensions:
            context.error(inst, "constant.operation", "a constant computed by OpUConvert needs SPIR-V 1.4")


def _wrong_type(context: Context, inst: Inst, needed: str) -> None:
    context.error(
        inst, "constant.type", f"{opcode_name(inst.op)} needs {needed}, which %{inst.result_type().id} is not"
    )
