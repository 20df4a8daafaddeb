"""The simulator's arithmetic, against the constant folder's and against the specifications' formulas."""

import math
import random

import numpy as np
import pytest

from support.simulation import executable_of, outputs
from wavec.backend import program as isa
from wavec.ir import arithmetic
from wavec.ir.arithmetic import GLSL, NO_RESULT, from_float, to_signed
from wavec.simulator.engine import entry
from wavec.simulator.inputs import Inputs
from wavec.spirv import op
from wavec.spirv.enums import ExecutionModel, Glsl, StorageClass
from wavec.targets.built_in import TARGETS

COUNT = 48 if entry.__file__.endswith(".py") else 256
LOGICAL = range(op.LogicalEqual, op.LogicalNot + 1)
COMPARISONS = {op.IsNan, op.IsInf, *range(op.IEqual, op.FUnordGreaterThanEqual + 1)}
CONVERSIONS = range(op.ConvertFToU, op.FConvert + 1)
NO_DOUBLES = range(GLSL + Glsl.Radians, GLSL + Glsl.Log2 + 1)


def evaluate(operation, columns, widths):
    """Run one ALU instruction on a lane for each row of operands. Gives bits, with None for an undefined result."""
    program = isa.Program("main", ExecutionModel.Vertex, TARGETS["gfx9"])
    program.input_bytes, program.output_bytes = 8 * len(columns), 8
    program.inputs = [isa.Varying("in", isa.Layout(0, program.input_bytes), 0)]
    program.outputs = [isa.Varying("out", isa.Layout(0, 8), 0)]
    program.inputs[0].storage, program.outputs[0].storage = StorageClass.Input, StorageClass.Output
    program.inputs[0].slot = program.outputs[0].slot = (0, 0, 0)
    program.register_counts = [32] * 3
    zero, one = isa.Reg(isa.CONSTANT, 0), isa.Reg(isa.CONSTANT, 1)

    def emit(code, dests, sources, number=0, widths=(), access=None):
        program.code.append(isa.Instruction(code, isa.VALU, dests, sources, number))
        program.code[-1].widths, program.code[-1].access = list(widths), access
        return dests

    def fresh(width):
        return [
            isa.Reg(isa.MASK if width == 1 else isa.VECTOR, 2 * len(program.code) + i) for i in range(-(-width // 32))
        ]

    sources = []
    for index, width in enumerate(widths[:-1]):
        loaded = emit(isa.LOAD, fresh(max(width, 32)), [zero], access=isa.Access(isa.INPUT, 8 * index, 4, 0))
        sources += emit(isa.ALU, fresh(1), [*loaded, zero], op.INotEqual, (32, 32, 1)) if width == 1 else loaded
    result = emit(isa.ALU, fresh(widths[-1]), sources, operation, widths)
    if widths[-1] == 1:
        result = emit(isa.ALU, fresh(32), [*result, one, zero], op.Select, (1, 32, 32, 32))
    emit(isa.STORE, [], [zero, *result, zero][:3], access=isa.Access(isa.OUTPUT, 0, 4, 0))
    inputs = Inputs(invocations=len(columns[0]), varyings={"input 0": np.array(columns, np.uint64).T.tobytes()})
    return [bits for (bits,) in outputs(executable_of(program).run(inputs), dtype="<u8")]


def kinds_of(operation):
    """For each operand and then the result, `f` for a float and `u` for anything else."""
    takes_floats = operation in (*arithmetic._FLOAT, *arithmetic._FLOAT_TESTS, op.ConvertFToU, op.ConvertFToS)
    gives_float = operation in (*arithmetic._FLOAT, op.ConvertUToF, op.ConvertSToF)
    arity = 1 if operation in CONVERSIONS else next(count for count in (1, 2, 3) if accepts(operation, count))
    return ("f" if takes_floats else "u") * arity + ("f" if gives_float else "u")


def accepts(operation, count):
    try:
        arithmetic.evaluate(operation, [0x3F000000] * count, 32, 32)
    except (TypeError, IndexError):
        return False
    return True


def sample(rng, kind, width):
    if width == 1:
        return rng.getrandbits(1)
    if kind == "f":
        special = rng.choice([0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -3.5, 128.0, 255.5, 32768.0, math.inf, math.nan])
        choices = [from_float(value, width) for value in (special, rng.uniform(-1, 1), rng.uniform(-300, 300))]
    else:
        top = 1 << width - 1
        choices = [rng.choice([0, 1, top - 1, top, 2 * top - 1]), rng.randrange(width + 2), rng.getrandbits(width // 2)]
    return rng.choice([*choices, rng.getrandbits(width)])


def widths_of(kind):
    return (16, 32, 64) if kind == "f" else (8, 16, 32, 64)


@pytest.mark.parametrize("operation", sorted(arithmetic.OPERATIONS - {op.Bitcast}))
def test_same_bits_as_the_constant_folder(operation):
    rng = random.Random(operation)
    *kinds, result_kind = kinds_of(operation)
    for width in (1,) if operation in LOGICAL else widths_of(kinds[0])[: 2 if operation in NO_DOUBLES else 4]:
        result_widths = (
            widths_of(result_kind) if operation in CONVERSIONS else [1 if operation in COMPARISONS else width]
        )
        for result_width in result_widths:
            columns = [[sample(rng, kind, width) for _ in range(COUNT)] for kind in kinds]
            found = evaluate(operation, columns, [width] * len(kinds) + [result_width])
            expected = [
                arithmetic.evaluate(operation, list(row), width, result_width) for row in zip(*columns, strict=True)
            ]
            assert sum(bits != NO_RESULT for bits in expected) > COUNT // 10
            wrong = [row for row in zip(expected, found, *columns, strict=True) if row[0] not in (NO_RESULT, row[1])]
            assert not wrong, f"from {width} to {result_width} bits"


def field(base, offset, count, width):
    return base >> offset & (1 << count) - 1 if offset + count <= width else None


def signed_field(base, offset, count, width):
    bits = field(base, offset, count, width)
    return bits and to_signed(bits, count)


def with_field(base, new, offset, count, width):
    old = field(base, offset, count, width)
    return None if old is None else base + (new % (1 << count) - old << offset)


def remainder(a, b, width, takes_divisors_sign):
    a, b = to_signed(a, width), to_signed(b, width)
    if b == 0 or (a, b) == (-(1 << width - 1), -1):
        return None
    return a % b if takes_divisors_sign else abs(a) % abs(b) * (-1 if a < 0 else 1)


INTEGER_FORMULAS = {
    op.BitReverse: lambda a, width: int(f"{a:0{width}b}"[::-1], 2),
    op.BitFieldUExtract: field,
    op.BitFieldSExtract: signed_field,
    op.BitFieldInsert: with_field,
    op.SRem: lambda a, b, width: remainder(a, b, width, False),
    op.SMod: lambda a, b, width: remainder(a, b, width, True),
    op.ShiftLeftLogical: lambda a, count, width: a << count if count < width else None,
    isa.UNSIGNED_MULTIPLY_HIGH: lambda a, b, width: a * b >> width,
    isa.SIGNED_MULTIPLY_HIGH: lambda a, b, width: to_signed(a, width) * to_signed(b, width) >> width,
}


@pytest.mark.parametrize("operation", INTEGER_FORMULAS)
@pytest.mark.parametrize("width", [8, 16, 32, 64])
def test_integer_formulas(operation, width):
    rng = random.Random(width)
    arity = INTEGER_FORMULAS[operation].__code__.co_argcount - 1
    columns = [[sample(rng, "u", width) for _ in range(COUNT)] for _ in range(arity)]
    expected = [INTEGER_FORMULAS[operation](*row, width) for row in zip(*columns, strict=True)]
    assert evaluate(operation, columns, [width] * (arity + 1)) == [bits and bits % (1 << width) for bits in expected]


@pytest.mark.parametrize(
    ("operation", "operands", "expected"),
    [
        (op.FMod, (-5.5, 2.0), 0.5),
        (op.FRem, (-5.5, 2.0), -1.5),
        (op.FMod, (1.0, 0.0), None),
        (op.QuantizeToF16, (1.0001,), 1.0),
        (op.QuantizeToF16, (-1e-6,), -0.0),
        (op.QuantizeToF16, (1e6,), math.inf),
        (isa.MULTIPLY_ADD, (4097.0, 4097.0, -16785408.0), 0.0),  # Fused, it would be 1.
        (isa.FREXP_MANTISSA, (-12.0,), -0.75),
        (GLSL + Glsl.Ldexp, (0.75, 4), 12.0),
        (GLSL + Glsl.Ldexp, (1.0, -(1 << 31)), 0.0),
        (GLSL + Glsl.Ldexp, (1.0, 200), None),
        (GLSL + Glsl.SmoothStep, (1.0, 5.0, 2.0), 0.15625),
        (GLSL + Glsl.SmoothStep, (2.0, 2.0, 1.0), None),
        (GLSL + Glsl.NMin, (math.nan, 2.0), 2.0),
        (GLSL + Glsl.NMax, (2.0, math.nan), 2.0),
        (GLSL + Glsl.NClamp, (math.nan, 1.0, 2.0), 1.0),
        (GLSL + Glsl.FMin, (math.nan, 2.0), None),
        (GLSL + Glsl.FClamp, (0.0, 2.0, 1.0), None),
        (GLSL + Glsl.Sqrt, (-1.0,), None),
        (GLSL + Glsl.Pow, (-2.0, 2.0), None),
        (GLSL + Glsl.Atan2, (0.0, 0.0), None),
        (op.ConvertFToU, (-1.0,), None),
        (op.ConvertFToS, (2.0**31,), None),
    ],
)
def test_float_edges(operation, operands, expected):
    columns = [[from_float(value, 32) if isinstance(value, float) else value % (1 << 32)] for value in operands]
    bits = None if expected is None else from_float(expected, 32)
    assert evaluate(operation, columns, [32] * (len(operands) + 1)) == [bits]
