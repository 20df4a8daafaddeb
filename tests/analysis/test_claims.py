"""No value that the analysis calls uniform or affine may disagree with the simulated lanes."""

import itertools
import os
from collections import Counter

import pytest
from wavec.simulator.state import Inputs, Options
from wavec.verifier.input_needs import InputNeeds
from wavec.verifier.inputs import make_inputs

import wavec
from support import corpus, lane_programs
from support.sampling import seeds
from wavec.backend.lower import CHECKING, lower
from wavec.driver.analyze import Report
from wavec.simulator.machine import run
from wavec.targets.built_in import TARGETS
from wavec.verifier.runs import size_obstacle
from wavec.verifier.styles import seeded_styles

SEEDS = seeds(20, 40)
CORPUS_STEP = 1 if os.environ.get("WAVEMILL_FULL") else 25
CORPUS_PARTS = 4
FOUR, THIRTY_TWO = TARGETS["wave4"], TARGETS["gfx10-wave32"]
INPUTS = Inputs(groups=lane_programs.GROUPS, buffers={(0, 0): [bytes(lane_programs.OUTPUT_BYTES)]})


def random_program(seed):
    """Most have phis and calls; the others keep their variables, or are fully optimised."""
    passes = (["ssa"], None, ["ssa"], [])[seed % 4]
    return wavec.optimize(wavec.assemble(lane_programs.generate(seed)), passes=passes)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_program(seed):
    spirv = random_program(seed)
    for target in FOUR, THIRTY_TWO:
        checked = run(lower(spirv, target, CHECKING)[0], INPUTS)
        assert (checked.failed_claims, checked.faults, checked.out_of_steps) == ([], [], False)
        # The code that relies on the claims, and on lane dominance, must then give the same words.
        (expected,), (words,) = checked.buffers[0, 0], run(lower(spirv, target)[0], INPUTS).buffers[0, 0]
        assert expected.written.any() and words.defined.all() and words.data.tobytes() == expected.data.tobytes()


def test_random_programs_mix_uniform_and_divergent_control_flow():
    kinds = Counter()
    for seed in range(0, 24, 2):
        for line in Report(random_program(seed), THIRTY_TWO, "subgroup").lines.values():
            kinds[line.text.split(" = ")[-1].split()[0], line.kind] += 1
    for opcode in "OpBranchConditional", "OpSwitch", "OpLoopMerge", "OpPhi":
        assert 0.15 < kinds[opcode, "uniform"] / (kinds[opcode, "uniform"] + kinds[opcode, "divergent"]) < 0.85


def test_claims_made_for_narrower_waves_are_caught():
    def fails_in_wider_waves(seed):
        (program,) = lower(random_program(seed), FOUR, CHECKING)
        program.target = THIRTY_TWO
        return run(program, INPUTS).failed_claims

    assert any(map(fails_in_wider_waves, range(20)))


def outcomes(spirv, target):
    for program in lower(spirv, target, CHECKING):
        if not program.unsupported and not size_obstacle(program):
            options = Options(step_budget=2 * len(program.code) + 5_000, count_transactions=False)
            for seed, style in itertools.islice(seeded_styles(), 0, 4, 3):
                yield run(program, make_inputs(program, InputNeeds(program), style, seed), options)


@pytest.mark.parametrize("part", range(CORPUS_PARTS))
def test_corpus(part):
    rows = corpus.modules(valid=True)[::CORPUS_STEP][part::CORPUS_PARTS]
    failed, simulated = {}, set()
    for row in rows:
        for passes, target in itertools.product(([], None), (FOUR, THIRTY_TWO)):
            for outcome in outcomes(wavec.optimize(row.spirv(), env=row.env, passes=passes), target):
                simulated.add(row.path)
                if outcome.failed_claims:
                    failed[row.path, passes is None, target.name] = outcome.failed_claims
    assert failed == {}
    assert len(simulated) > len(rows) / 2
