"""Time two builds against each other, in rounds of fresh processes that take turns on one core."""

import math
import os
import random
import statistics
from collections.abc import Sequence
from contextlib import ExitStack

from wavemill.gate.timing import Experiment, Plan, Times
from wavemill_workers.processes.fresh_copies import fresh_copies
from wavemill_workers.processes.supervisor import Installed, Metering
from wavemill_workers.work.compile import greet
from wavemill_workers.work.measuring.subject import Subject

_MIN_ROUND_SECONDS = 0.3
"""A short round repeats its shaders, since its processes cost about this much to start."""
_MAX_REPEATS = 9


def run_rounds(subject: Subject, experiment: Experiment) -> None:
    with subject.tools() as tools:
        while plan := experiment.plan():
            experiment.add_round(_round(subject, tools, plan, experiment.rounds), subject.successions)


def _round(subject: Subject, tools: Sequence[Installed], plan: Plan, number: int) -> dict[int, tuple[Times, Times]]:
    metering = Metering(core=random.choice(list(os.sched_getaffinity(0))))
    order = (0, 1) if number % 2 else (1, 0)
    shaders = [shader for shader in plan.shaders if subject.compiles(shader)]
    seconds = sum(subject.seconds[shader] for shader in shaders)
    repeats = min(_MAX_REPEATS, math.ceil(_MIN_ROUND_SECONDS / max(seconds, 1e-6)))
    pairs: dict[int, tuple[Times, Times]] = {}
    with ExitStack() as stack:
        copies = stack.enter_context(fresh_copies(tools, order))
        sides = {side: stack.enter_context(subject.start(copies[side], metering)) for side in order}
        for child in sides.values():
            greet(child)
        for shader in shaders:
            # What a process loads on first use would otherwise be charged to a suspect in every round.
            warm_ups = int(subject.always_warms_up or shader in plan.suspects or repeats > 2 or not pairs)
            samples: tuple[list[Times], list[Times]] = [], []
            for turn in range(warm_ups + repeats):
                for side in order if (shader + turn) % 2 else reversed(order):
                    if times := subject.compile(sides[side], side, shader):
                        samples[side].append(times)
                if any(len(taken) <= turn for taken in samples):
                    break
            else:
                pairs[shader] = _medians(samples[0][warm_ups:]), _medians(samples[1][warm_ups:])
                subject.seconds[shader] = max(side[None] for side in pairs[shader])
    return pairs


def _medians(samples: Sequence[Times]) -> Times:
    if len(samples) == 1:
        return samples[0]
    return {phase: statistics.median(sample.get(phase, 0) for sample in samples) for phase in samples[0]}
