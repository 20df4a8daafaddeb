import random
import struct

import pytest

import wavec
from support import tools
from wavec.text.floats import FORMATS, format_float, parse_float

HALF, FLOAT, DOUBLE = "Float 16", "Float 32", "Float 64"
BFLOAT, E4M3, E5M2 = "Float 16 BFloat16KHR", "Float 8 Float8E4M3EXT", "Float 8 Float8E5M2EXT"


def constant(number_type, literal):
    return f"%t = OpType{number_type}\n%c = OpConstant %t {literal}\n"


def bits_of(spirv):
    constant_start = 20 + 4 * spirv[22]
    return int.from_bytes(spirv[constant_start + 12 :], "little")


@pytest.mark.parametrize(
    ("number_type", "literal", "bits"),
    [
        ("Int 32 0", "4294967295", 0xFFFFFFFF),
        ("Int 8 1", "-128", 0xFFFFFF80),
        ("Int 16 0", "65535", 0xFFFF),
        ("Int 64 1", "-9223372036854775808", 1 << 63),
        ("Int 48 1", "-2", 0xFFFFFFFFFFFFFFFE),
        (FLOAT, "-0", 0x80000000),
        (FLOAT, "0.100000001", 0x3DCCCCCD),
        (FLOAT, "3.40282347e+38", 0x7F7FFFFF),
        (FLOAT, "0x1p-149", 1),
        (FLOAT, "-0x1p+128", 0xFF800000),
        (FLOAT, "0x1.000002p+128", 0x7F800001),
        (DOUBLE, "0.10000000000000001", 0x3FB999999999999A),
        (DOUBLE, "0x1.8p+1024", 0x7FF8000000000000),
        (HALF, "0x1.ffcp+15", 0x7BFF),
        (HALF, "-0x1p-24", 0x8001),
        (BFLOAT, "0x1.8p+0", 0x3FC0),
        (E4M3, "0x1.cp+8", 0x7E),
        (E5M2, "0x1p+16", 0x7C),
    ],
)
def test_a_literal_is_read_and_written(number_type, literal, bits):
    spirv = wavec.assemble(constant(number_type, literal))
    assert bits_of(spirv) == bits
    assert wavec.disassemble(spirv).split()[-1] == literal


@pytest.mark.parametrize(
    ("number_type", "literal", "bits"),
    [
        ("Int 16 1", "0x8000", 0xFFFF8000),
        ("Int 32 1", "-0x10", 0xFFFFFFF0),
        ("Int 32 0", "010", 8),
        (FLOAT, "+.5E1", 0x40A00000),
        (FLOAT, "16777217", 0x4B800000),
        (FLOAT, "16777217.00000000000000001", 0x4B800001),
        (FLOAT, "1e-999999999999999999999", 0),
        (FLOAT, "0x1p-999999999999", 0),
        (FLOAT, "0x1p+999999999999", 0x7F800000),
        (FLOAT, "0X.CP2", 0x40400000),
        (HALF, "0.3", 0x34CC),
        (E4M3, "448", 0x7E),
    ],
)
def test_other_spellings(number_type, literal, bits):
    assert bits_of(wavec.assemble(constant(number_type, literal))) == bits


@pytest.mark.parametrize(
    ("number_type", "literal"),
    [
        *[("Int 8 1", literal) for literal in ("128", "-129", "0x100", "1.0", "1_0", "09", "٣")],
        *[(FLOAT, literal) for literal in ("3.5e38", "1e999", "inf", "nan", "1.0f", "1_0", "0x10", "--1", ".")],
        ("Int 64 0", "18446744073709551616"),
        (DOUBLE, "1e309"),
        (HALF, "65536"),
        (BFLOAT, "1e39"),
        (E4M3, "480"),
    ],
)
def test_a_literal_that_is_not_of_its_type_is_refused(number_type, literal):
    with pytest.raises(wavec.AssemblyError) as caught:
        wavec.assemble(constant(number_type, literal))
    assert (caught.value.line, caught.value.column) == (2, 20)


def test_switch_literals_are_as_wide_as_the_selector():
    spirv = wavec.assemble("%t = OpTypeInt 64 1 %x = OpUndef %t OpSwitch %x %d -2 %a 0x100000000 %b")
    assert struct.unpack("<6i", spirv[-24:]) == (-2, -1, 4, 0, 1, 5)
    assert wavec.disassemble(spirv).endswith("OpSwitch %2 %3 -2 %4 4294967296 %5\n")


@pytest.mark.parametrize("form", FORMATS.values(), ids=lambda form: form.name)
def test_all_bit_patterns_survive_as_text(form):
    generator = random.Random(1)
    if form.width <= 16:
        patterns = range(1 << form.width)
    else:
        patterns = [generator.getrandbits(form.width) >> generator.choice([0, 0, 9, 12, 20]) for _ in range(10_000)]
        patterns += [bits | form.top_exponent for bits in patterns[:500]]
    assert [bits for bits in patterns if parse_float(format_float(bits, form), form) != bits] == []


@pytest.mark.parametrize(
    ("number_type", "lowest", "highest"),
    [(HALF, -27, 14), (FLOAT, -152, 126), (DOUBLE, -1020, 1022), (BFLOAT, -135, 126), (E4M3, -12, 7), (E5M2, -19, 14)],
)
def test_floats_round_as_in_spirv_as(number_type, lowest, highest):
    tools.require("spirv-as", (2026, 1))
    generator = random.Random(2)
    for _ in range(500):
        value = generator.uniform(-2, 2) * 2.0 ** generator.randint(lowest, highest)
        for literal in (f"{value:.{generator.randint(1, 20)}g}", value.hex()):
            text = constant(number_type, literal)
            assert bits_of(wavec.assemble(text)) == bits_of(tools.assemble(text)), literal
