"""Compare what two runs recorded, which needs no worker."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from wavemill.gate.exact import compare_figures
from wavemill.gate.memory import compare_peaks
from wavemill.model.commits import commit_spellings
from wavemill.model.comparisons import Evidence
from wavemill.model.errors import RequestError
from wavemill.model.figures import Figures
from wavemill.model.policy import Policy
from wavemill.model.runs import Run
from wavemill.model.wording import counted
from wavemill.operations.compare.baselines import shared_targets
from wavemill.store.database import Database
from wavemill.store.gating.figures import read_figures, read_peaks
from wavemill.store.reads.queries import get_job

_NEVER_COMPILED = ("lost", "toolchain")


def compare_exactly(database: Database, base: Run, head: Run, policy: Policy) -> Evidence:
    both = f"runs {base.id} and {head.id}"
    if not (targets := shared_targets(base, head)):
        sides = (", ".join(run.targets) or "portable output" for run in (base, head))
        raise RequestError(f"{both} have no target in common: {' against '.join(sides)}")
    # All of the head's, since a shader that fails on a new target is a new failure.
    before, after = read_figures(database, base, targets), read_figures(database, head, [None, *head.targets])
    evidence = compare_figures(_only_compiled(base, before), _only_compiled(head, after), policy)
    if not (evidence.shaders and evidence.shaders.shared):
        names = " against ".join(repr(get_job(database, run.id, 1).name) for run in (base, head))
        raise RequestError(f"{both} have no shader in common; their names look like {names}")
    if base.profile_memory and head.profile_memory:
        earlier, later = read_peaks(database, base), read_peaks(database, head)
        memory = compare_peaks({key: (earlier[key], later[key]) for key in later if key in earlier}, policy)
        evidence.regressions.extend(memory.regressions)
        evidence.metrics.extend(memory.metrics)
    return replace(evidence, notes=list(_differences(base, head)))


def _only_compiled(run: Run, figures: Iterable[Figures]) -> Iterator[Figures]:
    """A fault of the service is no regression, and must not hide one either."""
    messages = []
    for job in figures:
        if job.failure and job.failure["kind"] in _NEVER_COMPILED:
            messages.append(job.failure["message"])
        yield job
    if messages:
        raise RequestError(f"{counted(len(messages), 'job')} of run {run.id} never compiled: {messages[0]}")


def _differences(base: Run, head: Run) -> Iterator[str]:
    if base.id == head.id:
        yield f"Run {head.id} is compared with itself."
    for option in ("project", "targets", "target_definitions", "env", "passes", "verify"):
        if getattr(base, option) != getattr(head, option):
            yield f"The runs differ in {option.replace('_', ' ')}."
    if distance := commit_spellings(head.ancestors).get(base.commit):
        yield f"The base is {counted(distance, 'commit')} behind the nearest ancestor."
