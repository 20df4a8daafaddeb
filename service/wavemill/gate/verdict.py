"""From regressions and doubts to an outcome and one sentence."""

from collections import Counter
from collections.abc import Iterable, Sequence

from wavemill.model.commits import is_of_bisection
from wavemill.model.comparisons import Gate, Regression, ShaderCounts
from wavemill.model.memory_metrics import ALLOCATIONS, RESIDENT_BYTES
from wavemill.model.policy import FAULTS, PEAK_BYTES, REQUIREMENTS, SPEEDS, TIME
from wavemill.model.runs import Run
from wavemill.model.wording import counted, listed, short_commit

_GRAVEST_FIRST = (
    *(*FAULTS, *REQUIREMENTS, "occupancy", "spilled_vgprs", "spilled_sgprs", "scratch_bytes"),
    *(PEAK_BYTES, *SPEEDS, RESIDENT_BYTES, ALLOCATIONS, "sgprs", "vgprs", "instructions", "cycles"),
)
_FAULT_WORDS = {"mismatch": "miscompiles", "failed": "breaks", "missing": "loses"}
_RUNS_PASSES_TOO = "select"
"""The model optimises a copy in this phase, so a slow pass shows there as well, and the pass is the one to name."""


def in_order(regressions: Iterable[Regression]) -> list[Regression]:
    """Gravest first. Within a metric, the phase that lost most leads, and a whole scope comes before its shaders."""
    regressions = list(regressions)
    lost: Counter[tuple[str, str | None]] = Counter()
    for regression in regressions:
        lost[regression.metric, regression.phase] += round(_loss(regression) * 1e6)
    # A shader's whole time includes that of its slower passes, and must not outrank them by it.
    whole = {
        (each.shader, each.target) for each in regressions if each.metric == TIME and each.shader and not each.phase
    }
    for each in regressions:
        if each.metric == TIME and each.phase and (each.shader, each.target) in whole:
            lost[TIME, None] -= round(_loss(each) * 1e6)

    def rank(regression: Regression) -> tuple[object, ...]:
        metric, phase = regression.metric, regression.phase
        # A program's heap names no pass, so it waits for a slowdown that does.
        kind = RESIDENT_BYTES if metric == PEAK_BYTES and not phase else metric
        gravity = _GRAVEST_FIRST.index(kind) if kind in _GRAVEST_FIRST else len(_GRAVEST_FIRST)
        urgency = regression.accepted is not None, regression.also_in_base, gravity, metric
        place = *urgency, phase == _RUNS_PASSES_TOO, -lost[metric, phase], phase or "", regression.feature or ""
        return *place, regression.shader is not None, -_loss(regression), regression.shader or ""

    return sorted(regressions, key=rank)


def shaders_to_reproduce(regressions: Sequence[Regression]) -> list[str]:
    """Those of the first regression that stands, the worst first. `regressions` are in order."""
    standing = [regression for regression in regressions if regression.accepted is None]
    return _names(_like_the_first(standing)) if standing else []


def decide(
    base: Run,
    head: Run,
    regressions: Sequence[Regression],
    doubts: Sequence[str],
    shaders: ShaderCounts,
    *,
    measuring: bool,
    timed: int | None,
) -> Gate:
    """`regressions` are in order. `timed` is the number of shaders that were timed, if the compilers were measured."""
    subject, against = f"Commit {short_commit(head.commit)}", short_commit(base.commit)
    if base.commit == head.commit:
        subject, against = f"Run {head.id} of commit {against}", f"run {base.id}"
    if head.edits and not is_of_bisection(head):
        subject = f"Run {head.id}, of uncommitted edits to {short_commit(head.commit)},"
    if measuring:
        return Gate(outcome="pending", headline=f"{subject} is being measured against {against}.")
    coverage = "" if timed is None else f"; {timed:,} of {counted(shaders.shared, 'shared shader')} timed"
    if standing := [regression for regression in regressions if regression.accepted is None]:
        alike = _like_the_first(standing)
        lead, names, rest = alike[0], _names(alike), len(standing) - len(alike)
        others = f"; and {counted(rest, 'other regression')}" if rest else ""
        headline = f"{subject} {_deed(lead, names, against)}{others}{coverage}."
        return Gate(outcome="fail", headline=headline)
    if doubts:
        headline = f"{subject} is inconclusive against {against}: {doubts[0]}{coverage}."
        return Gate(outcome="inconclusive", headline=headline)
    accepted = f", apart from {len(regressions):,} accepted" if regressions else ""
    extent = "" if coverage else f" in {counted(shaders.shared, 'shared shader')}"
    headline = f"{subject} has no regression against {against}{extent}{accepted}{coverage}."
    return Gate(outcome="pass", headline=headline)


def describe(regressions: Sequence[Regression], against: str) -> str:
    """What a commit does, by the first of these and those like it."""
    return _deed(regressions[0], _names(_like_the_first(regressions)), against)


def _like_the_first(regressions: Sequence[Regression]) -> list[Regression]:
    return [other for other in regressions if _kind(other) == _kind(regressions[0])]


def _names(alike: Sequence[Regression]) -> list[str]:
    return alike[0].examples or list(dict.fromkeys(other.shader for other in alike if other.shader))


def _kind(regression: Regression) -> tuple[object, ...]:
    return regression.metric, regression.phase, regression.gpu, regression.feature, regression.also_in_base


def _loss(regression: Regression) -> float:
    return abs((regression.head or 0) - (regression.base or 0))


def _deed(lead: Regression, names: list[str], against: str) -> str:
    shaders = f"{counted(len(names), 'shader')} ({listed(names)})"
    size = f"at worst {lead.change}" if len(names) > 1 else lead.change
    on_gpu = f" for {lead.gpu}" if lead.gpu else ""
    if lead.metric in REQUIREMENTS:
        return f"asks more of a device than {against} in {shaders}: {lead.change}"
    if lead.metric in FAULTS:
        where = f" in {lead.phase}" if lead.phase else on_gpu
        if lead.also_in_base:
            return f"still fails on {shaders}{where}, as {against} does: {lead.change.rstrip('.')}"
        return f"{_FAULT_WORDS[lead.metric]} {shaders}{where} against {against}: {lead.change.rstrip('.')}"
    if lead.scope:
        return f"makes {lead.phase or 'compiles'} slower than {against} by {lead.change}, most on {listed(names)}"
    if lead.metric in SPEEDS:
        return f"makes {lead.phase or 'compiles'} slower than {against} on {shaders}: {size}"
    if lead.metric in (PEAK_BYTES, RESIDENT_BYTES):
        return f"makes {lead.phase or 'compiles'} take more memory than {against} on {shaders}: {size}"
    return f"worsens {lead.metric}{on_gpu} against {against} on {shaders}: {size}"
