"""How many faults that are planted in real shaders the verifier finds, and whether it ever accuses a correct output."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import wavec
from benchmarks.report import Check, show_table
from benchmarks.shader_sets import WORST_FIRST, Shader, shaders_of, stratified
from support import lavapipe, mutation, tools
from support.beside_lavapipe.expectation import Contents
from support.beside_lavapipe.judge import SUBGROUP_SIZE, Experiment, adapted, experiments
from support.beside_lavapipe.reflection import NotApplicableError
from wavec.driver.checks import Checks
from wavec.driver.job import Job
from wavec.driver.verify import original_of, verified
from wavec.records.verdicts import Verification
from wavec.targets.environment import parse_environment
from wavec.verifier.originals import Original

_LONG_EFFORT = 50
_DRIVER_RUNS = 8
_DRIVER_SECONDS = 10


@dataclass(frozen=True)
class _Result:
    shader: str
    stage: str
    kind: str
    change: str
    verdict: str
    """The default verifier's."""
    evidence: str
    """That the mutant differs. Without any it does not count."""
    was_on_driver: bool


def run(folder: Path | None, sample: int, each_kind: int, seed: int, verbose: bool) -> list[Check]:
    results: list[_Result] = []
    alarms: list[str] = []
    shaders = stratified(shaders_of(folder), sample, Random(seed))
    for stage, shader in shaders:
        alarms += _false_alarms(shader)
        for result in _judged_mutants(shader, stage, Random(f"{seed} {shader.name}"), each_kind):
            results.append(result)
            if result.evidence and result.verdict != "mismatch":
                print(f"Missed, as {result.verdict}: {shader.name}: {result.change}; {result.evidence}", flush=True)
            elif verbose and not result.evidence:
                print(f"Shows no difference, as {result.verdict}: {shader.name}: {result.change}", flush=True)
    lavapipe.stop()
    for alarm in alarms:
        print(f"False alarm: {alarm}")
    _show(f"Mutants of {len(shaders)} shaders by kind", results, lambda result: result.kind)
    _show("By stage", results, lambda result: result.stage)
    tried = [result for result in results if result.was_on_driver]
    print(f"lavapipe ran {len(tried)} that the long search passed, and {sum(bool(r.evidence) for r in tried)} differ.")
    counted = [result for result in results if result.evidence]
    caught = sum(result.verdict == "mismatch" for result in counted)
    share = caught / max(len(counted), 1)
    return [
        Check(
            "97% of the mutants that differ are a mismatch", f"{caught} of {len(counted)}, {share:.1%}", share >= 0.97
        ),
        Check("no output of wavec or spirv-opt is a mismatch", f"{len(alarms)} for {len(shaders)} shaders", not alarms),
    ]


def _false_alarms(shader: Shader) -> Iterator[str]:
    outputs = {"wavec": wavec.optimize(shader.spirv, env=shader.env)}
    outputs["spirv-opt"] = tools.optimize(shader.spirv, shader.env)
    if tools.validate(outputs["spirv-opt"], shader.env) is not None:  # It makes constants of storage-only types.
        del outputs["spirv-opt"]
    for maker, output in outputs.items():
        for entry in wavec.verify(shader.spirv, output, env=shader.env):
            if entry.verification is not None and entry.verdict == "mismatch":
                yield f"{maker} on {shader.name}: {entry.verification.reason}"


def _judged_mutants(shader: Shader, stage: str, random: Random, each_kind: int) -> Iterator[_Result]:
    """An `Original` makes its studies when first asked, and keeps them."""
    listed = Job(parse_environment(shader.env), []).run(shader.spirv, list_entry_points=True)
    usual, long = (original_of(shader.spirv, len(listed.entry_points), Checks(), each) for each in (1, _LONG_EFFORT))

    def verdict(original: Original, mutant: mutation.Mutant) -> Verification:
        entries = verified(original, mutant.spirv, listed.machine, listed.entry_points, None)
        return min((entry.verification for entry in entries), key=lambda each: WORST_FIRST.index(each.verdict))

    with closing(usual), closing(long):
        driver = _Driver(shader.spirv, long)
        for mutant in mutation.mutants(shader.spirv, shader.env, random, each_kind):
            first = verdict(usual, mutant)
            last = first if first.verdict == "mismatch" else verdict(long, mutant)
            was_on_driver = last.verdict != "mismatch" and bool(driver.baselines)
            evidence = driver.difference(mutant.spirv) if was_on_driver else last.reason * (last.verdict == "mismatch")
            yield _Result(shader.name, stage, mutant.kind, mutant.change, first.verdict, evidence, was_on_driver)


class _Driver:
    """Runs an original and its mutants on lavapipe, with inputs from the trials of the long search."""

    def __init__(self, spirv: bytes, original: Original) -> None:
        self._spirv = spirv
        self._original = original

    @cached_property
    def baselines(self) -> list[tuple[Experiment, Contents]]:
        try:
            runs = experiments(self._spirv, _DRIVER_RUNS, self._original.studies(SUBGROUP_SIZE)[0])
            return [(run, run.on_lavapipe(timeout=_DRIVER_SECONDS)) for run in runs]
        except (NotApplicableError, lavapipe.DriverError):
            return []

    def difference(self, mutant: bytes) -> str:
        """A driver that fails shows nothing."""
        reflection = adapted(mutant)
        with suppress(lavapipe.DriverError):
            for run, expected in self.baselines:
                for text in run.expectation.differences(expected, run.on_lavapipe(reflection, _DRIVER_SECONDS)):
                    return f"on lavapipe {text}"
        return ""


def _show(title: str, results: Sequence[_Result], group_of: Callable[[_Result], str]) -> None:
    groups: dict[str, list[_Result]] = {}
    for result in results:
        groups.setdefault(group_of(result), []).append(result)
    rows = []
    for name, members in [*sorted(groups.items()), ("all", results)]:
        counts = Counter(result.verdict for result in members if result.evidence)
        figures = (len(members), counts.total(), *(counts[verdict] for verdict in WORST_FIRST))
        share = f"{counts['mismatch'] / counts.total():.1%}" if counts else "-"
        unsure = sum(not result.evidence and result.verdict != "verified" for result in members)
        rows.append((name, *map(str, figures), share, str(unsure)))
    show_table(title, ("", "mutants", "differ", *WORST_FIRST, "caught", "rest: not verified"), rows)
