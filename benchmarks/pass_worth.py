"""What `-O` and its main passes are worth once RADV has compiled the output, beside what the model says of them."""

import os
import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest import SkipTest, mock

from benchmarks.report import Check, show_table
from support import corpus
from wavec.passes.pipeline import plan
from wavemill import Client
from wavemill.config.drivers import installed_drivers
from wavemill.model.gpus import RADV

_TARGET = "gfx10-wave64"
_DRIVER, _MODEL = "navi21", f"model:{_TARGET}"
_NOTICEABLE = 1.05
_MOST_WORSE = 0.01
LEFT_OUT = (
    "loop-unroll",
    "loop-fusion",
    "loop-peel",
    "licm",
    "loop-fission",
    "branch-fusion",
    "flatten",
    "code-motion",
)


class Figures(NamedTuple):
    driver: Mapping[str, float]
    model: Mapping[str, float]


Measured = Mapping[tuple[str, str], Figures]
"""By shader and entry point."""


def run(folders: Sequence[Path], left_out: Sequence[str] = LEFT_OUT) -> list[Check]:
    """With no folder it takes the corpus. A folder's `wavemill.toml` gives its pipeline constants."""
    if RADV not in installed_drivers():
        raise SkipTest("Mesa's RADV is not installed")
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, WAVEMILL_HOME=home, WAVEMILL_TIMEOUT="900"):
        with Client("") as client:
            return [_folder(client, folder, left_out) for folder in folders or [corpus.root() / "real"]]


def _folder(client: Client, folder: Path, left_out: Sequence[str]) -> Check:
    def measure(passes: Sequence[str], *targets: str) -> Measured:
        return dict(_figures(client, folder, passes, targets))

    if not (source := measure([])):
        raise SkipTest(f"no shader of {folder} has figures from both")
    portable, targeted = measure(["O"]), measure(["O"], _TARGET)
    rows = [row("-O, against the input", source, portable), row("-O for a target, likewise", source, targeted)]
    rows += [row(name, measure(_pipeline_without(name), _TARGET), targeted) for name in left_out]
    headings = ("", "latency", "5% better", "5% worse", "instructions", "occupancy", "the model's cycles")
    show_table(f"{folder.name}: {len(source):,} entry points on {_DRIVER}, as geometric means", headings, rows)
    return judge(folder.name, source, portable)


def judge(name: str, source: Measured, portable: Measured) -> Check:
    """An output that loses its figures counts as worse."""
    worse = [key for key in source if key not in portable or _latency(source[key], portable[key]) >= _NOTICEABLE]
    measured = f"{len(worse)} of {len(source):,}" + "".join(f", {shader}" for shader, _ in worse[:5])
    claim = f"{name}: after -O at most 1 shader in 100 has 5% more latency than its input"
    return Check(claim, measured, len(worse) <= _MOST_WORSE * len(source))


def row(name: str, before: Measured, after: Measured) -> list[str]:
    pairs = [(before[key], after[key]) for key in before if key in after]
    latencies = [_latency(*pair) for pair in pairs]
    driver = [
        _change([_ratio(old.driver, new.driver, figure) for old, new in pairs])
        for figure in ("instructions", "occupancy")
    ]
    better, worse = sum(each <= 1 / _NOTICEABLE for each in latencies), sum(each >= _NOTICEABLE for each in latencies)
    model = _change([_ratio(old.model, new.model, "cycles") for old, new in pairs])
    return [name, _change(latencies), f"{better:,}", f"{worse:,}", *driver, model]


def _pipeline_without(name: str) -> list[str]:
    steps = plan(None, has_target=True)
    if name == "flatten":  # It is measured against the pass whose place it takes.
        return [step.spelling.replace(name, "if-convert") for step in steps]
    return [step.spelling for step in steps if step.name != name]


def _figures(
    client: Client, folder: Path, passes: Sequence[str], targets: Sequence[str]
) -> Iterator[tuple[tuple[str, str], Figures]]:
    for job in client.jobs(client.run(folder, passes=passes, targets=targets, gpus=[_DRIVER, _MODEL], verify=False)):
        for entry in job.entry_points:
            values = {figures.gpu: figures.values for figures in entry.figures if figures.values}
            if _DRIVER in values and _MODEL in values:
                yield (job.name, f"{entry.stage} {entry.name}"), Figures(values[_DRIVER], values[_MODEL])


def _latency(before: Figures, after: Figures) -> float:
    return _ratio(before.driver, after.driver, "cycles")


def _ratio(before: Mapping[str, float], after: Mapping[str, float], figure: str) -> float:
    return max(after[figure], 1) / max(before[figure], 1)


def _change(ratios: Sequence[float]) -> str:
    return f"{statistics.geometric_mean(ratios) - 1:+.1%}"
