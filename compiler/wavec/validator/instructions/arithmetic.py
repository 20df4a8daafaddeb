"""Arithmetic, bit, relational, logical and derivative instructions."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import element_count, element_type
from wavec.ir.types import is_pointer, is_scalar
from wavec.spirv import op
from wavec.spirv.enums import Capability
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.allowed_stages import needs_derivatives
from wavec.validator.instructions.shapes import (
    OperandShape,
    check_single_or_amd_half,
    check_type,
    component,
    describe,
    is_cooperative_matrix,
    is_vector,
    lanes,
    mismatch,
    refuse,
    sizes_agree,
    width,
)
from wavec.validator.instructions.signatures import each, signatures

FLOAT_ARITHMETIC: Final = "FNegate FAdd FSub FMul FDiv FRem FMod FmaKHR"
FLOAT_TESTS: Final = "IsNan IsInf IsFinite IsNormal SignBitSet"
FLOAT_COMPARISONS: Final = (
    "FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan "
    "FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual LessOrGreater Ordered Unordered"
)
DERIVATIVES: Final = "DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse"
_INTEGER_COMPARISONS: Final = (
    "IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual "
    "ULessThan SLessThan ULessThanEqual SLessThanEqual"
)
_INTEGERS: Final = OperandShape("int*")
_UNSIGNED: Final = OperandShape("uint*")
_CONDITION: Final = OperandShape("bool*")
_MATRIX: Final = {"matrix": OperandShape("a matrix", lambda value: value.result_type().op == op.TypeMatrix)}


def _matrix_times_scalar(context: Context, inst: Inst) -> None:
    result = inst.result_type()
    matrix, scalar = inst.args
    if result.op != op.TypeMatrix and not is_cooperative_matrix(result):
        mismatch(context, inst, inst, "arithmetic.result", "the result", "a matrix")
    elif check_type(context, inst, matrix, result, "arithmetic.operand", "the matrix"):
        check_type(context, inst, scalar, component(element_type(result)), "arithmetic.operand", "the scalar")


def _product(context: Context, inst: Inst) -> None:
    """Read every vector as a matrix of one row or one column, so that all four products have one rule."""
    first, second = inst.args
    result, left, right = inst.result_type(), first.result_type(), second.result_type()
    rows, columns = _dimensions(result, inst.op == op.VectorTimesMatrix)
    left_rows, left_columns = _dimensions(left, inst.op == op.VectorTimesMatrix)
    right_rows, right_columns = _dimensions(right, inst.op == op.OuterProduct)
    scalar = component(element_type(result))
    if component(element_type(left)) is not scalar or component(element_type(right)) is not scalar:
        refuse(context, inst, "arithmetic.operand", "both factors must have the component type of the result")
    elif not (
        sizes_agree(left_columns, right_rows) and sizes_agree(rows, left_rows) and sizes_agree(columns, right_columns)
    ):
        sizes = f"{left_rows}x{left_columns} times {right_rows}x{right_columns} does not give {rows}x{columns}"
        refuse(context, inst, "arithmetic.dimensions", f"in rows by columns, {sizes}")


def _dimensions(factor: Inst, vector_is_row: bool) -> tuple[int, int]:
    if factor.op == op.TypeMatrix:
        return lanes(element_type(factor)), element_count(factor)
    return (1, lanes(factor)) if vector_is_row else (lanes(factor), 1)


def _dot(context: Context, inst: Inst) -> None:
    encoding = inst.result_type().literals[1:]
    if encoding == [0] and not context.has(Capability.BFloat16DotProductKHR):
        refuse(context, inst, "arithmetic.capability", "a dot product of BFloat16 values needs BFloat16DotProductKHR")


def _extended(context: Context, inst: Inst) -> None:
    result = inst.result_type()
    half = _INTEGERS if inst.op == op.SMulExtended else _UNSIGNED
    members = result.args
    left, right = inst.args
    if (
        result.op != op.TypeStruct
        or len(members) != 2
        or members[0] is not members[1]
        or not half.fits_type(members[0])
    ):
        needed = f"a structure of two members of one type, {half.description}"
        mismatch(context, inst, inst, "arithmetic.result", "the result", needed)
    elif check_type(context, inst, left, members[0], "arithmetic.operand", "operand"):
        check_type(context, inst, right, members[0], "arithmetic.operand", "operand")


def _bit_field_base(context: Context, inst: Inst) -> None:
    base = inst.args[0]
    if context.vulkan and width(base.result_type()) != 32:
        mismatch(context, inst, base, "bit.width", "the base", "32 bits wide in Vulkan", "VUID-RuntimeSpirv-None-10824")


def _select(context: Context, inst: Inst) -> None:
    result = inst.result_type()
    condition, if_true, if_false = inst.args
    composites = context.module.version >= 0x10400
    if result.op == op.TypeImage or result.op == op.TypeSampler or result.op == op.TypeSampledImage:
        allowed = context.has(Capability.BindlessTextureNV)
    elif result.op == op.TypeStruct or result.op == op.TypeArray or result.op == op.TypeMatrix:
        allowed = composites
    else:
        allowed = is_scalar(result) or is_vector(result) or is_pointer(result)
    if not allowed:
        needed = "a scalar, a vector, a pointer or, from SPIR-V 1.4, another composite"
        mismatch(context, inst, inst, "logical.result", "the result", needed)
    elif _CONDITION.check(context, inst, condition, "logical.operand", "the condition"):
        condition_type = condition.result_type()
        if not sizes_agree(lanes(condition_type), lanes(result)) and (is_vector(condition_type) or not composites):
            message = f"{describe(condition_type)} cannot select the components of {describe(result)}"
            refuse(context, inst, "logical.operand", message)
        elif check_type(context, inst, if_true, result, "logical.operand", "operand"):
            check_type(context, inst, if_false, result, "logical.operand", "operand")


def _derivative(context: Context, inst: Inst) -> None:
    check_single_or_amd_half(context, inst, inst, "derivative.result")
    # NVIDIA's older extension needs no execution mode.
    needs_derivatives(context, inst, "SPV_KHR_compute_shader_derivatives" not in context.module.extensions)


RULES: Final[dict[int, Rule]] = {
    **signatures(
        "arithmetic",
        {
            FLOAT_ARITHMETIC: "float* <- result result result",
            "SNegate IAdd ISub IMul SDiv SRem SMod": "int* <- int*/lanes/width int*/lanes/width",
            "UDiv UMod": "uint* <- result result",
            "VectorTimesScalar": "float+ <- result float/component",
        },
    ),
    **signatures("arithmetic", {"Dot": "float <- float+/component float+/component/first-lanes"}, _dot),
    **signatures(
        "arithmetic",
        {
            "VectorTimesMatrix": "float+ <- float+ matrix",
            "MatrixTimesVector": "float+ <- matrix float+",
            "MatrixTimesMatrix": "matrix <- matrix matrix",
            "OuterProduct": "matrix <- float+ float+",
        },
        _product,
        _MATRIX,
    ),
    **each("IAddCarry ISubBorrow UMulExtended SMulExtended", _extended),
    op.MatrixTimesScalar: _matrix_times_scalar,
    **signatures(
        "bit",
        {
            "ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical": "int* <- int*/lanes/width int*/lanes",
            "BitwiseOr BitwiseXor BitwiseAnd Not": "int* <- int*/lanes/width int*/lanes/width",
        },
    ),
    **signatures(
        "bit",
        {
            "BitFieldInsert": "int* <- result result int int",
            "BitFieldSExtract BitFieldUExtract BitReverse": "int* <- result int int",
            "BitCount": "int* <- int*/lanes",
        },
        _bit_field_base,
    ),
    **signatures(
        "logical",
        {
            "Any All": "bool <- bool+",
            f"{FLOAT_TESTS} {FLOAT_COMPARISONS}": "bool* <- float*/lanes first",
            "LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot": "bool* <- result result",
            _INTEGER_COMPARISONS: "bool* <- int*/lanes int*/lanes/first-width",
        },
    ),
    op.Select: _select,
    **signatures("derivative", {DERIVATIVES: "float* <- result"}, _derivative),
}
