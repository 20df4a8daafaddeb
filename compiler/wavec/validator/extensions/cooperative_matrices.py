"""Cooperative matrices: their types, their own arithmetic, and the ordinary instructions that take them."""

from __future__ import annotations

from typing import Final

from wavec.ir.core import Inst
from wavec.ir.operands import (
    element_type,
    function_named,
    function_type,
    instruction_number,
    mode_kind,
    operand_of,
    return_type,
    target_of,
)
from wavec.ir.types import UNKNOWN, integer_value, is_op
from wavec.spirv import op
from wavec.spirv.enums import Capability, Decoration, ExecutionMode, FPEncoding, Scope
from wavec.spirv.grammar import enumerant_name, opcode_name
from wavec.spirv.opcode_traits import opcode_table, opcodes_in, opcodes_listed
from wavec.validator.context import Context, Rule
from wavec.validator.extensions.operands import MATRIX, NV_MATRIX, check_agree, known_word
from wavec.validator.instructions.glsl import is_glsl
from wavec.validator.instructions.shapes import (
    INT32,
    OperandShape,
    check_type,
    describe,
    is_cooperative_matrix,
    mismatch,
    refuse,
    width,
)
from wavec.validator.instructions.signatures import each, signatures

# The operands of a matrix type, and the values of the last.
SCOPE: Final = 1
ROWS: Final = 2
COLUMNS: Final = 3
USE: Final = 4
USE_A: Final = 0
USE_B: Final = 1
ACCUMULATOR: Final = 2
_USE_NAMES: Final = ("MatrixAKHR", "MatrixBKHR", "MatrixAccumulatorKHR")

_REDUCE_ROW: Final = 1
_REDUCE_COLUMN: Final = 2
_REDUCE_2X2: Final = 4

_ENCODING_NEEDS: Final = {
    FPEncoding.BFloat16KHR: Capability.BFloat16CooperativeMatrixKHR,
    FPEncoding.Float8E4M3EXT: Capability.Float8CooperativeMatrixEXT,
    FPEncoding.Float8E5M2EXT: Capability.Float8CooperativeMatrixEXT,
}

# What an ordinary instruction does with a matrix.
_MOVES: Final = 0
_NEVER: Final = 1
_ELEMENTWISE: Final = 2
_MULTIPLIES: Final = 3  # Elementwise too, but not on the NV type.
_CONVERTS: Final = 4
_ORDINARY: Final = opcode_table(
    _MOVES,
    [
        (_NEVER, opcodes_in("Arithmetic", "Bit", "Relational_and_Logical", "Conversion", "Derivative", "Non-Uniform")),
        (_NEVER, [*opcodes_in("Image", "Atomic"), op.VectorExtractDynamic, op.VectorInsertDynamic, op.ExtInst]),
        (_MOVES, [op.Select, op.MatrixTimesScalar]),
        (_ELEMENTWISE, opcodes_listed("FNegate FAdd FSub FDiv FmaKHR SNegate IAdd ISub SDiv UDiv Bitcast")),
        (_MULTIPLIES, [op.FMul, op.IMul]),
        (_CONVERTS, opcodes_listed("ConvertFToU ConvertFToS ConvertSToF ConvertUToF UConvert SConvert FConvert")),
    ],
)
_WORD: Final = OperandShape("uint32")
_NAMED: Final = {"matrix": MATRIX, "nv": NV_MATRIX}


def _type(context: Context, inst: Inst) -> None:
    scalar = element_type(inst)
    needed = _ENCODING_NEEDS.get(scalar.literals[-1]) if scalar.op == op.TypeFloat and scalar.literals[1:] else None
    if needed is not None and not context.has(needed):
        message = f"a cooperative matrix of this type needs the capability {enumerant_name('Capability', needed)}"
        refuse(context, inst, "feature.capability", message)
    scope = integer_value(inst.args[SCOPE])
    if scope == Scope.Workgroup:
        _check_workgroup_size(context, inst)
    elif scope != Scope.Subgroup and scope != UNKNOWN:
        refuse(context, inst, "type.cooperative-matrix", "the scope must be Workgroup or Subgroup", "Scope-12243")


def _check_workgroup_size(context: Context, matrix: Inst) -> None:
    """The size decides how much of the matrix each invocation holds, so it must be settled before the type."""
    sizes = (ExecutionMode.LocalSize, ExecutionMode.LocalSizeId)
    modes = {function_named(mode): mode for mode in context.module.execution_modes if mode_kind(mode) in sizes}
    for entry_point in context.module.entry_points:
        mode = modes.get(function_named(entry_point))
        if mode is None or any(size.offset > matrix.offset for size in mode.args[1:]):
            message = "at Workgroup scope, each entry point needs LocalSize, or LocalSizeId with earlier constants"
            refuse(context, matrix, "type.cooperative-matrix", message)
            return


def check_module(context: Context) -> None:
    if Capability.CooperativeMatrixKHR in context.module.capabilities and context.has(Capability.Shader):
        if not context.has(Capability.VulkanMemoryModel):
            message = "in a shader, CooperativeMatrixKHR needs the capability VulkanMemoryModel"
            context.error(None, "feature.capability", message)
    if context.has(Capability.CooperativeMatrixConversionsEXT):
        for annotation in context.module.annotations:
            if annotation.op == op.Decorate and annotation.literals[0] == Decoration.CooperativeMatrixTransposeEXT:
                target = target_of(annotation)
                converts = _ORDINARY[target.op] == _CONVERTS or target.op == op.CooperativeMatrixConvertUseEXT
                if not converts or not MATRIX.fits(target, target):
                    message = "CooperativeMatrixTransposeEXT must go on a conversion of a cooperative matrix"
                    refuse(context, annotation, "decoration.target", message)


def check_ordinary_use(context: Context, inst: Inst) -> None:
    """The general rules count a matrix as a vector of any size. This adds what they miss."""
    treatment = _ORDINARY[inst.op]
    if treatment == _MOVES or not (_is_matrix(inst) or any(_is_matrix(arg) for arg in inst.args)):
        return
    if inst.op == op.ExtInst and not is_glsl(context, inst):
        return
    if treatment == _NEVER or (treatment == _MULTIPLIES and not MATRIX.fits(inst, inst)):
        refuse(context, inst, "matrix.instruction", f"{opcode_name(inst.op)} does not work on this cooperative matrix")
        return
    result = inst.result_type()
    for operand in inst.args:
        source = operand.result_type()
        if source.op != result.op:
            message = f"the result and %{operand.id} must both be cooperative matrices, of one kind"
            refuse(context, inst, "matrix.operand", message)
        elif source is not result:
            _check_same_shape(context, inst, source, treatment == _CONVERTS)


def _is_matrix(value: Inst) -> bool:
    value_type = value.type
    return value_type is not None and is_cooperative_matrix(value_type)


def _check_same_shape(context: Context, inst: Inst, source: Inst, converts: bool) -> bool:
    result = inst.result_type()
    transposes = inst.op == op.CooperativeMatrixTransposeNV
    transposes = transposes or (converts and inst.has_decoration(Decoration.CooperativeMatrixTransposeEXT))
    rows, columns = (COLUMNS, ROWS) if transposes else (ROWS, COLUMNS)
    if not (
        _agree(context, inst, [result.args[SCOPE], source.args[SCOPE]], "the scopes")
        and _agree(context, inst, [result.args[ROWS], source.args[rows]], "the numbers of rows")
        and _agree(context, inst, [result.args[COLUMNS], source.args[columns]], "the numbers of columns")
    ):
        return False
    if result.op == op.TypeCooperativeMatrixNV:
        return True
    must_change = transposes or inst.op == op.CooperativeMatrixConvertUseEXT
    old, new = known_word(source.args[USE]), known_word(result.args[USE])
    if not must_change and (old == new or old == UNKNOWN or new == UNKNOWN):
        return True
    if converts and source.args[USE] is not result.args[USE] and _may_change_use(context, inst, old, new, transposes):
        return True
    return refuse(context, inst, "matrix.use", f"this instruction cannot turn the use {_name(old)} into {_name(new)}")


def _may_change_use(context: Context, inst: Inst, old: int, new: int, transposes: bool) -> bool:
    both_ways = context.has(Capability.CooperativeMatrixConversionsEXT)
    if old in (ACCUMULATOR, UNKNOWN) and new in (USE_A, USE_B, UNKNOWN):
        if inst.op == op.CooperativeMatrixTransposeNV:
            return new != USE_A
        return both_ways or context.has(Capability.CooperativeMatrixConversionsNV)
    return both_ways and not transposes and old in (USE_A, USE_B, UNKNOWN) and new in (ACCUMULATOR, UNKNOWN)


def _name(use: int) -> str:
    return _USE_NAMES[use] if 0 <= use <= ACCUMULATOR else "of a specialised constant" if use == UNKNOWN else str(use)


def _agree(context: Context, inst: Inst, sizes: list[Inst], what: str) -> bool:
    return check_agree(context, inst, sizes, "matrix.dimensions", what)


def _convert_use(context: Context, inst: Inst) -> None:
    source = operand_of(inst).result_type()
    old, new = element_type(source), element_type(inst.result_type())
    if _check_same_shape(context, inst, source, True) and inst.op == op.CooperativeMatrixConvertUseEXT:
        if old is not new and not (old.op == new.op == op.TypeInt and width(old) == width(new)):
            refuse(context, inst, "matrix.component", "the component types may differ only in signedness")


def _multiply_add(context: Context, inst: Inst) -> None:
    a, b, c = [matrix.result_type().args for matrix in inst.args]
    result = inst.result_type().args
    if inst.op == op.CooperativeMatrixMulAddKHR:
        for use, matrix in enumerate(inst.args):
            found = integer_value(matrix.result_type().args[USE])
            if found != use:
                message = f"%{matrix.id} has the use {_name(found)}, but must have {_name(use)}"
                refuse(context, inst, "matrix.use", message)
                return
    elif any(matrix[0].op == op.TypeFloat and matrix[0].literals[1:] for matrix in (a, b, c, result)):
        refuse(context, inst, "number.encoding", "this instruction does not work on BFloat16 or FP8 values")
    _agree(context, inst, [a[SCOPE], b[SCOPE], c[SCOPE], result[SCOPE]], "the scopes")
    _agree(context, inst, [a[ROWS], c[ROWS], result[ROWS]], "the rows of A, C and the result")
    _agree(context, inst, [b[COLUMNS], c[COLUMNS], result[COLUMNS]], "the columns of B, C and the result")
    _agree(context, inst, [a[COLUMNS], b[ROWS]], "the columns of A and the rows of B")


def callback_type(context: Context, inst: Inst, function: Inst) -> Inst | None:
    """The type of the function that an instruction calls for each element."""
    if function.op == op.Function:
        return function_type(function)
    refuse(context, inst, "matrix.function", f"%{function.id} is not a function")
    return None


def _reduce(context: Context, inst: Inst) -> None:
    result, source, kind = inst.result_type(), operand_of(inst).result_type(), inst.literals[0]
    scalar = element_type(source)
    if element_type(result) is not scalar:
        refuse(context, inst, "matrix.component", "the result and the operand must have the same component type")
    elif any(known_word(matrix.args[USE]) not in (ACCUMULATOR, UNKNOWN) for matrix in (result, source)):
        refuse(context, inst, "matrix.use", "the result and the operand must have the use MatrixAccumulatorKHR")
    elif not 0 < kind <= _REDUCE_2X2:
        refuse(context, inst, "matrix.reduction", "the reduction must be over rows, columns, both, or 2x2 alone")
    elif kind == _REDUCE_2X2:
        small, large = [[known_word(size) for size in matrix.args[ROWS:USE]] for matrix in (result, source)]
        if UNKNOWN not in small + large and [2 * size for size in small] != large:
            refuse(context, inst, "matrix.dimensions", "a 2x2 reduction halves both the rows and the columns")
    elif kind == _REDUCE_ROW:
        _agree(context, inst, [result.args[ROWS], source.args[ROWS]], "the numbers of rows")
    elif kind == _REDUCE_COLUMN:
        _agree(context, inst, [result.args[COLUMNS], source.args[COLUMNS]], "the numbers of columns")
    _agree(context, inst, [result.args[SCOPE], source.args[SCOPE]], "the scopes")
    combine = callback_type(context, inst, inst.args[1])
    if combine is not None and combine.args != [scalar] * 3:
        refuse(context, inst, "matrix.function", f"the function must combine two values, each {describe(scalar)}")


def _per_element(context: Context, inst: Inst) -> None:
    matrix, signature = inst.result_type(), callback_type(context, inst, inst.args[1])
    if signature is None:
        return
    scalar = element_type(matrix)
    passed = [scalar]
    for extra in inst.args[2:]:
        if _is_matrix(extra) and not check_type(context, inst, extra, matrix, "matrix.operand", "operand"):
            return
        passed.append(scalar if _is_matrix(extra) else extra.result_type())
    if return_type(signature) is not scalar:
        refuse(context, inst, "matrix.function", f"the function must return {describe(scalar)}")
    elif signature.args[3:] != passed or not all(INT32.fits_type(index) for index in signature.args[1:3]):
        message = "the function must take a 32-bit row and column, the element, and each further operand"
        refuse(context, inst, "matrix.function", message)


def _check_length(context: Context, inst: Inst, opcode: int) -> None:
    needed = op.TypeCooperativeMatrixKHR if opcode == op.CooperativeMatrixLengthKHR else op.TypeCooperativeMatrixNV
    if not _WORD.fits(inst, inst):
        mismatch(context, inst, inst, "matrix.result", "the result", _WORD.description)
    elif not is_op(operand_of(inst), needed):
        refuse(context, inst, "matrix.operand", f"%{operand_of(inst).id} must be an {opcode_name(needed)}")


def check_specialised_length(context: Context, inst: Inst) -> None:
    computed = instruction_number(inst)
    if computed == op.CooperativeMatrixLengthKHR or computed == op.CooperativeMatrixLengthNV:
        _check_length(context, inst, computed)


DECLARATIONS: Final[dict[int, Rule]] = each("TypeCooperativeMatrixKHR TypeCooperativeMatrixNV", _type)
RULES: Final[dict[int, Rule]] = {
    **signatures(
        "matrix",
        {
            "CooperativeMatrixMulAddKHR": "matrix <- matrix matrix matrix",
            "CooperativeMatrixMulAddNV": "nv <- nv nv nv",
        },
        _multiply_add,
        _NAMED,
    ),
    **signatures(
        "matrix",
        {"CooperativeMatrixConvertUseEXT CooperativeMatrixTransposeNV": "matrix <- matrix"},
        _convert_use,
        _NAMED,
    ),
    **signatures("matrix", {"CooperativeMatrixReduceEXT": "matrix <- matrix"}, _reduce, _NAMED),
    **signatures("matrix", {"CooperativeMatrixPerElementOpEXT": "matrix <- result"}, _per_element, _NAMED),
    **signatures("matrix", {"CooperativeMatrixGetCoordinateEXT": "int32x2 <- matrix int32"}, None, _NAMED),
    **each(
        "CooperativeMatrixLengthKHR CooperativeMatrixLengthNV",
        lambda context, inst: _check_length(context, inst, inst.op),
    ),
}
