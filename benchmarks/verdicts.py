"""What verification says of real shaders, and what the whole default job costs beside spirv-opt."""

import gc
import re
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import wavec
from benchmarks.report import Check, show_table
from benchmarks.shader_sets import WORST_FIRST, Shader, shaders_of
from support import tools

_MOST_TIMES_THE_PEER = 3
_MOST_SECONDS = 2
_MOST_MEGABYTES = 500


@dataclass(frozen=True, kw_only=True)
class _Result:
    shader: Shader
    verdict: str
    """The worst of its entry points."""
    reason: str
    seconds: float
    verify_seconds: float
    lint_seconds: float
    peer_seconds: float
    megabytes: float


def run(folders: Sequence[Path], verbose: bool) -> list[Check]:
    """With no folder, the corpus's real/."""
    return [check for folder in folders or [None] for check in _run_set(folder, verbose)]


def _run_set(folder: Path | None, verbose: bool) -> list[Check]:
    name, wanted = ("real/", 0.95) if folder is None else (folder.name, 0.9)
    shaders = shaders_of(folder)
    _warm_up()
    results = [_measure(shader, peer_first=bool(number % 2)) for number, shader in enumerate(shaders)]
    for result in results:
        if result.verdict == "mismatch" or (verbose and result.verdict != "verified"):
            print(f"{result.shader.name}: {result.verdict}: {result.reason}")
    _show(name, results)
    counts = Counter(result.verdict for result in results)
    share, cost = counts["verified"] / len(results), _cost(results)
    slowest = max(results, key=lambda result: result.verify_seconds)
    largest = max(results, key=lambda result: result.megabytes)
    return [
        Check(f"{name}: no module is a mismatch", f"{counts['mismatch']} are", not counts["mismatch"]),
        Check(f"{name}: at least {wanted:.0%} are verified", f"{share:.1%}", share >= wanted),
        Check(
            f"{name}: the default job takes at most {_MOST_TIMES_THE_PEER} times spirv-opt -O",
            f"{cost:.2f}x",
            cost <= _MOST_TIMES_THE_PEER,
        ),
        Check(
            f"{name}: no module takes over {_MOST_SECONDS} s to verify",
            f"{slowest.verify_seconds:.2f} s, for {slowest.shader.name}",
            slowest.verify_seconds <= _MOST_SECONDS,
        ),
        Check(
            f"{name}: the process never holds over {_MOST_MEGABYTES} MB",
            f"{largest.megabytes:.0f} MB, for {largest.shader.name}",
            largest.megabytes <= _MOST_MEGABYTES,
        ),
    ]


def _warm_up() -> None:
    """With a shader of no set, since a module's study is kept."""
    spirv = tools.glslang("#version 460\nlayout(binding = 0) buffer B { float x[]; }; void main() { x[0] *= 2; }")
    wavec.compile(spirv, verify=True, lint=True)
    tools.optimize(spirv)
    gc.collect()
    gc.freeze()


def _measure(shader: Shader, peer_first: bool) -> _Result:
    """The two sides take turns, so that a slow spell of the machine hits both."""
    peer_seconds = _peer_seconds(shader) if peer_first else None
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak of resident memory.
    started = time.process_time()
    compilation = wavec.compile(shader.spirv, env=shader.env, verify=True, lint=True)
    gc.collect()  # Whatever wavec left to the collector is part of its cost.
    seconds = time.process_time() - started
    kibibytes = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    verifications = [entry.verification for entry in compilation.entry_points]
    worst = min(verifications, key=lambda each: WORST_FIRST.index(each.verdict), default=None)
    result = _Result(
        shader=shader,
        verdict=worst.verdict if worst else "unsupported",
        reason=worst.reason if worst else "it has no entry point",
        seconds=seconds,
        verify_seconds=compilation.verify_seconds or 0,
        lint_seconds=compilation.lint.seconds,
        peer_seconds=_peer_seconds(shader) if peer_seconds is None else peer_seconds,
        megabytes=kibibytes * 1024 / 1e6,
    )
    gc.freeze()  # The next collection then looks only at the next job's objects.
    return result


def _peer_seconds(shader: Shader) -> float:
    tools.reference(shader.env, optimizer=True)
    started = time.process_time()
    tools.optimize(shader.spirv, shader.env)
    return time.process_time() - started


def _cost(results: Sequence[_Result]) -> float:
    return sum(result.seconds for result in results) / sum(result.peer_seconds for result in results)


def _show(name: str, results: Sequence[_Result]) -> None:
    groups: dict[str, list[_Result]] = {}
    for result in results:
        groups.setdefault(result.shader.source, []).append(result)
    if len(groups) > 1:
        groups["all"] = list(results)
    verdict_rows, time_rows = [], []
    for source, members in groups.items():
        counts = Counter(result.verdict for result in members)
        figures = (len(members), *(counts[verdict] for verdict in reversed(WORST_FIRST)))
        verdict_rows.append((source, *map(str, figures), f"{counts['verified'] / len(members):.1%}"))
        times = [(each.seconds, each.verify_seconds, each.lint_seconds, each.peer_seconds) for each in members]
        totals = (f"{sum(column):.2f}" for column in zip(*times, strict=True))
        median = statistics.median(result.verify_seconds for result in members)
        time_rows.append((source, *totals, f"{_cost(members):.2f}x", f"{1000 * median:.1f}"))
    show_table(f"Verdicts of {name}", ("source", "modules", *reversed(WORST_FIRST), "share"), verdict_rows)
    headings = ("source", "whole job", "verification", "lint", "spirv-opt -O", "ratio", "median verification, ms")
    show_table(f"CPU seconds for {name}", headings, time_rows)
