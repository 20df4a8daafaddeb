"""Real programs under real counters."""

import os
import subprocess
from functools import cache
from pathlib import Path

import pytest

from support import tools
from tests.gate.helpers import chain
from tests.gate.test_measuring import ANY_TIME, lab, packed
from wavemill.config import counters
from wavemill.model.comparisons import ComparisonRequest
from wavemill.model.policy import CountPolicy, Policy
from wavemill.operations.compare import comparisons
from wavemill.operations.stranded import Lookout
from wavemill.reports.documents import as_markdown, as_text
from wavemill.reports.html import as_html
from wavemill.reports.rows import as_csv
from wavemill.store.queue.leases import claim
from wavemill.store.queue.workers import report_alive
from wavemill_workers.work.chunks import run_chunk

__all__ = ["lab"]

USUAL = {"total_percent": 1, "pass_percent": 5, "shader_percent": 10, "shader_pass_percent": 50}
SHADERS = {f"{length}.spv": chain(length) for length in (2, 5, 40)}
TASK_CLOCK = (1, 1)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compilers")

    @cache
    def built(*macros, tail=b""):
        program = folder / f"compiler{len(list(folder.iterdir()))}"
        source = Path(__file__).with_name("small_compiler.cpp")
        if tail:
            program.write_bytes((folder / "compiler0").read_bytes() + tail)
            program.chmod(0o755)
        else:
            flags = "-O1", "-fno-inline", "-static", *(f"-D{macro}" for macro in macros)
            subprocess.run([tools.find("g++"), *flags, source, "-o", program], check=True)
        return packed(program)

    built()
    return built


@pytest.fixture
def valgrind(lab, monkeypatch):
    tools.find("valgrind")
    monkeypatch.setenv("WAVEMILL_COUNTER", "valgrind")
    monkeypatch.setattr(comparisons, "_SHADERS_PER_PART", 2)


def compare(lab, base, head, **counts):
    return lab.compare(base, head, counts=CountPolicy(**USUAL | counts))


def test_counts_name_the_pass_its_destructor_and_the_one_shader(lab, valgrind, build):
    base = lab.run(lab.toolchain(build()), SHADERS)
    same = compare(lab, base, lab.run(lab.toolchain(build(tail=b"\0")), SHADERS))
    assert (same.gate.outcome, same.counts.made, same.counts.functions) == ("pass", 6, [])
    assert {change.phase for change in same.counts.changes} == {None, "dead-code", "loop-unroller"}
    assert all(change.base == change.head for change in same.counts.changes)

    slow = compare(lab, base, lab.run(lab.toolchain(build("LIVE_ENTRIES=2", "QUADRATIC_FROM=1000")), SHADERS))
    assert slow.counts.made == 3, "the base is counted once"
    found = {(each.metric, each.phase, each.shader) for each in slow.regressions}
    assert found == {("executed_instructions", "dead-code", None), ("executed_instructions", "loop-unroller", "40.spv")}
    by_name = {function.name: function for function in slow.counts.functions}
    destructor, process = (by_name[f"opt::DeadCodePass::{name}"] for name in ("~DeadCodePass", "Process"))
    assert destructor.phase == "dead-code" and 1.9 < destructor.head / destructor.base < 2.1
    (dead_code,) = (change for change in slow.counts.changes if change.phase == "dead-code")
    assert 0 <= dead_code.head - destructor.head - process.head < 0.01 * dead_code.head, "and its constructor"
    assert [frame.head for frame in slow.counts.flame if frame.name.endswith("~DeadCodePass")] == [destructor.head]
    for report in (as_text(slow), as_markdown(slow), [as_html(slow)], as_csv(slow, lambda run: [])):
        assert "~DeadCodePass" in "".join(report)
    assert 'class="flame"' in as_html(slow)


def test_a_rise_of_one_and_a_half_percent_fails_and_the_budget_bounds_the_work(lab, valgrind, build):
    shaders = {f"{length}.spv": chain(length) for length in range(1, 9)}
    base, head = (lab.run(lab.toolchain(build(*macros)), shaders) for macros in ((), ["EXTRA_READING=19500"]))
    slow = compare(lab, base, head, budget_seconds=0)
    assert slow.counts is None and slow.gate.outcome == "pass"
    assert "`budget_seconds` left no time to count 8 shaders, so the clock alone judged speed." in slow.notes
    slow = compare(lab, base, head, budget_seconds=4)
    (found,), total = slow.regressions, slow.counts.changes[0]
    assert (found.phase, found.scope, slow.gate.outcome) == (None, "corpus", "fail")
    assert 1.012 < total.head / total.base < 1.018 and 2 <= total.shaders <= 4


def test_wavec_is_counted_phase_by_phase(lab, valgrind):
    shaders = {"a.spv": chain(300)}
    base, head = (lab.run(None, shaders, passes=passes) for passes in (["adce", "fold"], ["adce", "fold", "fold"]))
    slow = compare(lab, base, head, budget_seconds=1000)
    ratios = {change.phase: change.head / change.base for change in slow.counts.changes}
    assert 1.7 < ratios["fold"] < 2.1 and all(0.99 < ratios[phase] < 1.01 for phase in ("read", "adce", "select"))
    assert [(found.phase, found.shader) for found in slow.regressions] == [("fold", "a.spv")]
    assert {"phase fold", "phase read"} <= {frame.name for frame in slow.counts.flame}


@pytest.mark.parametrize("kind", ["wavec", "program"])
def test_the_kernels_counters_are_read_at_each_phase(lab, build, monkeypatch, kind):
    """Most virtual machines have no counter of instructions, so the kernel's own clock of the task stands in."""
    monkeypatch.setenv("WAVEMILL_COUNTER", "hardware")
    monkeypatch.setattr(counters, "INSTRUCTIONS", TASK_CLOCK)
    if not counters.counters_here().event:
        pytest.xfail("this machine forbids perf_event_open")
    shaders = {"a.spv": chain(400)}
    if kind == "wavec":
        base, head = (lab.run(None, shaders, passes=["fold"] * times) for times in (1, 60))
    else:
        base, head = (lab.run(lab.toolchain(build(*each)), shaders) for each in ((), ["QUADRATIC_FROM=1000"]))
    slow = compare(lab, base, head)
    top = slow.counts.changes[kind == "wavec"]
    assert (top.phase, slow.counts.counters) == ("fold" if kind == "wavec" else None, ["the hardware's counter"])
    assert top.head > 2 * top.base and slow.gate.outcome == "fail" and not slow.counts.flame


def test_the_clock_decides_where_valgrind_fails(lab, build, tmp_path, monkeypatch):
    (tmp_path / "valgrind").write_text("#!/bin/sh\necho 'unhandled instruction' >&2; exit 1\n")
    (tmp_path / "valgrind").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("WAVEMILL_COUNTER", "valgrind")
    comparison = compare(lab, lab.run(lab.toolchain(build())), lab.run(lab.toolchain(build(tail=b"\0"))))
    assert (comparison.gate.outcome, comparison.counts, comparison.measurement.timed) == ("pass", None, 1)
    assert any("could not be counted" in note and "unhandled instruction" in note for note in comparison.notes)


def test_the_clock_waits_for_the_counts_unless_no_worker_can_make_them(lab, build, monkeypatch):
    monkeypatch.setenv("WAVEMILL_COUNTER", "auto")
    base, head = lab.run(lab.toolchain(build())), lab.run(lab.toolchain(build(tail=b"\0")))
    request = ComparisonRequest(base=base.id, head=head.id, policy=Policy(time=ANY_TIME))
    number = comparisons.create_comparison(lab.database, request, allow_toolchains=True).id
    abilities = frozenset(["toolchains"])
    assert claim(lab.database, "host:1", 60, abilities=abilities) is None
    report_alive(lab.database, "host:1", 1, "build", abilities)
    Lookout(lab.database, 0).look()
    assert run_chunk(claim(lab.database, "host:1", 60, abilities=abilities), lab.supervisor)
    assert "Nothing could be counted: no live worker could count them." in (
        comparisons.get_comparison(lab.database, number).notes
    )
    later = lab.compare(base, head)
    assert "No worker has hardware counters or Valgrind, so the clock alone judged speed." in later.notes
