"""What `wavemill tune` gains by the driver's figures, what it costs, and whether it repeats."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from unittest import SkipTest, mock

from benchmarks.model_error import larger_shaders
from benchmarks.report import Check, show_table
from wavemill.client.embedded import EmbeddedBackend
from wavemill.model.errors import NotFoundError
from wavemill.model.paging import all_items

_LEAST_GAIN = 0.06
_MOST_SECONDS = 2.0
_REPEATED = 5

Record = dict[str, Any]


class _Compiled(NamedTuple):
    digest: str
    values: Record
    loops: int
    """In the driver's own listing."""


def run(folders: Sequence[Path], gpu: str) -> list[Check]:
    """With no folder it takes the corpus's larger shaders. A folder's `wavemill.toml` gives its constants."""
    with tempfile.TemporaryDirectory() as scratch:
        given = folders or [larger_shaders(Path(scratch))]
        return [check for at, folder in enumerate(given) for check in _measure(folder, gpu, Path(scratch, str(at)))]


def _wavemill(*arguments: object) -> Record:
    done = subprocess.run([sys.executable, "-P", "-m", "wavemill", *map(str, arguments), "--json"], capture_output=True)
    if done.returncode > 1:
        raise SkipTest(done.stderr.decode().strip())
    record: Record = json.loads(done.stdout)
    return record


def _spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _measure(folder: Path, gpu: str, scratch: Path) -> list[Check]:
    options = f"--gpu={gpu}", f"--tuning={scratch}/tuning.toml"
    # A time limit by the clock would make the figures depend on the machine's load.
    with mock.patch.dict(os.environ, WAVEMILL_HOME=f"{scratch}/home", WAVEMILL_TIMEOUT="900", WAVEMILL_SERVER=""):
        started = _spent()
        tuned = _wavemill("tune", folder, "-o", scratch / "out", *options)
        seconds = _seconds_by_shader(_spent() - started)
        before, after = _compiled(folder, *options, "--passes="), _compiled(folder, *options)
        shaders = {shader["name"]: shader for shader in tuned["shaders"] if shader["gains"]}
        if not shaders:
            raise SkipTest(f"no shader of {folder} has figures for {gpu}")
        shutil.rmtree(scratch / "home")
        some = {folder / name: shaders[name] for name in list(shaders)[:: -(-len(shaders) // _REPEATED)]}
        again = _wavemill("tune", *some, "-o", scratch / "again", *options)["shaders"]
    _show(folder.name, tuned["shaders"], shaders, before, after)
    gain = 1 - _mean(shaders, before, after, "cycles")
    worse = [
        name
        for name in shaders
        if (after[name].values["cycles"] > before[name].values["cycles"] and not shaders[name]["simulated_cycles"])
        or after[name].values["occupancy"] < before[name].values["occupancy"]
    ]
    median = statistics.median(seconds[shader["input_digest"]] for shader in shaders.values())
    first, second = ({s["input_digest"]: (s["passes"], s["gains"]) for s in each} for each in (some.values(), again))
    return [
        Check(
            f"{folder.name}: at least {_LEAST_GAIN:.0%} fewer cycles than the input", f"{gain:.1%}", gain >= _LEAST_GAIN
        ),
        Check(f"{folder.name}: no shader is slower or has fewer waves", f"{len(worse)} of {len(shaders)}", not worse),
        Check(
            f"{folder.name}: the median shader takes at most {_MOST_SECONDS:g} s of CPU",
            f"{median:.2f} s (mean {statistics.mean(seconds.values()):.2f} s, most {max(seconds.values()):.1f} s)",
            median <= _MOST_SECONDS,
        ),
        Check(f"{folder.name}: an empty store makes the same choices", f"for {len(some)} shaders", first == second),
    ]


def _seconds_by_shader(total: float) -> dict[str, float]:
    """Each input's compiles, verification and time in the driver, with an equal share of all the rest."""
    seconds, driven = Counter[str](), set()
    with closing(EmbeddedBackend()) as store:
        for run_id in count(1):
            try:
                jobs = list(all_items(partial(store.list_jobs, run_id, None)))
            except NotFoundError:
                break
            for job in jobs:
                seconds[job.input_digest] += 0 if job.cached else (job.seconds or 0) + (job.verify_seconds or 0)
                if job.output_digest not in driven and job.entry_points:
                    driven.add(job.output_digest)
                    seconds[job.input_digest] += sum(each.seconds or 0 for each in job.entry_points[0].figures)
    share = (total - seconds.total()) / len(seconds)
    return {digest: own + share for digest, own in seconds.items()}


def _compiled(folder: Path, *options: str) -> dict[str, _Compiled]:
    """Through `wavemill run`, so the figures are of what later runs make of the file of choices."""
    report, found = _wavemill("run", folder, "--no-verify", "--listings", *options), {}
    with closing(EmbeddedBackend()) as store:
        for job in report["jobs"]:
            if job["entry_points"] and (values := job["entry_points"][0]["figures"][0]["values"]):
                listing = store.get_listing(report["run"]["id"], job["id"], None)
                found[job["name"]] = _Compiled(job["output_digest"], values, listing.count("loop {"))
    return found


def _mean(
    names: Any, before: dict[str, _Compiled], after: dict[str, _Compiled], figure: str, skipped: Any = ()
) -> float:
    return statistics.geometric_mean(
        1 if name in skipped else after[name].values[figure] / before[name].values[figure] for name in names
    )


def _show(
    name: str, every: list[Record], shaders: Record, before: dict[str, _Compiled], after: dict[str, _Compiled]
) -> None:
    changed = {each for each in shaders if before[each].loops != after[each].loops}
    flagged = {each for each, shader in shaders.items() if shader["loops_changed"]}
    rows = [
        ("shaders with figures", f"{len(shaders)} of {len(every)}"),
        ("left as the input", sum(shader["passes"] == [] for shader in shaders.values())),
        ("of those, for want of verification", sum(s["passes"] == [] and bool(s["reason"]) for s in shaders.values())),
        *(
            (figure, f"{_mean(shaders, before, after, figure) - 1:+.1%}")
            for figure in ("cycles", "inverse_throughput", "instructions", "occupancy")
        ),
        ("other loops in the driver's listing", len(changed)),
        ("of those, more loops", sum(after[each].loops > before[each].loops for each in changed)),
        ("of those, not marked by the command", len(changed - flagged)),
        ("cycles, if those gained nothing", f"{_mean(shaders, before, after, 'cycles', changed) - 1:+.1%}"),
    ]
    show_table(f"Tuning {name}", ("", ""), [(label, str(value)) for label, value in rows])
    steps = Counter(step for shader in shaders.values() for step in shader["passes"])
    print("Chosen:", ", ".join(f"{step} {uses}" for step, uses in steps.most_common()))
