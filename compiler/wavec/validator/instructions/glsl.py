"""The GLSL.std.450 extended instructions."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import element_count, element_type, instruction_number, instruction_set
from wavec.ir.types import is_pointer, pointee, storage_class
from wavec.spirv import grammar, op
from wavec.spirv.enums import Glsl, StorageClass
from wavec.validator.context import Context, Rule
from wavec.validator.instructions.allowed_stages import Stages
from wavec.validator.instructions.shapes import (
    OperandShape,
    check_single_or_amd_half,
    check_type,
    component,
    lanes,
    mismatch,
    refuse,
    sizes_agree,
    width,
)
from wavec.validator.instructions.signatures import Signature

_SET_NAME: Final = "GLSL.std.450"
_FLOATS: Final = OperandShape("float*")
_INTEGERS: Final = OperandShape("int*")
_FRAGMENT: Final = Stages("Fragment", "glsl.stage", "interpolating an input")


def _is_square(value: Inst) -> bool:
    matrix = value.result_type()
    return matrix.op == op.TypeMatrix and element_count(matrix) == lanes(element_type(matrix))


def _is_pair(value: Inst) -> bool:
    pair = value.result_type()
    return pair.op == op.TypeStruct and len(pair.args) == 2 and _FLOATS.fits_type(pair.args[0])


_NAMED: Final = {
    "square": OperandShape("a square matrix", _is_square),
    "pair": OperandShape("a structure of two members, the first a scalar or vector of floats", _is_pair),
    "pointer": OperandShape("a pointer", lambda value: is_pointer(value.type)),
}


def _determinant(context: Context, inst: Inst) -> None:
    _, matrix = inst.args
    check_type(context, inst, inst, component(element_type(matrix.result_type())), "glsl.result", "the result")


def _points_to_result(context: Context, inst: Inst, pointer: Inst) -> None:
    target = pointee(pointer.type)
    if target is not None and target is not inst.type:
        refuse(context, inst, "glsl.operand", f"%{pointer.id} must point to a value of the result type")


def _modf(context: Context, inst: Inst) -> None:
    _, _, whole_part = inst.args
    _points_to_result(context, inst, whole_part)


def _modf_struct(context: Context, inst: Inst) -> None:
    members = inst.result_type().args
    if members[0] is not members[1]:
        refuse(context, inst, "glsl.result", "both members of the result must have the same type")
    else:
        check_type(context, inst, inst.args[1], members[0], "glsl.operand", "operand")


def _check_exponent(context: Context, inst: Inst, exponent: Inst, significand: Inst, code: str) -> bool:
    short = width(exponent) == 16 and "SPV_AMD_gpu_shader_int16" in context.module.extensions
    if _INTEGERS.fits_type(exponent) and (short or width(exponent) == 32):
        if sizes_agree(lanes(exponent), lanes(significand)):
            return True
    return refuse(context, inst, code, "the exponent must be one 32-bit integer for each component of the operand")


def _frexp(context: Context, inst: Inst) -> None:
    _, _, pointer = inst.args
    exponent = pointee(pointer.type)
    if exponent is not None:
        _check_exponent(context, inst, exponent, inst.result_type(), "glsl.operand")


def _frexp_struct(context: Context, inst: Inst) -> None:
    members = inst.result_type().args
    if _check_exponent(context, inst, members[1], members[0], "glsl.result"):
        check_type(context, inst, inst.args[1], members[0], "glsl.operand", "operand")


def _distance(context: Context, inst: Inst) -> None:
    _, start, end = inst.args
    if not sizes_agree(lanes(start.result_type()), lanes(end.result_type())):
        refuse(context, inst, "glsl.operand", "both points must have the same number of components")


def _interpolate(context: Context, inst: Inst) -> None:
    _FRAGMENT.check(context, inst)
    check_single_or_amd_half(context, inst, inst, "glsl.result")
    if instruction_number(inst) == Glsl.InterpolateAtOffset:
        check_single_or_amd_half(context, inst, inst.args[2], "glsl.operand")
    interpolant = inst.args[1]
    if storage_class(interpolant.type) != StorageClass.Input:
        mismatch(context, inst, interpolant, "glsl.operand", "the interpolant", "a pointer to an Input")
    else:
        _points_to_result(context, inst, interpolant)


_TABLE: Final[list[tuple[str, str, Rule | None]]] = [
    (
        "Round RoundEven Trunc FAbs FSign Floor Ceil Fract Sqrt InverseSqrt FMin FMax FClamp FMix Step SmoothStep Fma "
        "Normalize FaceForward Reflect NMin NMax NClamp",
        "float* <- result result result",
        None,
    ),
    (
        "Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2",
        "float16|32* <- result result",
        None,
    ),
    (
        "SAbs SSign UMin SMin UMax SMax UClamp SClamp FindILsb",
        "int* <- int*/lanes/width int*/lanes/width int*/lanes/width",
        None,
    ),
    ("FindSMsb FindUMsb", "int32* <- int*/lanes/width", None),
    ("Determinant", "float <- square", _determinant),
    ("MatrixInverse", "square <- result", None),
    ("Modf", "float* <- result pointer", _modf),
    ("ModfStruct", "pair <- _", _modf_struct),
    ("Frexp", "float* <- result pointer", _frexp),
    ("FrexpStruct", "pair <- _", _frexp_struct),
    ("Ldexp", "float* <- result int*/lanes", None),
    ("PackSnorm4x8 PackUnorm4x8", "int32 <- float32x4", None),
    ("PackSnorm2x16 PackUnorm2x16 PackHalf2x16", "int32 <- float32x2", None),
    ("PackDouble2x32", "float64 <- int32x2", None),
    ("UnpackSnorm4x8 UnpackUnorm4x8", "float32x4 <- int32", None),
    ("UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16", "float32x2 <- int32", None),
    ("UnpackDouble2x32", "int32x2 <- float64", None),
    ("Length", "float <- float*/component", None),
    ("Distance", "float <- float*/component float*/component", _distance),
    ("Cross", "floatx3 <- result result", None),
    ("Refract", "float* <- result result float", None),
    ("InterpolateAtCentroid InterpolateAtSample", "float* <- pointer int32", _interpolate),
    ("InterpolateAtOffset", "float* <- pointer floatx2", _interpolate),
    ("IMix", "_", lambda context, inst: context.error(inst, "glsl.reserved", "IMix is reserved and has no meaning")),
]


def _by_number() -> dict[int, Signature]:
    glsl = grammar.extended_set(_SET_NAME)
    assert glsl is not None
    return {
        glsl.by_name[name].value: Signature("glsl", text, then, _NAMED, 1)
        for names, text, then in _TABLE
        for name in names.split()
    }


_SIGNATURES: Final = _by_number()


def is_glsl(context: Context, inst: Inst) -> bool:
    module = context.module
    if instruction_set(inst) is module.glsl:
        return True
    imported = module.imports.get(instruction_set(inst))
    return imported is not None and imported.name == _SET_NAME


def _interpolates_a_copy(signature: Signature, inst: Inst) -> bool:
    """HLSL front ends give the input's value, or a pointer to a copy of it."""
    return signature.then is _interpolate and inst.type in (inst.args[1].type, pointee(inst.args[1].type))


def _extended_instruction(context: Context, inst: Inst) -> None:
    if is_glsl(context, inst):
        signature = _SIGNATURES.get(instruction_number(inst))
        if signature is not None and not (context.before_legalizing and _interpolates_a_copy(signature, inst)):
            signature.check(context, inst)


RULES: Final[dict[int, Rule]] = {op.ExtInst: _extended_instruction}
