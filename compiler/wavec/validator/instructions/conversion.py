"""Conversions between numbers, pointers and handles."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import operand_of
from wavec.ir.types import UNKNOWN, is_pointer, storage_class
from wavec.spirv import op
from wavec.spirv.enums import AddressingModel, StorageClass
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.shapes import INT, OperandShape, component, describe, lanes, mismatch, refuse, width
from wavec.validator.instructions.signatures import signatures

_NUMBERS: Final = OperandShape("number*")
_WORDS: Final = OperandShape("int32+")
_LONG: Final = OperandShape("uint64")
_TWO_WORDS: Final = OperandShape("uint32x2")
_SPECIFIC: Final = (
    StorageClass.Workgroup,
    StorageClass.CrossWorkgroup,
    StorageClass.Function,
    StorageClass.CodeSectionINTEL,
)
_NAMED: Final = {
    "pointer": OperandShape("a pointer", lambda value: is_pointer(component(value.result_type()))),
    "bits": OperandShape(
        "a pointer, or a scalar or vector of numbers",
        lambda value: is_pointer(component(value.result_type())) or _NUMBERS.fits(value, value),
    ),
    "generic": OperandShape("a Generic pointer", lambda value: storage_class(value.type) == StorageClass.Generic),
    "specific": OperandShape(
        "a Workgroup, CrossWorkgroup, Function or CodeSectionINTEL pointer",
        lambda value: storage_class(value.type) in _SPECIFIC,
    ),
    "structure": OperandShape(
        "an acceleration structure", lambda value: value.result_type().op == op.TypeAccelerationStructureKHR
    ),
    "address": OperandShape(
        "a 64-bit unsigned integer or a vector of two 32-bit ones",
        lambda value: _LONG.fits(value, value) or _TWO_WORDS.fits(value, value),
    ),
}
ADDRESS: Final = _NAMED["address"]
ACCELERATION_STRUCTURE: Final = _NAMED["structure"]


def _changes_width(context: Context, inst: Inst) -> None:
    result, source = component(inst.result_type()), component(operand_of(inst).result_type())
    # Floats of one width may still differ in their encoding.
    if result is source or (result.op == op.TypeInt and width(result) == width(source)):
        refuse(context, inst, "conversion.same-width", f"the operand is already {width(result)} bits wide")


def _address(context: Context, inst: Inst) -> None:
    pointer, number = (operand_of(inst), inst) if inst.op == op.ConvertPtrToU else (inst, operand_of(inst))
    addressing = context.addressing_model
    if addressing == AddressingModel.Logical:
        refuse(context, inst, "conversion.pointer", "pointers have no numeric value in the Logical addressing model")
    elif addressing == AddressingModel.PhysicalStorageBuffer64:
        if storage_class(component(pointer.result_type())) != StorageClass.PhysicalStorageBuffer:
            refuse(context, inst, "conversion.pointer", "only PhysicalStorageBuffer pointers have a numeric value")
        elif context.vulkan and width(number.result_type()) != 64:
            vuid = "PhysicalStorageBuffer64-04710"
            mismatch(context, inst, number, "conversion.address-width", "the address", "64 bits wide", vuid)


def _generic_cast(context: Context, inst: Inst) -> None:
    result, source = inst.result_type(), operand_of(inst).result_type()
    if result.op == source.op and result.args != source.args:
        refuse(context, inst, "conversion.pointer", "the operand and the result must point to the same type")
    elif inst.literals and inst.literals[0] != storage_class(result):
        refuse(context, inst, "conversion.pointer", "the result must be in the storage class that is named")


def _bitcast(context: Context, inst: Inst) -> None:
    result, source = inst.result_type(), operand_of(inst).result_type()
    result_points, source_points = is_pointer(component(result)), is_pointer(component(source))
    if result_points != source_points:
        number = source if result_points else result
        module = context.module
        vectors = module.version >= 0x10500 or "SPV_KHR_physical_storage_buffer" in module.extensions
        if not INT.fits_type(number) and not (vectors and _WORDS.fits_type(number)):
            needed = "a pointer, an integer or, from SPIR-V 1.5, a vector of 32-bit integers"
            refuse(context, inst, "conversion.pointer", f"a pointer converts to {needed}, not {describe(number)}")
    elif not result_points and lanes(result) != UNKNOWN and lanes(source) != UNKNOWN:
        result_bits, source_bits = lanes(result) * width(result), lanes(source) * width(source)
        if result_bits != source_bits:
            message = f"the operand has {source_bits} bits and the result {result_bits}, but they must be equal"
            refuse(context, inst, "conversion.total-width", message)


def _bitcast_extract(context: Context, inst: Inst) -> None:
    result, base = inst.result_type(), operand_of(inst).result_type()
    if width(base) <= width(result):
        refuse(context, inst, "conversion.total-width", "the base must have wider components than the result")
    elif context.vulkan and (
        component(base).op != op.TypeInt or component(result).op == op.TypeInt or width(result) > 6
    ):
        refuse(
            context, inst, "conversion.extract", "in Vulkan, only 4-bit and 6-bit floats are extracted, from integers"
        )


RULES: Final[dict[int, Rule]] = {
    **signatures(
        "conversion",
        {
            "ConvertFToU": "uint* <- float*/lanes",
            "ConvertFToS": "int* <- float*/lanes",
            "ConvertSToF ConvertUToF": "float* <- int*/lanes",
            "SatConvertSToU SatConvertUToS": "int* <- int*/lanes",
            "QuantizeToF16": "float32* <- result",
            "ConvertUToAccelerationStructureKHR": "structure <- address",
        },
        named=_NAMED,
    ),
    **signatures(
        "conversion",
        {"UConvert": "uint* <- int*/lanes", "SConvert": "int* <- int*/lanes", "FConvert": "float* <- float*/lanes"},
        _changes_width,
    ),
    **signatures(
        "conversion", {"ConvertPtrToU": "uint* <- pointer", "ConvertUToPtr": "pointer <- int*/lanes"}, _address, _NAMED
    ),
    **signatures(
        "conversion",
        {"PtrCastToGeneric": "generic <- specific", "GenericCastToPtr GenericCastToPtrExplicit": "specific <- generic"},
        _generic_cast,
        _NAMED,
    ),
    **signatures("conversion", {"Bitcast": "bits <- bits"}, _bitcast, _NAMED),
    **signatures("conversion", {"BitcastExtractEXT": "number* <- number*/lanes int"}, _bitcast_extract),
}
