"""How often the gate's verdict from the model alone is the driver's, over a project's past commits.

The folder has one folder for each commit, with its parent's shaders in `base/` and its own in `head/`.
"""

import os
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from unittest import SkipTest, mock

from benchmarks.report import Check, show_table
from wavemill import Client
from wavemill.config.drivers import installed_drivers
from wavemill.model.gpus import DEFAULT_GPU, MODEL, RADV

Verdicts = dict[str, set[str]]
"""By commit, the metrics on which it fails. One that has no figures is left out."""


def run(folder: Path) -> list[Check]:
    if RADV not in installed_drivers():
        raise SkipTest("Mesa's RADV is not installed")
    if not (commits := sorted(head.parent for head in folder.glob("*/head"))):
        raise SkipTest(f"{folder} has no COMMIT/base and COMMIT/head")
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ, WAVEMILL_HOME=f"{scratch}/home"):
        for commit in commits:
            for side in ("base", "head"):
                shutil.copytree(commit / side, Path(scratch, side, commit.name))
        driver, model = (_verdicts(Path(scratch), gpu) for gpu in (DEFAULT_GPU, MODEL))
    rows = [
        [commit, *(", ".join(sorted(side.get(commit, ()))) or "pass" for side in (driver, model))] for commit in driver
    ]
    show_table(f"{len(driver)} of {len(commits)} commits have figures", ("Commit", DEFAULT_GPU, MODEL), rows)
    fails = Counter((bool(driver[commit]), bool(model.get(commit))) for commit in driver)
    same, false, total = fails[True, True] + fails[False, False], fails[False, True], len(driver)
    print(f"Both fail {fails[True, True]}, only the driver {fails[True, False]}, and only the model {false}.")
    return [
        Check("the model's verdict is the driver's in 9 of 10", f"{same} of {total}", 0 < 9 * total <= 10 * same),
        Check("it is a false failure in at most 1 of 30", f"{false} of {total}", 30 * false <= total),
    ]


def _verdicts(scratch: Path, gpu: str) -> Verdicts:
    """Each shader is judged by itself, so one comparison serves for all the commits."""
    (config := scratch / "defaults.toml").touch()
    with Client("") as client:
        base, head = (client.run(scratch / side, commit=side, gpus=gpu, verify=False) for side in ("base", "head"))
        failures = defaultdict(set)
        for found in client.compare(head, base, config=config).regressions:
            failures[_commit(found.shader or "")].add(found.metric)
        measured = (
            _commit(job.name)
            for job in client.jobs(head)
            if any(figures.values for entry in job.entry_points for figures in entry.figures)
        )
        return {commit: failures[commit] for commit in sorted({*measured, *failures})}


def _commit(shader: str) -> str:
    return shader.partition("/")[0]
