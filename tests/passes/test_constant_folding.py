"""What `fold` computes from constants is what lavapipe computes from the same values in a buffer."""

import itertools
import re

import numpy as np
import pytest

import wavec
from support import lavapipe, tools
from wavec.ir import arithmetic
from wavec.spirv import op
from wavec.spirv.enums import Glsl

TYPES = {
    "u1": "OpTypeInt 8 0",
    "i2": "OpTypeInt 16 1",
    "u4": "OpTypeInt 32 0",
    "i8": "OpTypeInt 64 1",
    "f2": "OpTypeFloat 16",
    "f4": "OpTypeFloat 32",
    "f8": "OpTypeFloat 64",
    "bool": "OpTypeBool",
}
INTEGERS, FLOATS = ("u1", "i2", "u4", "i8"), ("f2", "f4", "f8")
_ORDERINGS = ("LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")
APPROXIMATE = "Radians Degrees Sqrt InverseSqrt Sin Cos Tan Asin Acos Atan Exp Exp2 Log Log2".split()
# Names, their number of operands, the operand types, and the result type where it differs.
_GROUPS = [
    ("IAdd ISub IMul SDiv SRem SMod BitwiseAnd BitwiseOr BitwiseXor UMin UMax SMin SMax", 2, INTEGERS, None),
    ("ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic", 2, INTEGERS, None),
    ("UDiv UMod", 2, ("u1", "u4"), None),
    ("SNegate Not SAbs SSign", 1, INTEGERS, None),
    ("BitCount FindILsb FindUMsb FindSMsb", 1, ("u4",), None),
    ("UClamp SClamp", 3, ("u4",), None),
    (" ".join(["IEqual INotEqual", *[sign + name for sign in "US" for name in _ORDERINGS]]), 2, ("u1", "i8"), "bool"),
    ("UConvert SConvert", 1, ("u1", "i2", "i8"), "u4"),
    ("ConvertUToF ConvertSToF", 1, INTEGERS, "f4"),
    ("ConvertFToU ConvertFToS", 1, FLOATS, "u4"),
    ("Bitcast", 1, ("f4",), "u4"),
    ("FConvert", 1, ("f2", "f8"), "f4"),
    ("FAdd FSub FMul FDiv FMin FMax Step", 2, FLOATS, None),
    ("FNegate FAbs Floor Ceil Trunc RoundEven Fract", 1, FLOATS, None),
    ("FClamp", 3, ("f4",), None),
    (
        " ".join(f"F{o}{name}" for o in ("Ord", "Unord") for name in ("Equal", "NotEqual", *_ORDERINGS)),
        2,
        ("f4",),
        "bool",
    ),
    ("IsNan IsInf", 1, FLOATS, "bool"),
    ("LogicalAnd LogicalOr LogicalEqual LogicalNotEqual", 2, ("bool",), None),
    ("LogicalNot", 1, ("bool",), None),
    (" ".join(APPROXIMATE), 1, ("f4",), None),
    ("Pow", 2, ("f4",), None),
]
CASES = [
    (name, arity, operand, result or operand)
    for names, arity, operands, result in _GROUPS
    for name in names.split()
    for operand in operands
]


def number_of(name):
    return getattr(op, name) if hasattr(op, name) else arithmetic.GLSL + getattr(Glsl, name)


def width_of(type_name):
    return 1 if type_name == "bool" else 8 * int(type_name[1])


def edge_bits(type_name, moderate):
    width = width_of(type_name)
    if type_name == "bool":
        return [0, 1]
    if type_name not in FLOATS:
        half = 1 << (width - 1)
        return [0, 1, 2, 7, width - 1, width, half - 1, half, half + 1, 2 * half - 7, 2 * half - 1]
    limits = np.finfo(type_name)
    values = [0.0, -0.0, 1, -1, 0.1, -0.5, 0.75, 1.5, 2.5, -2.5]
    if not moderate:
        values += [2049, limits.eps / 2, limits.max, limits.tiny, limits.smallest_subnormal, np.inf, -np.inf, np.nan]
    return np.array(values, type_name).view(f"u{width // 8}").tolist()


def on_lavapipe(name, operand, result, rows):
    """The result's bits for each row. Values travel in 64-bit words."""

    def carrier(type_name):
        return {1: "u4", 8: "u1", 16: "i2", 32: "u4", 64: "i8"}[width_of(type_name)]

    code = []
    for slot in range(len(rows[0])):
        code += [f"%p{slot} = OpAccessChain %Word %data %n0 %row %n{slot}", f"%w{slot} = OpLoad %i8 %p{slot}"]
        code += [f"%c{slot} = Op{'CopyObject' if width_of(operand) == 64 else 'SConvert'} %{carrier(operand)} %w{slot}"]
        read = f"OpINotEqual %bool %c{slot} %n0" if operand == "bool" else f"OpBitcast %{operand} %c{slot}"
        code += [f"%a{slot} = {read}"]
    operation = f"Op{name} %{result}" if hasattr(op, name) else f"OpExtInst %{result} %glsl {name}"
    code += [f"%r = {operation} {' '.join(f'%a{slot}' for slot in range(len(rows[0])))}"]
    code += ["%c = " + ("OpSelect %u4 %r %n1 %n0" if result == "bool" else f"OpBitcast %{carrier(result)} %r")]
    code += [f"%w = Op{'CopyObject' if width_of(result) == 64 else 'SConvert'} %i8 %c", "OpStore %p0 %w"]
    text = f"""
        {" ".join(f"OpCapability {name}" for name in "Shader Int8 Int16 Int64 Float16 Float64".split())}
        OpCapability SignedZeroInfNanPreserve
        %glsl = OpExtInstImport "GLSL.std.450" OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %id %data OpExecutionMode %main LocalSize 1 1 1
        {" ".join(f"OpExecutionMode %main SignedZeroInfNanPreserve {width}" for width in (16, 32, 64))}
        OpDecorate %id BuiltIn WorkgroupId OpDecorate %Row ArrayStride 8 OpDecorate %Rows ArrayStride 24
        OpDecorate %Data Block OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0 OpDecorate %data Binding 0
        {" ".join(f"%{type_name} = {definition}" for type_name, definition in TYPES.items())}
        {" ".join(f"%n{number} = OpConstant %u4 {number}" for number in range(4))}
        %void = OpTypeVoid %Main = OpTypeFunction %void %Id = OpTypeVector %u4 3 %In = OpTypePointer Input %Id
        %Row = OpTypeArray %i8 %n3 %Rows = OpTypeRuntimeArray %Row %Data = OpTypeStruct %Rows
        %Buffer = OpTypePointer StorageBuffer %Data %Word = OpTypePointer StorageBuffer %i8
        %id = OpVariable %In Input %data = OpVariable %Buffer StorageBuffer
        %main = OpFunction %void None %Main %entry = OpLabel %xyz = OpLoad %Id %id %row = OpCompositeExtract %u4 %xyz 0
        {" ".join(code)} OpReturn OpFunctionEnd"""
    spirv = tools.assemble(text, "vulkan1.2")
    tools.assert_valid(spirv, "vulkan1.2")
    table = np.array([[*row, 0, 0][:3] for row in rows], "u8")
    after = lavapipe.run(spirv, {(0, 0): table.tobytes()}, groups=(len(rows), 1, 1))[0, 0]
    return [bits & ((1 << width_of(result)) - 1) for bits in np.frombuffer(after, "u8")[::3].tolist()]


@pytest.mark.parametrize(("name", "arity", "operand", "result"), CASES)
def test_same_result_as_lavapipe(name, arity, operand, result):
    approximate = name in APPROXIMATE or name == "Pow"
    folded = {
        row: arithmetic.evaluate(number_of(name), list(row), width_of(operand), width_of(result))
        for row in itertools.product(edge_bits(operand, approximate or arity == 3), repeat=arity)
    }
    rows = [row for row, bits in folded.items() if bits != arithmetic.NO_RESULT]
    assert len(rows) >= len(folded) / 8
    for row, found in zip(rows, on_lavapipe(name, operand, result, rows), strict=True):
        if approximate or name in ("FMin", "FMax", "FClamp"):  # The last three may give either zero.
            ours, theirs = np.array([folded[row], found], f"u{result[1]}").view(result).tolist()
            assert ours == (pytest.approx(theirs, rel=1e-3, abs=1e-3) if approximate else theirs), row
        else:
            assert folded[row] == found, [hex(bits) for bits in row]


def test_every_operation_is_compared():
    assert {number_of(name) for name, *_ in CASES} == arithmetic.OPERATIONS


def test_vector_constants_fold_lane_by_lane():
    source = """#version 450
        layout(binding = 0) buffer Data { vec4 result; };
        void main() { vec3 a = vec3(1.5, -2, 4); ivec3 b = ivec3(-7, 9, 1);
                      result = vec4(a * 2.0 + vec3(b / 2), dot(a, a) + float(any(lessThan(b, ivec3(0))))); }"""
    after = wavec.optimize(tools.glslang(source))
    assert not re.search(r"OpF(Add|Mul)|OpDot|OpSDiv|OpAny|OpVectorTimes", tools.disassemble(after))
    assert np.frombuffer(lavapipe.run(after, {(0, 0): bytes(16)})[0, 0], "f4").tolist() == [0, 0, 8, 23.25]
