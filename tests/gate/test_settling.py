"""A regression may be accepted later, so the rest must be settled without it. The times are seeded and made up."""

import numpy as np
import pytest

from tests.gate.test_statistics import COSTS, PHASES, SHARES, experiment, named, slower
from wavemill.gate.acceptance import identities, identity, is_no_worse
from wavemill.gate.memory import compare_peaks
from wavemill.gate.timing import Experiment
from wavemill.model.policy import Policy
from wavemill.store.gating.comparisons import commit_measurement
from wavemill.store.queue.leases import claim

SEEDS = range(5)
SLOWDOWNS = {
    "a pass on the larger half": slower(40, "adce", slice(28, None)),
    "a pass on most": slower(40, "adce", slice(10, None)),
    "a pass everywhere": slower(2.2, "fold"),
    "a pass at a shader's threshold": slower(2, "read", slice(50, None)),
    "a pass on one class": slower(1.8, "fold", slice(52, 58)),
}


def uncovered(found, accepted):
    return [
        item
        for item in found.regressions
        if not any(identity(item) in identities(known) and is_no_worse(item, known) for known in accepted.regressions)
    ]


@pytest.mark.parametrize("slowdown", SLOWDOWNS.values(), ids=SLOWDOWNS)
def test_one_slow_pass_leaves_nothing_else_failing_or_unclear(slowdown):
    results = [experiment(seed, slowdown)[0] for seed in SEEDS]
    assert [len({found.phase for found in evidence.regressions}) for evidence in results] == [1] * len(SEEDS)
    assert all(found.phase for evidence in results for found in evidence.regressions)
    assert [evidence.doubts for evidence in results] == [[]] * len(SEEDS)
    assert "unclear" not in {change.status for evidence in results for change in evidence.times}


@pytest.mark.parametrize("slowdown", [*SLOWDOWNS.values(), slower(1.06), slower(1.3)], ids=[*SLOWDOWNS, "6%", "30%"])
def test_an_acceptance_covers_the_next_gate_of_the_same_code(slowdown):
    first, *later = (experiment(seed, slowdown)[0] for seed in range(7))
    assert first.regressions
    assert [uncovered(evidence, first) for evidence in later] == [[]] * len(later)


def test_an_accepted_slow_pass_passes_until_it_is_withdrawn(local):
    def gate(commit, seed, **policy):
        local.run(commit, {"a": {}}, passes=["fold"], ancestors=["base"])
        path = f"comparisons/{local.compare(commit, is_gate=True, **policy)['id']}"
        assert commit_measurement(claim(local.database, "host:1", 60), experiment(seed, slowdown)[0])
        return path

    def read(path):
        return local.api.get(path).json()

    slowdown = SLOWDOWNS["a pass at a shader's threshold"]
    local.run("base", {"a": {}})
    assert read(gate("ruled", 0, accept=[{"reason": "why", "phase": "read"}]))["gate"]["outcome"] == "pass"
    first = gate("slow", 0)
    assert local.post(f"{first}/acceptances", 201, reason="why")["gate"]["outcome"] == "pass"
    later = gate("later", 1)
    shaders = [{found["shader"] for found in read(path)["regressions"]} for path in (first, later)]
    assert shaders[1] - shaders[0], "noise should put other shaders past the threshold"
    assert read(later)["gate"]["outcome"] == "pass"
    local.api.delete(f"{later}/acceptances").raise_for_status()
    assert not any(found["accepted"] for found in read(later)["regressions"])


def test_an_acceptance_covers_no_more_than_was_seen():
    slowdown = slower(2, "read", slice(50, None))
    accepted, _ = experiment(0, slowdown)
    for worse, expected in [
        (slower(3, "read", 55), ("read", "s55")),
        (slower(4, "read", 45), ("read", "s45")),
        (slower(1.3, "fold"), ("fold", None)),
    ]:
        found, _ = experiment(1, slowdown * worse)
        assert expected in {(item.phase, item.shader) for item in uncovered(found, accepted)}


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (slower(1.25, "fold"), ("fold", "corpus")),
        (slower(3, "fold", 59), ("fold", "s59")),
        (slower(1.06), (None, "corpus")),
    ],
    ids=["another pass", "another pass on the same shader", "everything a little"],
)
@pytest.mark.parametrize("first", [slower(40, "adce", slice(28, None)), slower(3, "adce")], ids=["shaders", "corpus"])
def test_a_second_slowdown_is_not_hidden_behind_the_first(first, second, expected):
    found = [named(experiment(seed, first * second)[0]) for seed in SEEDS]
    assert sum(expected in names for names in found) >= len(SEEDS) - 1, found


@pytest.mark.parametrize(("wake", "phases"), [(0.0001, {"fold"}), (0.001, {"fold", "adce"})])
def test_the_next_pass_is_not_blamed_for_starting_with_cold_caches(wake, phases):
    slowdown = np.ones((len(COSTS), len(PHASES)))
    slowdown[20:, 1:3] += np.array([0.02, wake]) / np.outer(COSTS[20:], SHARES[1:3])
    assert [{found.phase for found in experiment(seed, slowdown)[0].regressions} for seed in SEEDS] == [phases] * 5


def test_noise_in_the_rest_is_still_a_doubt():
    results = [experiment(seed, slower(200, "adce", 59), process_noise=0.3) for seed in range(3)]
    assert all(("adce", "s59") in named(evidence) and rounds == 20 for evidence, rounds in results)
    assert any("apart from the regressions" in doubt for evidence, _ in results for doubt in evidence.doubts)


def test_a_second_pass_is_found_behind_more_slow_shaders_than_a_round_takes():
    random = np.random.default_rng(0)
    trial = Experiment([(f"s{n}", None) for n in range(250)], Policy().time, by_phase=True)
    while plan := trial.plan():
        times = 0.002 * random.lognormal(0, 0.01, (250, 2, 2))
        times[:, 1, 0] *= 10
        times[7, 1, 1] *= 3
        times[7, 1, 0] *= 0.9
        trial.add_round({n: [{None: a + b, "adce": a, "fold": b} for a, b in times[n]] for n in plan.shaders})
    assert named(trial.evidence()) >= {("adce", "corpus"), ("fold", "s7")}
    assert not trial.evidence().doubts


def test_a_second_hungry_pass_is_not_hidden_behind_one_that_freed_its_memory():
    phases = "read", "ssa", "fold", "adce"
    sides = [
        [(phase, kib * 1024) for phase, kib in zip(phases, peaks, strict=True)]
        for peaks in ((100, 900, 500, 500), (100, 1900, 500, 1500))
    ]
    assert [found.phase for found in compare_peaks({("a", None): sides}, Policy()).regressions] == ["ssa", "adce"]
