"""How far the model's figures are from RADV's, on the same outputs."""

import os
import shutil
import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple
from unittest import SkipTest, mock

from benchmarks.report import Check, show_table
from support import corpus
from wavemill import Client
from wavemill.config.drivers import installed_drivers
from wavemill.model.gpus import RADV

_GPUS = ("navi21", "model:gfx10-wave64")
_SMALL = 150  # Instructions of SPIR-V.
_MOST_VGPR_ERROR = 0.12
_MOST_FALSE_SCRATCH = 0.02
_GRANULE = 8


class Pair(NamedTuple):
    driver: Mapping[str, float]
    twin: Mapping[str, float]
    """The model's, for the driver's chip and wave size."""
    default: Mapping[str, float]
    """The model's, as `stats` has them when no target is named."""


def run(folders: Sequence[Path]) -> list[Check]:
    """With no folder it takes the corpus's larger shaders."""
    if RADV not in installed_drivers():
        raise SkipTest("Mesa's RADV is not installed")
    with tempfile.TemporaryDirectory() as scratch:
        with mock.patch.dict(os.environ, WAVEMILL_HOME=f"{scratch}/home", WAVEMILL_TIMEOUT="900"):
            sets = {folder.name: list(_pairs(folder)) for folder in folders or [larger_shaders(Path(scratch))]}
    if empty := [name for name, pairs in sets.items() if not pairs]:
        raise SkipTest(f"no shader of {empty[0]} has figures from both")
    return [check for name, pairs in sets.items() for check in judge(name, pairs)]


def judge(name: str, pairs: Sequence[Pair]) -> list[Check]:
    vgprs = _errors([(pair.default["vgprs"], pair.driver["presched_vgprs"]) for pair in pairs])
    allocated = [(-(-pair.default["vgprs"] // _GRANULE) * _GRANULE, pair.driver["vgprs"]) for pair in pairs]
    errors = {"VGPRs before scheduling": vgprs, "VGPRs as allocated": _errors(allocated)}
    for figure in ("instructions", "cycles", "occupancy"):
        errors[figure] = _errors([(pair.twin[figure], pair.driver[figure]) for pair in pairs])
    rows = [
        (figure, f"{statistics.median(each):.1%}", f"{each[len(each) * 9 // 10]:.1%}", f"{each.count(0):,}")
        for figure, each in errors.items()
    ]
    show_table(f"{name}: {len(pairs):,} entry points", ("Error in", "median", "90th percentile", "exact"), rows)
    median = statistics.median(vgprs)
    false = sum(pair.default["scratch_bytes"] > 0 == pair.driver["scratch_bytes"] for pair in pairs)
    return [
        Check(f"{name}: the median VGPR error is at most 12%", f"{median:.1%}", median <= _MOST_VGPR_ERROR),
        Check(
            f"{name}: false scratch in at most 2%",
            f"{false} of {len(pairs)}",
            false <= _MOST_FALSE_SCRATCH * len(pairs),
        ),
    ]


def larger_shaders(scratch: Path) -> Path:
    (folder := scratch / "corpus").mkdir()
    for number, module in enumerate(corpus.modules("real/", valid=True)):
        if module.instructions > _SMALL:
            shutil.copy(module.file, folder / f"{number}.spv")
    return folder


def _pairs(folder: Path) -> Iterator[Pair]:
    """Figures that the model marks as guesses count too."""
    with Client("") as client:
        for job in client.jobs(client.run(folder, gpus=list(_GPUS), verify=False)):
            for entry in job.entry_points:
                values = {figures.gpu: figures.values for figures in entry.figures if figures.values}
                if entry.stats is not None and all(gpu in values for gpu in _GPUS):
                    yield Pair(values[_GPUS[0]], values[_GPUS[1]], asdict(entry.stats))


def _errors(pairs: Sequence[tuple[float, float]]) -> list[float]:
    return sorted(abs(ours - theirs) / max(theirs, 1) for ours, theirs in pairs)
