"""Verifies an output, whoever made it."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from wavec.driver.checks import Checks
from wavec.driver.job import Job, collector_paused
from wavec.driver.pass_through import unread_entry_points
from wavec.driver.simulate import bound_buffers
from wavec.driver.specialize import bits_by_id
from wavec.errors import NewerModuleError
from wavec.records.results import EntryPoint
from wavec.records.verdicts import Verification
from wavec.targets.target import Target
from wavec.verifier.blame import Compiler
from wavec.verifier.entry_points import DIFFER_IN_DOUBT, verdict_on
from wavec.verifier.originals import Conditions, Original
from wavec.verifier.subjects import Output


def original_of(spirv: bytes, entry_count: int, checks: Checks, effort: int = 1) -> Original:
    conditions = Conditions(
        constants=bits_by_id(spirv, checks.constants) if checks.constants else {},
        buffers=bound_buffers(checks.buffers, checks.push_constants),
        cache=checks.cache,
        effort=effort,
    )
    return Original(spirv, entry_count, conditions)


def verified(
    original: Original, spirv: bytes, target: Target, entry_points: Sequence[EntryPoint], compiler: Compiler | None
) -> tuple[EntryPoint, ...]:
    """`entry_points` are those of the output, `spirv`, in the order of the original's."""
    output, buffers = Output(spirv, target), original.conditions.buffers

    def verdict(number: int, entry: EntryPoint) -> Verification:
        judge = partial(verdict_on, original.source, (entry.name, entry.stage))
        first = judge(original.studies(target.wave_size)[number], output, compiler, buffers)
        if not first.reason.startswith(DIFFER_IN_DOUBT):
            return first
        second = judge(original.closer_study(number, target.wave_size), output, compiler, buffers)
        return second if second.verdict == "mismatch" else first

    with collector_paused():
        return tuple(replace(entry, verification=verdict(number, entry)) for number, entry in enumerate(entry_points))


def verify_pair(before: bytes, after: bytes, job: Job, checks: Checks, effort: int = 1) -> list[EntryPoint]:
    """`job` has no passes."""
    try:
        with collector_paused():
            first, second = (job.run(spirv, list_entry_points=True) for spirv in (before, after))
    except NewerModuleError as newer:
        return list(unread_entry_points(before, newer.reason, True))
    # Either may depend on a size of wave, and a tool may have stripped the record of that.
    target = (first if any(entry.required_subgroup_size for entry in first.entry_points) else second).machine
    with closing(original_of(before, len(first.entry_points), checks, effort)) as original:
        entry_points = verified(original, after, target, first.entry_points, None)
    kept = {(entry.name, entry.stage) for entry in second.entry_points}
    lost = Verification(verdict="mismatch", reason="the output lacks this entry point")
    return [entry if (entry.name, entry.stage) in kept else replace(entry, verification=lost) for entry in entry_points]
