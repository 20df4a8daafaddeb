"""The search's rules, on figures that each test makes up."""

from types import SimpleNamespace

import pytest

from wavemill.client.tuning.search import MOST_ROUNDS, search
from wavemill.model.gpu_figures import GpuFigures

INPUT = {"cycles": 1000, "occupancy": 8, "inverse_throughput": 400, "spilled_vgprs": 0, "scratch_bytes": 0}


def job(*, loops=1, verdict="verified", simulated=None, second=None, failure=None, **values):
    figures = [
        GpuFigures(gpu=gpu, provider="radv", version="1", values=INPUT | own, higher_is_better=["occupancy"])
        for gpu, own in (("navi21", values), ("vega10", values if second is None else second))
    ]
    stats = SimpleNamespace(loops=loops, instructions=90, divergent_branches=2)
    entry = SimpleNamespace(stage="compute", name="main", figures=figures, stats=stats, verdict=verdict, reason=None)
    if failure:
        return SimpleNamespace(status="failed", failure=SimpleNamespace(message=failure), entry_points=[])
    return SimpleNamespace(status="ok", failure=None, entry_points=[entry], simulated_cycles=simulated)


def tuned(effects, simulated=None):
    """`effects` says what a step makes of the figures. Those of later keys win. Also gives the trials."""
    running, asked = search(job(simulated=simulated)), []
    trials = next(running)
    for _ in range(MOST_ROUNDS):
        asked += trials
        results = [
            job(
                **{"simulated": simulated}
                | {k: v for step in effects if step in steps for k, v in effects[step].items()}
            )
            for steps, _ in trials
        ]
        try:
            trials = running.send(results)
        except StopIteration as end:
            return end.value, asked
    pytest.fail("the search took more rounds than the progress bar has")


def test_gains_add_up_in_the_order_of_the_pipeline_and_only_the_winner_is_verified():
    found, asked = tuned({"interleave": {"cycles": 900}, "group-loads=48": {"cycles": 800}, "licm": {"cycles": 700}})
    assert found == (("O", "licm", "group-loads=48", "interleave"), None, None)
    assert [trial.steps for trial in asked if trial.purpose == "verify"] == [found.steps]
    assert not any("loop-collapse" in trial.steps for trial in asked)


@pytest.mark.parametrize(
    "harm",
    [
        {"occupancy": 7},
        {"spilled_vgprs": 1},
        {"scratch_bytes": 256},
        {"inverse_throughput": 420},
        {"loops": 2},
        {"second": {"cycles": 1001}},
        {"second": {"occupancy": 7}},
        {"failure": "the pass timed out"},
        {"cycles": 998},
    ],
    ids=str,
)
def test_a_step_is_refused_for(harm):
    assert tuned({"licm": {"cycles": 500} | harm})[0].steps == ("O",)


def test_more_waves_at_the_same_cycles_are_a_gain():
    assert tuned({"code-motion": {"occupancy": 9}})[0].steps == ("O", "code-motion")


def test_the_input_stays_unless_a_later_step_makes_up_for_the_pipeline():
    assert tuned({"O": {"cycles": 1010}})[0] == (None, None, None)
    assert tuned({"O": {"occupancy": 7}, "code-motion": {"occupancy": 8}})[0].steps == ("O", "code-motion")
    assert tuned({"O": {"cycles": 1300, "loops": 0}, "interleave": {"loops": 1}})[0].steps == ("Os",)


def test_what_is_not_verified_cannot_win():
    found, _ = tuned({"interleave": {"cycles": 900}, "licm": {"cycles": 800, "verdict": "inconclusive"}})
    assert found[:2] == (("O", "interleave"), "O,licm,interleave is not verified: inconclusive")
    assert tuned({"O": {"verdict": "unsupported"}, "licm": {"cycles": 800}})[0].steps is None


def test_lane_passes_go_by_simulated_cycles_and_keep_the_waves():
    faster = {"simulated": 700, "cycles": 4000, "loops": 2}
    assert tuned({"loop-collapse": faster}, 900)[0] == (("O", "loop-collapse"), None, (900, 700))
    assert tuned({"loop-collapse": faster | {"occupancy": 7}}, 900)[0].steps == ("O",)
    assert tuned({"loop-collapse": {"simulated": 950, "cycles": 10}}, 900)[0].steps == ("O",)
