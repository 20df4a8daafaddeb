"""Drivers' figures as `wavemill run` gives them: how many shaders get them, what they cost, and whether they agree."""

import csv
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest import SkipTest

from benchmarks.report import Check, show_table
from support import corpus
from wavemill.config.drivers import installed_drivers
from wavemill.model.gpus import RADV

_LEAST_COVERAGE = 0.95
_MOST_COST = 1.3
_UNSUPPORTED = "the GPU or its driver lacks"
_REFERENCE_VERSION = "Mesa 22.3.6"
_REFERENCE_GPUS = {("vega10", "64"): "vega10", ("navi21", "64"): "navi21", ("navi21", "32"): "navi21/wave32"}

Record = dict[str, Any]


class _Run(NamedTuple):
    report: Record
    cpu_seconds: float

    def figures(self) -> Iterator[tuple[Record, str, Record]]:
        """Each with its job and stage."""
        for job in self.report["jobs"]:
            for entry in job["entry_points"]:
                yield from ((job, entry["stage"], figures) for figures in entry["figures"])

    @property
    def totals(self) -> Record:
        totals: Record = self.report["summary"]["gpus"][0]
        return totals


def run(folders: Sequence[Path], gpu: str, rounds: int) -> list[Check]:
    """With no folder it takes the corpus, and the reference beside it."""
    if RADV not in installed_drivers():
        raise SkipTest("Mesa's RADV is not installed")
    checks = [check for folder in folders or [corpus.root() / "real"] for check in _measure(folder, gpu, rounds)]
    return checks if folders else checks + _agreement()


def _run(home: Path, folder: Path, *options: str) -> _Run:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    settings = {name: value for name, value in os.environ.items() if not name.startswith("WAVEMILL_")}
    # A time limit by the clock would make the figures depend on the machine's load.
    settings |= {"WAVEMILL_HOME": str(home), "WAVEMILL_TIMEOUT": "900"}
    command = [sys.executable, "-P", "-m", "wavemill", "run", str(folder), "--no-verify", "--json", *options]
    before = spent()
    done = subprocess.run(command, env=settings, capture_output=True, text=True)
    if done.returncode > 1:
        raise SkipTest(done.stderr.strip())
    return _Run(json.loads(done.stdout), spent() - before)


def _measure(folder: Path, gpu: str, rounds: int) -> list[Check]:
    """Both sides find their outputs in the cache, so that the optimiser's noise stays out of the difference."""
    costs = []
    with tempfile.TemporaryDirectory() as scratch:
        compiled = Path(scratch, "compiled")
        _run(compiled, folder, "--gpu=model")
        for number in range(rounds):
            home = shutil.copytree(compiled, Path(scratch, str(number)))
            modelled, driven = _run(home, folder, "--gpu=model"), _run(home, folder, f"--gpu={gpu}")
            if not driven.report["summary"]["gpus"] or not driven.totals["seconds"]:
                raise SkipTest(f"no shader of {folder} has figures for {gpu}")
            costs.append((driven.cpu_seconds - modelled.cpu_seconds, driven.totals["seconds"]))
        again = _run(home, folder, f"--gpu={gpu}")
    ratio = statistics.median(cost / inside for cost, inside in costs)
    cost, inside = map(statistics.median, zip(*costs, strict=True))
    repeated = f"{again.totals['compiled']} compiled again, {again.cpu_seconds - modelled.cpu_seconds:.2f} s"
    return [
        _coverage(folder.name, driven),
        Check(
            f"{folder.name}: figures cost at most {_MOST_COST} times the driver's compile time",
            f"{ratio:.2f} ({cost:.2f} s against {inside:.2f} s)",
            ratio <= _MOST_COST,
        ),
        Check(f"{folder.name}: a second run is cached", repeated, not again.totals["compiled"]),
    ]


def _coverage(name: str, driven: _Run) -> Check:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    reasons: Counter[str] = Counter()
    for _, stage, figures in driven.figures():
        error = figures["error"]
        outcome = "figures" if not error else "unsupported" if error.startswith(_UNSUPPORTED) else "other"
        counts[stage][outcome] += 1
        reasons[error] += outcome == "other"
    whole = sum(counts.values(), Counter[str]())
    rows = [
        (stage, *(f"{n:,}" for n in (each.total(), each["figures"], each["unsupported"], each["other"])))
        for stage, each in [*sorted(counts.items()), ("all", whole)]
    ]
    title = f"{name} on {driven.totals['gpu']}, {driven.totals['version']}"
    show_table(title, ("stage", "shaders", "with figures", "chip lacks a feature", "another reason"), rows)
    for reason, count in (+reasons).most_common():
        print(f"{count:6,} {reason}")
    print(f"{driven.report['run']['counts']['failed']:6,} more modules do not compile, and so never reach the driver")
    share = whole["figures"] / (whole["figures"] + whole["other"])
    measured = f"{share:.1%}, or {whole['figures'] / whole.total():.1%} with those that it does not"
    claim = f"{name}: {_LEAST_COVERAGE:.0%} of the shaders that the chip supports get figures"
    return Check(claim, measured, share >= _LEAST_COVERAGE)


def _agreement() -> list[Check]:
    """The reference turns NGG off, which RADV uses for every vertex shader on navi21."""
    with (corpus.root().parent / "reference/aco.csv").open(newline="", encoding="utf-8") as file:
        rows = {(row["sha256"], _REFERENCE_GPUS[row["family"], row["wave_size"]]): row for row in csv.DictReader(file)}
    options = "--passes=", f"--gpu={','.join(_REFERENCE_GPUS.values())}"
    with tempfile.TemporaryDirectory() as home:
        driven = _run(Path(home), corpus.root() / "real/sascha-willems", *options)
    if driven.totals["version"] != _REFERENCE_VERSION:
        print(f"aco.csv is of {_REFERENCE_VERSION}, so it is not compared with {driven.totals['version']}.")
        return []
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for job, stage, figures in driven.figures():
        if row := rows.pop((job["input_digest"], figures["gpu"]), None):
            expected = row | {"occupancy": row["waves_per_simd"]}
            is_equal = all(value == int(expected.get(name, value)) for name, value in figures["values"].items())
            has_ngg = (stage, row["family"]) == ("vertex", "navi21")
            outcome = "none" if figures["error"] else "ngg" if has_ngg else "equal" if is_equal else "differs"
            counts[figures["gpu"]][outcome] += 1
    table = [
        (gpu, *(f"{each[outcome]:,}" for outcome in ("equal", "differs", "ngg", "none")))
        for gpu, each in counts.items()
    ]
    show_table("Distinct modules against aco.csv", ("GPU", "all equal", "differ", "with NGG", "no figures"), table)
    whole = sum(counts.values(), Counter[str]())
    measured = f"{whole['equal']:,} of {whole['equal'] + whole['differs']:,}"
    is_met = whole["equal"] > 0 and not whole["differs"]
    return [Check("figures equal aco.csv where the set-up is the same", measured, is_met)]
