"""A malformed binary gets an error with its word offset, never a traceback."""

import random
from array import array

import pytest

import wavec
from support import tools
from support.execution import SHADER_FOLDER

# The comments give each instruction's first word.
TEXT = """
        OpCapability Shader                     ; 5
        OpMemoryModel Logical GLSL450           ; 7
        OpEntryPoint GLCompute %1 "main"        ; 10
        OpExecutionMode %1 LocalSize 1 1 1      ; 15
   %2 = OpTypeVoid                              ; 21
   %3 = OpTypeFunction %2                       ; 23
   %1 = OpFunction %2 None %3                   ; 26
   %4 = OpLabel                                 ; 31
        OpReturn                                ; 33
        OpFunctionEnd                           ; 34
"""


def sound():
    return tools.assemble(TEXT, "spv1.0", preserve_ids=True)


def with_word(position, value):
    words = array("I", sound())
    words[position] = value
    return words.tobytes()


def refusal(spirv):
    with pytest.raises(wavec.InvalidModuleError) as caught:
        wavec.optimize(spirv)
    first = caught.value.diagnostics[0]
    assert first == wavec.validate(spirv)[0]
    assert f"word {first.offset}: " in str(caught.value)
    return first


@pytest.mark.parametrize(
    ("position", "value", "offset", "family"),
    [
        pytest.param(0, 0x12345678, 0, "binary.magic", id="magic"),
        pytest.param(1, 0x10700, 1, "binary.version", id="version"),
        pytest.param(3, 4, 31, "id.out-of-bounds", id="small bound"),
        pytest.param(21, 19, 21, "binary.", id="no words"),
        pytest.param(21, 999 << 16 | 19, 21, "binary.", id="too many words"),
        pytest.param(21, 999 << 16 | 0xFFFE, 21, "binary.truncated", id="unknown opcode of too many words"),
        pytest.param(14, 0x41414141, 10, "binary.", id="endless string"),
        pytest.param(22, 0, 21, "id.out-of-bounds", id="id 0"),
        pytest.param(24, 2, 23, "id.redefined", id="defined twice"),
        pytest.param(33, 1 << 16, 34, "layout.terminator", id="no terminator"),
        pytest.param(34, 1 << 16 | 253, 34, "layout.outside-block", id="after the terminator"),
    ],
)
def test_a_bad_word_is_reported_at_its_instruction(position, value, offset, family):
    fault = refusal(with_word(position, value))
    assert fault.offset == offset
    assert fault.code.startswith(family)


def test_an_undefined_id_is_reported_where_it_is_used():
    fault = refusal(tools.assemble(TEXT.replace("None %3", "None %9"), "spv1.0", preserve_ids=True))
    assert (fault.code, fault.offset) == ("id.undefined", 26)


def test_a_file_cut_anywhere_is_refused():
    for size in range(len(sound())):
        faults = wavec.validate(sound()[:size])
        assert faults, size
        assert all(fault.offset is None or fault.offset <= max(size // 4, 5) for fault in faults)


def test_either_byte_order_is_read():
    swapped = array("I", sound())
    swapped.byteswap()
    assert wavec.optimize(swapped.tobytes()) == wavec.optimize(sound())


def test_a_damaged_module_is_refused_or_optimised():
    original = array("I", tools.glslang(SHADER_FOLDER / "loop_swap.comp"))
    rng = random.Random(0)
    refused = 0
    for _ in range(600):
        words = original[:]
        position = rng.randrange(len(words))
        words[position] = rng.choice([rng.randrange(original[3]), words[position] ^ 1 << rng.randrange(32)])
        try:
            wavec.optimize(words.tobytes())
        except wavec.InvalidModuleError:
            refused += 1
    assert 100 < refused < 600
