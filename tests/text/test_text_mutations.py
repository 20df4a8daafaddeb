"""Damaged input gives a result or one of our errors, never another exception."""

import random
import re
from collections import Counter
from pathlib import Path

import wavec
from wavec.spirv.words import module_words, to_bytes
from wavec.text.assembler import assemble_text
from wavec.text.disassembler import disassemble_module, instruction_texts

SAMPLE = Path(__file__).with_name("sample.spvasm").read_text(encoding="utf-8")
ODD_PIECES = [
    *'"\\;=%!|(),-.\0\r\n\ufeff\udc80\ud800²',
    *[
        "",
        "!0",
        "!0x10000",
        "OpUnknown",
        "OpUnknown(1,1)",
        "Op",
        "64",
        "16",
        "0",
        "-1",
        "1e999",
        "0x1p+128",
        "9" * 5000,
    ],
]


def test_mutated_text():
    generator = random.Random(3)
    pieces = re.split(r"(\s+)", SAMPLE)
    outcomes = Counter()
    for _ in range(2000):
        mutant = list(pieces)
        for _ in range(generator.randint(1, 2)):
            index = generator.randrange(len(mutant))
            piece = generator.choice(generator.choice([pieces, ODD_PIECES]))
            mutant[index] = generator.choice([piece, piece + mutant[index], mutant[index] + piece])
        text = "".join(mutant)[: generator.choice([None, None, generator.randrange(len(SAMPLE))])]
        try:
            outcomes[module_words(wavec.assemble(text)) != []] += 1
        except wavec.AssemblyError as error:
            outcomes["refused"] += 1
            assert 1 <= error.line <= text.count("\n") + text.count("\r") + 1
            assert 1 <= error.column <= len(text) + 1
            assert error.message.isprintable()
    assert min(outcomes[True], outcomes["refused"]) > 200


def test_mutated_words():
    generator = random.Random(4)
    original = module_words(wavec.assemble(SAMPLE))
    outcomes = Counter()
    for _ in range(1500):
        words = list(original)
        index = generator.randrange(5, len(words))
        words[index] = generator.choice([words[index] ^ 1 << generator.randrange(32), generator.randrange(70)])
        assert all(text.isprintable() for text in instruction_texts(words, list(range(len(words)))).values())
        try:
            text = disassemble_module(to_bytes(words), raw_ids=True)
        except wavec.InvalidModuleError:
            outcomes["refused"] += 1
            continue
        try:
            again = assemble_text(text, words[1], preserve_numeric_ids=True)
        except wavec.AssemblyError as error:
            assert "already defined" in error.message
            continue
        outcomes["survived"] += 1
        assert module_words(again)[5:] == words[5:], text
    assert min(outcomes["survived"], outcomes["refused"]) > 200
