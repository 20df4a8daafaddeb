"""What a build pays: `wavemill run` with nothing to do, and `wavemill-glslc` against glslc."""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from unittest import SkipTest

from benchmarks.report import Check, show_table
from support import tools
from wavemill.inputs.discovery import find_inputs
from wavemill.inputs.selection import LocalSource
from wavemill.inputs.sources.permutations import spelling_of

_BIN = Path(sys.executable).parent
_EXAMPLES = Path(__file__).parents[1] / "example-sources"
_REBUILT_SHADERS = 150
_REBUILD_TARGET_SECONDS = 0.4
_GLSLC_TARGET = 1.5
_DEFAULT_ENV = "vulkan1.3"


class _Cost(NamedTuple):
    clock: float
    cpu: float


def run(shaders: Path | None, rounds: int, sample: int) -> list[Check]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        rebuilt = shaders.absolute() if shaders else _copies(folder / "shaders", _REBUILT_SHADERS)
        return [*_against_glslc(shaders or _EXAMPLES, folder, rounds, sample), _rebuild(rebuilt, folder, rounds)]


def _copies(folder: Path, count: int) -> Path:
    """Of the examples, each with its own text and all with one include."""
    examples = sorted(_EXAMPLES.iterdir())
    folder.mkdir()
    (folder / "common.h").write_text("#define UNUSED 1\n")
    (folder / "wavemill.toml").write_text(f'[sources]\nenv = "{_DEFAULT_ENV}"\n')
    for number in range(count):
        example = examples[number % len(examples)]
        (folder / f"{number}-{example.name}").write_text(f'{example.read_text()}// {number}\n#include "common.h"\n')
    return folder


def _rebuild(shaders: Path, folder: Path, rounds: int) -> Check:
    command = [_BIN / "wavemill", "run", shaders, "--no-verify", "--gpu=model", "-o", "out", "--depfile", "out.d"]
    costs = {}
    for title, options in (("run", []), ("run --quiet", ["--quiet"])):
        _call([*command, *options], folder)
        costs[title] = _median([_call([*command, *options], folder) for _ in range(rounds)])
    count = len(list((folder / "out").rglob("*.spv")))
    rows = [(title, *(f"{1000 * seconds:,.0f}" for seconds in cost)) for title, cost in costs.items()]
    show_table(f"A rebuild of {count:,} modules with no change", ("command", "ms by the clock", "CPU ms"), rows)
    seconds = costs["run --quiet"].clock
    claim = f"run --quiet with nothing to do takes at most {_REBUILD_TARGET_SECONDS} s"
    return Check(claim, f"{seconds:.2f} s", seconds <= _REBUILD_TARGET_SECONDS)


def _against_glslc(shaders: Path, folder: Path, rounds: int, sample: int) -> list[Check]:
    with closing(find_inputs([str(shaders)])) as inputs:
        sources = [each for each in inputs.sources if each.options.language == "glsl" and not each.file.archive]
    chosen = random.Random(0).sample(sources, min(sample, len(sources)))
    programs = _BIN / "wavemill-glslc", tools.find("glslc")
    seconds, sizes = [], []
    for source in chosen:
        commands = [[program, *_arguments(source), "-o", f"{program.name}.spv"] for program in programs]
        try:
            _call(commands[1], folder)
        except RuntimeError:
            continue
        turns = [[_call(command, folder) for command in commands] for _ in range(rounds)]
        seconds.append([_median(costs).cpu for costs in zip(*turns, strict=True)])
        sizes.append([(folder / f"{program.name}.spv").stat().st_size for program in programs])
    if not seconds:
        raise SkipTest(f"glslc -O compiles nothing in {shaders}")
    totals = [[sum(column) for column in zip(*pairs, strict=True)] for pairs in (seconds, sizes)]
    rows = [(program.name, f"{cpu:.2f}", f"{size:,}") for program, cpu, size in zip(programs, *totals, strict=True)]
    show_table(f"-O on the {len(seconds):,} of {len(chosen):,} that glslc takes", ("command", "CPU s", "bytes"), rows)
    (slowdown, growth), ratios = (ours / theirs for ours, theirs in totals), [ours / theirs for ours, theirs in seconds]
    measured = f"{slowdown:.2f}x in total ({min(ratios):.2f} to {max(ratios):.2f} for a shader)"
    return [
        Check(
            f"wavemill-glslc -O takes at most {_GLSLC_TARGET} times glslc's time", measured, slowdown <= _GLSLC_TARGET
        ),
        Check("its outputs are no larger in total than glslc's", f"{growth:.3f}x", growth <= 1),
    ]


def _arguments(source: LocalSource) -> list[str]:
    """For its first permutation."""
    options = source.options
    values = {**options.defines, **{name: choices[0] for name, choices in options.matrix.items()}}
    defines = [
        f"-D{name}={1 if value is True else spelling_of(value)}" for name, value in values.items() if value is not False
    ]
    folders = [f"-I{folder}" for folder in dict.fromkeys(map(os.path.dirname, options.includes.values()))]
    stage = [f"-fshader-stage={options.stage}"] if options.stage else []
    env = (source.file.env or source.default_env or _DEFAULT_ENV).split()[0]
    return ["-O", f"--target-env={env}", *stage, *defines, *folders, source.file.path]


def _median(costs: Sequence[_Cost]) -> _Cost:
    return _Cost(*map(statistics.median, zip(*costs, strict=True)))


def _call(command: Sequence[str | Path], folder: Path) -> _Cost:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    settings = os.environ | {"WAVEMILL_HOME": str(folder / "home")}
    before = _Cost(time.perf_counter(), cpu())
    done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} ended with status {done.returncode}:\n{done.stderr[-2000:]}")
    return _Cost(time.perf_counter() - before.clock, cpu() - before.cpu)
