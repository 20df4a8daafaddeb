"""Damaged modules give diagnostics or a clean compile, promptly, and never any other exception."""

import os
import random
import time
from array import array
from pathlib import Path

import pytest

import wavec
from support import corpus

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.spv"))
MUTANTS = 10 * int(os.environ.get("WAVEMILL_SEEDS", "40"))
EDGES = (0, 1, 2, 3, 0xFFFF, 0x10000, 0x3FFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)


def instruction_starts(words):
    starts = [5]
    while starts[-1] + (words[starts[-1]] >> 16) < len(words):
        starts.append(starts[-1] + (words[starts[-1]] >> 16))
    return starts


def mutate(spirv, rng):
    """Mostly edits that keep the module readable, since those reach the validator's rules and the passes."""
    words = array("I", spirv)
    starts = instruction_starts(words)
    start, other = rng.choice(starts), rng.choice(starts)
    end = start + (words[start] >> 16)
    position = rng.randrange(start, end)
    match rng.randrange(10):
        case 0:
            return spirv[: rng.randrange(len(spirv))]
        case 1:
            words[rng.randrange(len(words))] ^= 1 << rng.randrange(32)
        case 2:
            words[rng.choice([3, position])] = rng.choice(EDGES)
        case 3:
            words[start] = words[start] & 0xFFFF0000 | words[other] & 0xFFFF
        case 4:
            del words[start:end]
        case 5:
            words[other:other] = words[start:end]
        case 6:
            words[position] = (words[position] + rng.choice([-2, -1, 1, 2])) % 2**32
        case _:
            alike = [at for at in starts if words[at] == words[start]]
            words[position] = words[rng.choice(alike) + position - start]
    return words.tobytes()


def compiles(spirv, env):
    started = time.process_time()
    try:
        result = wavec.compile(spirv, env=env)
    except wavec.InvalidModuleError as error:
        assert error.diagnostics and error.diagnostics == wavec.validate(spirv, env=env)
        result = None
    assert time.process_time() - started < 1
    if result is not None and result.not_optimised:
        assert result.spirv == spirv and wavec.validate(spirv, env=env)[0].code == "grammar.newer"
    elif result is not None:
        assert wavec.validate(result.spirv, env=env) == []
        assert not any("internal" in (entry.stats_error or "") for entry in result.entry_points)
    return result is not None


def check_mutants(originals):
    outcomes = set()
    for seed in range(MUTANTS):
        rng = random.Random(seed)
        name, spirv, env = rng.choice(originals)
        try:
            outcomes.add(compiles(mutate(spirv, rng), env))
        except Exception as error:
            error.add_note(f"mutant {seed}, of {name}")
            raise
    assert outcomes == {True, False}


def test_mutants_of_the_examples():
    check_mutants([(path.name, path.read_bytes(), None) for path in EXAMPLES])


@pytest.mark.parametrize("folder", ["real/", "asm/"])
def test_mutants_of_the_corpus(folder):
    small = [module for module in corpus.modules(folder, valid=True) if module.instructions < 300]
    check_mutants([(module.path, module.spirv(), module.env) for module in small])
