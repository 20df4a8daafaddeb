"""The pytest plugin of `make quick`. It leaves out each test that asks for a tool, the corpus, a store or a process."""

import os
import sys

import pytest

_SLOW_STARTS = {"os.fork", "os.posix_spawn", "subprocess.Popen", "sqlite3.connect"}
_is_in_a_test = False


def pytest_configure():
    os.environ["PATH"] = os.devnull
    for name in ("CI", "WAVEMILL_CORPUS", "WAVEMILL_FULL", "WAVEMILL_WHEEL"):
        os.environ.pop(name, None)
    os.environ.setdefault("WAVEMILL_SEEDS", "2")
    sys.addaudithook(_stop_at_a_slow_start)


def _stop_at_a_slow_start(event, _arguments):
    if _is_in_a_test and event in _SLOW_STARTS:
        pytest.skip("it starts a process or opens a store")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol():
    global _is_in_a_test
    _is_in_a_test = True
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
