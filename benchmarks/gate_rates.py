"""How often the gate fails a rebuild, and catches a real slowdown, on corpus shaders with the other cores busy."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.report import Check, show_table
from support import corpus
from tests.gate.toolchains import drag, pack
from wavec.build import is_compiled

_SHADERS = 300
_MAJOR_PASS = "fold"
_MAX_SECONDS = 60
# It walks more memory than a core's own caches hold, as another compile job would.
_BUSY_LOOP = "rows = [[n] for n in range(500_000)]\nwhile True: sum(row[0] for row in rows)"


@dataclass
class _Case:
    label: str
    patches: list[tuple[str, str]]
    gates: int
    outcomes: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)


def run(rebuild_gates: int, slow_gates: int) -> list[Check]:
    idle = [drag(None, 0)]  # The base pays for the patch's own book-keeping too, so the slowdowns are as stated.
    rebuild = _Case("identical rebuild", idle, rebuild_gates)
    overall = _Case("5% slower overall", [drag(None, 5)], slow_gates)
    one_pass = _Case(f"25% slower {_MAJOR_PASS}", [drag(_MAJOR_PASS, 25)], slow_gates)
    cases = [case for case in (rebuild, overall, one_pass) if case.gates]
    with tempfile.TemporaryDirectory() as scratch, _other_cores_busy():
        project = _Project(Path(scratch))
        project.submit("base", idle)
        whole_jobs = []
        for case in cases:
            started = time.monotonic()
            project.submit(case.label, case.patches)
            _gate(project, case)
            whole_jobs.append(time.monotonic() - started)
        # The cases take turns, so that each meets the same spells of noise.
        turns = [(number / case.gates, case) for case in cases for number in range(1, case.gates)]
        for _, case in sorted(turns, key=lambda turn: turn[0]):
            _gate(project, case)
    show_table(
        f"Gates over {_SHADERS} shaders. The first of each case also profiles memory; later ones reuse the peaks.",
        ("head", "gates", "fail", "inconclusive", "pass", "first (s)", "median (s)", "longest (s)"),
        [
            (
                case.label,
                *map(str, (case.gates, *(case.outcomes[name] for name in ("fail", "inconclusive", "pass")))),
                *(f"{value:.0f}" for value in (case.seconds[0], statistics.median(case.seconds), max(case.seconds))),
            )
            for case in cases
        ],
    )
    print(f"Submitting a new toolchain's run and gating it took {min(whole_jobs):.0f} to {max(whole_jobs):.0f} s.")
    longest = max(max(case.seconds) for case in cases)
    checks = [Check(f"a gate takes under {_MAX_SECONDS} s", f"at most {longest:.0f} s", longest < _MAX_SECONDS)]
    for case, claim, outcome, least, most in (
        (rebuild, "an identical rebuild never fails", "fail", 0, 0),
        (rebuild, "at most 1 in 10 is inconclusive", "inconclusive", 0, 0.1),
        (overall, "a 5% slowdown fails 9 times in 10", "fail", 0.9, 1),
        (one_pass, f"a 25% slower {_MAJOR_PASS} fails, and is named, 9 times in 10", "named", 0.9, 1),
    ):
        if case.gates:
            count = case.outcomes[outcome]
            checks.append(Check(claim, f"{count} of {case.gates}", least <= count / case.gates <= most))
    return checks


class _Project:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._rules = []
        (folder / "shaders").mkdir()
        for module in random.Random(0).sample(corpus.modules("real/", valid=True), _SHADERS):
            name = module.path.replace("/", "-")
            (folder / "shaders" / name).write_bytes(module.spirv())
            self._rules += ["--env-for", f"{name}={module.env}"]

    def submit(self, commit: str, patches: list[tuple[str, str]]) -> None:
        wheel = pack(self._folder / f"{commit}.whl", *patches, compiled=is_compiled())
        options = "--commit", commit, "--toolchain", str(wheel), "--no-verify", "--gpu=model"
        self.command("run", "shaders", *options, *self._rules)

    def command(self, *arguments: str) -> str:
        settings = {name: value for name, value in os.environ.items() if not name.startswith("WAVEMILL_")}
        done = subprocess.run(
            [sys.executable, "-m", "wavemill", *arguments],
            cwd=self._folder,
            env={**settings, "WAVEMILL_HOME": str(self._folder / "home")},
            capture_output=True,
            text=True,
        )
        if done.returncode not in (0, 1):
            raise RuntimeError(done.stderr)
        return done.stdout


def _gate(project: _Project, case: _Case) -> None:
    started = time.monotonic()
    comparison = json.loads(project.command("gate", "--base", "base", "--head", case.label, "--json"))
    case.seconds.append(time.monotonic() - started)
    gate, total = comparison["gate"], comparison["times"][0]
    case.outcomes[gate["outcome"]] += 1
    case.outcomes["named"] += gate["outcome"] == "fail" and comparison["regressions"][0]["phase"] == _MAJOR_PASS
    rounds = comparison["measurement"]["rounds"]
    figures = f"{case.seconds[-1]:.0f} s, {rounds} rounds, total {total['ratio'] - 1:+.1%}"
    print(f"{gate['outcome']} ({figures}): {gate['headline'][:160]}", flush=True)


@contextmanager
def _other_cores_busy() -> Iterator[None]:
    loops = [subprocess.Popen([sys.executable, "-c", _BUSY_LOOP]) for _ in range(len(os.sched_getaffinity(0)) - 1)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
