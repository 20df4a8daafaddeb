"""`wavec reduce --slow`, on a clock that the tests move themselves."""

import itertools
from pathlib import Path
from types import SimpleNamespace

import pytest

import wavec
from support.simulation import shader
from verify.planted_faults import find
from wavec.driver import phases
from wavec.passes import pipeline
from wavec.spirv import op

BODY = "uint x = data[id];" + "".join(f"x = (x * data[{n}]) ^ (x >> {n % 7});" for n in range(8)) + "data[id] = x;"


@pytest.fixture
def slow_adce(monkeypatch, run):
    """Every phase takes a millisecond. `adce` takes what the test says for the number of products, besides."""
    Path("large.spv").write_bytes(shader(BODY))
    clock, step = [0.0], next(step for step in pipeline.plan(None) if step.name == "adce")
    sound = step._pass

    def tick():
        clock[0] += 0.001
        return clock[0]

    def plant(milliseconds):
        def slowly(context, options):
            clock[0] += milliseconds(len(find(context, op.IMul))) / 1000
            return sound(context, options)

        monkeypatch.setattr(step, "_pass", slowly)

    monkeypatch.setattr(phases, "time", SimpleNamespace(thread_time=tick))
    return plant


@pytest.mark.parametrize("spike", [0, 1000], ids=["quiet", "noisy"])
def test_just_enough_of_the_cause_is_kept(run, slow_adce, spike):
    noise = itertools.cycle([0, 0, 0, spike])
    slow_adce(lambda products: 8 * products**2 + next(noise))
    done = run("reduce", "large.spv", "-o", "small.spv", "--slow", "ADCE")
    # The bar is 20 times the 2 ms of reading and validating.
    assert wavec.disassemble(Path("small.spv").read_bytes()).count("OpIMul") == 3
    assert done.status == 0 and "Kept: adce takes 73.0 ms, 36.5 times as long as reading" in done.err


def test_a_pass_that_is_not_slow_is_refused(run, slow_adce):
    slow_adce(lambda products: 9)
    done = run("reduce", "large.spv", "-o", "small.spv", "--slow", "adce", "--slow-factor", "6")
    assert (done.status, Path("small.spv").exists()) == (1, False)
    assert "adce takes 10.0 ms, 5.0 times" in done.err and "slow is 6 times" in done.err


def test_a_pass_that_the_pipeline_lacks_runs_after_it(run, slow_adce):
    assert "licm takes 1.0 ms" in run("reduce", "large.spv", "-o", "small.spv", "--slow", "licm").err
