"""Dot products, and floats of every format, against Python's own arithmetic."""

import bisect
import math
import random

import numpy as np
import pytest

import wavec
from support.simulation import words
from wavec.ir.arithmetic import to_signed

MODULE = """
    OpCapability Shader OpCapability Int8 OpCapability Int16 OpCapability Int64 OpCapability Float16
    OpCapability StorageBuffer8BitAccess OpCapability StorageBuffer16BitAccess
    {features}
    OpMemoryModel Logical {model}
    OpEntryPoint GLCompute %main "main" %index %buffer
    OpExecutionMode %main LocalSize 64 1 1
    OpDecorate %index BuiltIn GlobalInvocationId
    OpDecorate %rows ArrayStride 128 OpDecorate %Buffer Block OpMemberDecorate %Buffer 0 Offset 0
    OpMemberDecorate %Row 0 Offset 0 OpMemberDecorate %Row 1 Offset 32
    OpMemberDecorate %Row 2 Offset 64 OpMemberDecorate %Row 3 Offset 96
    OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
    {decorations}
    %void = OpTypeVoid %action = OpTypeFunction %void
    %u8 = OpTypeInt 8 0 %u16 = OpTypeInt 16 0 %u32 = OpTypeInt 32 0 %u64 = OpTypeInt 64 0
    %f16 = OpTypeFloat 16 %f32 = OpTypeFloat 32 %u32x3 = OpTypeVector %u32 3
    {types}
    %Row = OpTypeStruct {operand} {operand} {result} {result}
    %rows = OpTypeRuntimeArray %Row %Buffer = OpTypeStruct %rows
    %to_Buffer = OpTypePointer StorageBuffer %Buffer %to_Row = OpTypePointer StorageBuffer %Row
    %to_index = OpTypePointer Input %u32x3 %zero = OpConstant %u32 0
    %index = OpVariable %to_index Input %buffer = OpVariable %to_Buffer StorageBuffer
    %main = OpFunction %void None %action %entry = OpLabel
    %xyz = OpLoad %u32x3 %index %id = OpCompositeExtract %u32 %xyz 0
    %place = OpAccessChain %to_Row %buffer %zero %id %row = OpLoad %Row %place
    %a = OpCompositeExtract {operand} %row 0 %b = OpCompositeExtract {operand} %row 1
    %c = OpCompositeExtract {result} %row 2
    {code}
    %new = OpCompositeInsert %Row %r %row 3 OpStore %place %new
    OpReturn OpFunctionEnd"""


def results(run, rows, **parts):
    """The low 64 bits of `%r` for each row, which has the bits of `%a`, `%b` and `%c`."""
    spirv = wavec.assemble(
        MODULE.format(**{"features": "", "types": "", "decorations": "", "model": "GLSL450"} | parts), env="vulkan1.3"
    )
    assert wavec.validate(spirv) == []
    groups = -(-len(rows) // 64)
    data = b"".join(b"".join(bits.to_bytes(32, "little") for bits in row).ljust(128, b"\0") for row in rows)
    outcome = run(
        spirv, np.frombuffer(data.ljust(groups * 64 * 128, b"\0"), "<u4"), groups=(groups, 1, 1), wave_size=32
    )
    return words(outcome, dtype="<u8")[12::16][: len(rows)]


def packed(numbers, width):
    return sum(number << width * position for position, number in enumerate(numbers))


@pytest.mark.parametrize("name", ["SDot", "UDot", "SUDot", "SDotAccSat", "UDotAccSat", "SUDotAccSat"])
@pytest.mark.parametrize(("operand", "width", "result"), [("%u32", 8, 32), ("%vector", 8, 32), ("%vector", 16, 64)])
def test_integer_dot_products(run, name, operand, width, result):
    def edgy(bits):
        return rng.choice([0, 1, (1 << bits - 1) - 1, 1 << bits - 1, (1 << bits) - 1, rng.getrandbits(bits)])

    rng, rows, expected = random.Random(name), [], []
    is_signed, saturates = not name.startswith("U"), name.endswith("Sat")
    for _ in range(64):
        a, b, c = [edgy(width) for _ in range(4)], [edgy(width) for _ in range(4)], edgy(result)
        rows.append((packed(a, width), packed(b, width), c))
        a = [to_signed(each, width) for each in a] if is_signed else a
        b = [to_signed(each, width) for each in b] if name.startswith("SD") else b
        total = sum(map(int.__mul__, a, b))
        if saturates:
            low = -(1 << result - 1) * is_signed
            total = min(max(total + (to_signed(c, result) if is_signed else c), low), low + (1 << result) - 1)
        expected.append(total % (1 << result))
    features = "OpCapability DotProduct OpCapability DotProductInputAll OpCapability DotProductInput4x8BitPacked"
    features += " OpCapability DotProductInput4x8Bit"
    code = f"%r = Op{name} %u{result} %a %b {'%c' * saturates} {'PackedVectorFormat4x8Bit' * (operand == '%u32')}"
    types = f"%vector = OpTypeVector %u{width} 4"
    assert (
        results(run, rows, features=features, types=types, operand=operand, result=f"%u{result}", code=code) == expected
    )


def test_a_mixed_dot_product_is_summed_in_the_wider_format(run):
    a, b = np.float16([2047, 0.5]), np.float16([2047, 3])
    row = (*(int(each.view("<u4")[0]) for each in (a, b)), int(np.float32(0.25).view("<u4")))
    (found,) = results(
        run,
        [row],
        features='OpCapability DotProductFloat16AccFloat32VALVE OpExtension "SPV_VALVE_mixed_float_dot_product"',
        types="%pair = OpTypeVector %f16 2",
        operand="%pair",
        result="%f32",
        code="%r = OpFDot2MixAcc32VALVE %f32 %a %b %c",
    )
    assert np.uint32(found).view("<f4") == 2047 * 2047 + 1.5 + 0.25


def magnitudes(exponent_bits, fraction_bits, count):
    """The first that many, in the order of their bits."""
    bias, steps = 2 ** (exponent_bits - 1) - 1, 2**fraction_bits
    return [
        (fraction / steps + (exponent > 0)) * 2.0 ** (max(exponent, 1) - bias)
        for exponent, fraction in (divmod(bits, steps) for bits in range(count))
    ]


FLOAT8 = 'OpCapability Float8EXT OpExtension "SPV_EXT_float8"'
# The declaration, its features, its finite magnitudes, and the value of the next code.
FORMATS = {
    "half": ("%f16", "", magnitudes(5, 10, 0x7C00), math.inf),
    "bfloat16": (
        "16 BFloat16KHR",
        'OpCapability BFloat16TypeKHR OpExtension "SPV_KHR_bfloat16"',
        magnitudes(8, 7, 0x7F80),
        math.inf,
    ),
    "E4M3": ("8 Float8E4M3EXT", FLOAT8, magnitudes(4, 3, 0x7F), math.nan),
    "E5M2": ("8 Float8E5M2EXT", FLOAT8, magnitudes(5, 2, 0x7C), math.inf),
}


def converted(run, name, rows, is_narrowing, decorations=""):
    declaration, features = FORMATS[name][:2]
    small, types = (declaration, "") if name == "half" else ("%small", f"%small = OpTypeFloat {declaration}")
    operand, result = ("%f32", small) if is_narrowing else (small, "%f32")
    parts = {"features": features, "types": types, "decorations": decorations}
    return results(
        run, [(bits,) for bits in rows], operand=operand, result=result, code=f"%r = OpFConvert {result} %a", **parts
    )


def some_codes(finite):
    """All of a small format's, and of a larger one's those at both ends and a sample between."""
    count = len(finite)
    return sorted({*range(min(count, 64)), *range(count - 64, count), *range(0, count, count // 64)})


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_widens_exactly(run, name):
    finite, special = FORMATS[name][2:]
    codes, sign = some_codes(finite), 0x80 if len(finite) < 256 else 0x8000
    found = converted(run, name, [*codes, *(code | sign for code in codes), len(finite), sign - 1], False)
    expected = [finite[code] for code in codes]
    np.testing.assert_array_equal(np.uint32(found).view("<f4"), [*expected, *np.negative(expected), special, math.nan])


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_narrows_to_the_nearest_and_ties_go_to_even(run, name):
    finite = FORMATS[name][2]
    ladder = [*finite, 2 * finite[-1] - finite[-2]]  # The last stands for what is too large.
    middles = np.float32([(ladder[code] + ladder[code + 1]) / 2 for code in some_codes(finite)])
    numbers = np.concatenate([middles, np.nextafter(middles, np.float32(0)), np.nextafter(middles, np.float32("inf"))])

    def nearest(number):
        above = bisect.bisect(ladder, number)
        return min(above - 1, above, key=lambda code: (abs(ladder[code] - number), code % 2))

    assert converted(run, name, numbers.view("<u4").tolist(), True) == [nearest(each) for each in numbers.tolist()]


@pytest.mark.parametrize(("name", "largest"), [("E4M3", 0x7E), ("E5M2", 0x7B)])
def test_a_conversion_that_is_told_to_saturates(run, name, largest):
    numbers = np.float32([1e6, -1e6, np.inf, 0]).view("<u4").tolist()
    decoration = "OpDecorate %r SaturatedToLargestFloat8NormalConversionEXT"
    assert converted(run, name, numbers, True, decoration) == [largest, largest | 0x80, largest, 0]


MICROSCALING = {
    "4 Float4E2M1EXT": [0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6],
    "6 Float6E2M3EXT": [sign * each for sign in (1, -1) for each in magnitudes(2, 3, 32)],
    "6 Float6E3M2EXT": [sign * each for sign in (1, -1) for each in magnitudes(3, 2, 32)],
    "8 Float8UnsignedE8M0EXT": [2.0 ** (code - 127) for code in range(255)] + [math.nan],
    "8 MXInt8EXT": [to_signed(code, 8) / 64 for code in range(256)],
}


@pytest.mark.parametrize("declaration", MICROSCALING)
def test_every_code_of_a_microscaling_format(run, declaration):
    expected, is_byte = MICROSCALING[declaration], declaration.startswith("8")
    field = "OpBitcast %small %a" if is_byte else "OpBitcastExtractEXT %small %a %b"
    found = results(
        run,
        [(code,) if is_byte else (code << 8 | 0xFF, 8) for code in range(len(expected))],
        features="""OpCapability Float4EXT OpCapability Float6EXT OpCapability Float8UnsignedE8M0EXT
            OpCapability MXInt8EXT OpCapability BitcastExtractEXT OpExtension "SPV_EXT_ocp_microscaling_types" """,
        types=f"%small = OpTypeFloat {declaration}",
        operand="%u8" if is_byte else "%u32",
        result="%f32",
        code=f"%field = {field} %r = OpFConvert %f32 %field",
    )
    np.testing.assert_array_equal(np.uint32(found).view("<f4"), expected)


def test_a_lane_learns_where_its_element_of_a_matrix_is(run):
    found = results(
        run,
        [(lane % 2,) for lane in range(64)],
        features="""OpCapability CooperativeMatrixKHR OpCapability CooperativeMatrixGetCoordinateEXT
            OpCapability VulkanMemoryModel OpExtension "SPV_KHR_cooperative_matrix"
            OpExtension "SPV_EXT_cooperative_matrix_maintenance1" """,
        types="""%two = OpConstant %u32 2 %three = OpConstant %u32 3 %four = OpConstant %u32 4
            %wide = OpConstant %u32 16
            %matrix = OpTypeCooperativeMatrixKHR %u32 %three %four %wide %two %twos = OpConstantComposite %matrix %two
            %pair = OpTypeVector %u32 2""",
        operand="%u32",
        result="%pair",
        code="%r = OpCooperativeMatrixGetCoordinateEXT %pair %twos %a",
        model="Vulkan",
    )
    assert found == [packed(divmod(lane % 2 * 32 + lane % 32, 16), 32) for lane in range(64)]
