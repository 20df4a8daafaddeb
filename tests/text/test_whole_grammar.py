"""Every instruction, extended instruction and enumerant goes from text to words and back."""

import itertools

import pytest

import wavec
from support import tools
from wavec.spirv import grammar, op, tables
from wavec.spirv.grammar import CORE
from wavec.text.disassembler import disassemble_module

PRELUDE = "%1 = OpTypeInt 32 0\n%2 = OpUndef %1\n"
SAMPLES = {grammar.ID: "%2", grammar.WORD: "3", grammar.NUMBER: "4", grammar.STRING: '"GLSL.std.450"'}
WITH_INNER_OPCODE = (op.ExtInst, op.ExtInstWithForwardRefsKHR, op.SpecConstantOp)


def spellings(kind):
    """Each way to write an operand: one for most kinds, and one per enumerant for the others."""
    if kind.form == grammar.PAIR:
        return operand_lists(kind.parts)
    if kind.form in SAMPLES:
        return [[SAMPLES[kind.form]]]
    return [[entry.name, *rest] for entry in kind.by_value.values() for rest in operand_lists(entry.operands)]


def operand_lists(operands):
    choices = [spellings(operand.kind) for operand in operands]
    return [
        [word for choice in choices for word in choice[turn % len(choice)]]
        for turn in range(max(map(len, choices), default=1))
    ]


def module_text(imported, instructions):
    """`instructions` are (has a result, words)."""
    results = itertools.count(4)
    lines = [(f"%{next(results)} = " if has_result else "") + " ".join(words) for has_result, words in instructions]
    return f'{PRELUDE}%3 = OpExtInstImport "{imported}"\n' + "\n".join(lines) + "\n"


def core_text():
    instructions = [
        (entry.has_result, [entry.name, *["%1"] * entry.has_type, *operands])
        for entry in CORE.by_value.values()
        if entry.value not in WITH_INNER_OPCODE
        for operands in operand_lists(entry.operands)
    ]
    instructions += [
        (True, ["OpExtInstWithForwardRefsKHR %1 %3 Sin %2"]),
        (True, ["OpSpecConstantOp %1 VectorShuffle %2 %2 0 4294967295"]),
    ]
    return module_text("GLSL.std.450", instructions)


def extended_text(name):
    by_number = name in ("NonSemantic.DebugPrintf", "NonSemantic.DebugBreak")
    instructions = [
        (True, ["OpExtInst %1 %3", str(entry.value) if by_number else entry.name, *operands])
        for entry in grammar.extended_set(name).by_value.values()
        for operands in operand_lists(entry.operands)
    ]
    return module_text(name + "100" * name.endswith("."), instructions)


@pytest.mark.parametrize("name", ["core", *tables.EXTENDED])
def test_round_trip(name):
    text = core_text() if name == "core" else extended_text(name)
    assert disassemble_module(wavec.assemble(text), raw_ids=True, header=False, indent=False) == text


@pytest.mark.parametrize("name", ["GLSL.std.450", "OpenCL.std", "OpenCL.DebugInfo.100", "NonSemantic.DebugPrintf"])
def test_spirv_as_reads_extended_sets_the_same(name):
    tools.require("spirv-as", (2026, 1))
    text = extended_text(name)
    assert wavec.assemble(text)[12:] == tools.assemble(text)[12:]


def test_aliases_give_the_same_words():
    for entry in CORE.by_value.values():
        if len(entry.names) > 1:
            operands = " ".join(["%1"] * entry.has_type + operand_lists(entry.operands)[0])
            assert len({wavec.assemble(f"{'%r =' * entry.has_result} {name} {operands}") for name in entry.names}) == 1
    for entry in grammar.KINDS["Capability"].by_value.values():
        assert len({wavec.assemble(f"OpCapability {name}") for name in entry.names}) == 1
