"""The search for one shader's passes. It only asks for trials, so that those of all shaders can share their runs."""

from collections.abc import Generator
from typing import Literal, NamedTuple

from wavemill.client.tuning.judging import does_no_harm, is_measured, loops, ratio
from wavemill.model.compile_options import PIPELINE
from wavemill.model.jobs import Job

Steps = tuple[str, ...]

UNROLL = "loop-unroll"
_WITHOUT_LOOP_COPIES = "Os"
_LANE_PASSES = ("loop-collapse", "iteration-delay", "thread-reallocation")
_ORDER = (
    *(PIPELINE, _WITHOUT_LOOP_COPIES, "licm", UNROLL, "merge-blocks"),
    *("branch-distribution", "branch-fusion", "flatten", "branch-splitting", *_LANE_PASSES),
    *("group-loads=16", "group-loads=48", "code-motion", "interleave"),
)
_LEAST_GAIN = 0.995  # A step that gains less may only use up the registers that a later one needs.
_LEAST_SIMULATED_GAIN = 0.98
_MOST_VERIFIED = 3


class _Question(NamedTuple):
    """At most one of the answers is added to the passes so far."""

    answers: list[Steps]
    needs: Literal["instructions", "divergent_branches", "loops"]
    """A statistic of the model, which must not be 0."""


# Those that gain most come first. Unrolling is last, since the driver's figure overrates it.
_QUESTIONS = (
    _Question([("interleave",)], "instructions"),
    _Question([("group-loads=16",), ("group-loads=48",)], "instructions"),
    _Question([("code-motion",)], "instructions"),
    _Question([("branch-fusion", "flatten"), ("branch-distribution",)], "divergent_branches"),
    _Question([("branch-splitting",)], "divergent_branches"),
    _Question([("licm",)], "loops"),
    _Question([(UNROLL, "merge-blocks")], "loops"),
)
MOST_ROUNDS = len(_QUESTIONS) + 3 + _MOST_VERIFIED


class Trial(NamedTuple):
    steps: Steps
    purpose: Literal["measure", "simulate", "verify"] = "measure"


class Found(NamedTuple):
    steps: Steps | None
    """None if the input is the best that is known to be right."""
    reason: str | None = None
    """Why a faster candidate was refused."""
    simulated: tuple[int, int] | None = None
    """For a choice that the simulator made, the cycles without it and with it."""


Search = Generator[list[Trial], list[Job], Found]


def search(before: Job) -> Search:
    """`before` is the job that leaves the input alone."""
    winners: list[Found] = []  # The best is last.
    base: Steps = (PIPELINE,)
    (best,) = yield [Trial(base)]
    if not does_no_harm(before, best, in_time=True) and loops(best) != loops(before):
        (other,) = yield [Trial((_WITHOUT_LOOP_COPIES,))]
        if _is_better(before, other, best):
            base, best = (_WITHOUT_LOOP_COPIES,), other
    steps = base
    if does_no_harm(before, best, in_time=True):
        winners.append(Found(steps))
    for question in _QUESTIONS:
        if any(entry.stats is None or getattr(entry.stats, question.needs) for entry in best.entry_points):
            candidates = [_with(steps, answer) for answer in question.answers]
            for candidate, job in zip(candidates, (yield [*map(Trial, candidates)]), strict=True):
                if _is_better(before, job, best):
                    steps, best = candidate, job
                    winners += [Found(steps)] if does_no_harm(before, best, in_time=True) else []
    if before.simulated_cycles:
        winners += yield from _by_lanes(before, list(dict.fromkeys([base, steps])))
    reason = None
    for winner in winners[::-1][:_MOST_VERIFIED]:
        assert winner.steps
        (job,) = yield [Trial(winner.steps, "verify")]
        if not (doubt := _why_unverified(job)):
            return winner._replace(reason=reason)
        reason = reason or f"{','.join(winner.steps)} is not verified: {doubt}"
    return Found(None, reason)


def _with(steps: Steps, more: Steps) -> Steps:
    return tuple(sorted({*steps, *more}, key=_ORDER.index))


def _is_better(before: Job, job: Job, best: Job) -> bool:
    """Passes that do some harm can still lead to others that do none."""
    if not (is_measured(before, job) and is_measured(before, best)):
        return is_measured(before, job)
    for in_time in (False, True):
        is_harmless = does_no_harm(before, job, in_time=in_time)
        if is_harmless != does_no_harm(before, best, in_time=in_time):
            return is_harmless
    cycles, occupancy = (ratio(before, job, name) / ratio(before, best, name) for name in ("cycles", "occupancy"))
    return loops(job) <= loops(best) and (cycles < _LEAST_GAIN or (cycles <= 1 and occupancy > 1))


def _by_lanes(before: Job, starts: list[Steps]) -> Generator[list[Trial], list[Job], list[Found]]:
    """These change loops and the lanes that run them, of which a driver's estimate of time knows nothing."""
    candidates = [_with(start, (name,)) for start in starts for name in _LANE_PASSES]
    jobs = yield [Trial(steps, "simulate") for steps in (*starts, *candidates)]
    without = min(job.simulated_cycles for job in (before, *jobs[: len(starts)]) if job.simulated_cycles)
    faster = [
        Found(steps, None, (without, job.simulated_cycles))
        for steps, job in zip(candidates, jobs[len(starts) :], strict=True)
        if job.simulated_cycles
        and job.simulated_cycles < without * _LEAST_SIMULATED_GAIN
        and does_no_harm(before, job, in_time=False)
    ]
    return [min(faster, key=lambda found: found.simulated or ())] if faster else []


def _why_unverified(job: Job) -> str | None:
    if job.failure:
        return job.failure.message.partition("\n")[0]
    return next((e.reason or str(e.verdict) for e in job.entry_points if e.verdict != "verified"), None)
