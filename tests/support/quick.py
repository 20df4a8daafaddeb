"""The pytest plugin of `make quick`.

It leaves out each test that asks for a tool, the corpus, a store or a process, or that simulates much.
"""

import os
import sys
from dataclasses import replace

import pytest

from wavec.simulator.engine.records import Options
from wavec.simulator.machine import Executable

_SLOW_STARTS = {"os.fork", "os.posix_spawn", "subprocess.Popen", "sqlite3.connect"}
_WORK_OF_A_TEST = 200_000  # The interpreted engine takes some hundredths of a second over it.
_is_in_a_test = False
_work_left = _WORK_OF_A_TEST
_run_in_full = Executable.run


def pytest_configure():
    os.environ["PATH"] = os.devnull
    for name in ("CI", "WAVEMILL_CORPUS", "WAVEMILL_FULL", "WAVEMILL_WHEEL"):
        os.environ.pop(name, None)
    os.environ.setdefault("WAVEMILL_SEEDS", "2")
    sys.addaudithook(_stop_at_a_slow_start)
    Executable.run = _run_unless_long


def _run_unless_long(executable, inputs, options=None):
    global _work_left
    options = options or Options()
    outcome = _run_in_full(executable, inputs, replace(options, work_budget=min(options.work_budget, _work_left)))
    _work_left -= outcome.readings.work
    if _work_left < 0:
        pytest.skip("it simulates much")
    return outcome


def _stop_at_a_slow_start(event, _arguments):
    if _is_in_a_test and event in _SLOW_STARTS:
        pytest.skip("it starts a process or opens a store")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol():
    global _is_in_a_test, _work_left
    _is_in_a_test, _work_left = True, _WORK_OF_A_TEST
    try:
        return (yield)
    finally:
        _is_in_a_test = False


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    if report.skipped:
        report.outcome, report.longrepr = "passed", None
    return report


def pytest_report_teststatus(report):
    return ("deselected", "", "") if report.skipped and not hasattr(report, "wasxfail") else None
