"""No value that the analysis calls uniform or affine may disagree with the simulated lanes."""

import itertools
import os
from collections import Counter

import pytest

import wavec
from support import corpus, lane_programs
from support.sampling import seeds
from support.simulation import executable_of, made_up_inputs, words
from wavec.backend.lower import CHECKING, lower
from wavec.driver.analyze import Report
from wavec.simulator.engine.records import Options
from wavec.simulator.inputs import Inputs
from wavec.simulator.number_types import CannotRunError
from wavec.targets.built_in import TARGETS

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
        checked = executable_of(lower(spirv, target, CHECKING)[0]).run(INPUTS)
        assert (checked.failed_claims, checked.faults, checked.has_ended) == ([], [], True)
        # The code that relies on the claims, and on lane dominance, must then give the same words.
        found = words(executable_of(lower(spirv, target)[0]).run(INPUTS))
        assert checked.readings.defined_bytes and None not in found and found == words(checked)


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
        return executable_of(program).run(INPUTS).failed_claims

    assert any(map(fails_in_wider_waves, range(20)))


def outcomes(spirv, target):
    for program in lower(spirv, target, CHECKING):
        try:
            runnable = executable_of(program)
        except CannotRunError:
            continue
        for style in 0, 3:
            yield runnable.run(made_up_inputs(runnable, style), Options(step_budget=2 * len(program.code) + 5_000))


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
