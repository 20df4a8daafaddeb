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
from wavec.verifier.studies import Subject
from wavec.verifier.subjects import Output


def conditions_of(spirv: bytes, checks: Checks, effort: int = 1) -> Conditions:
    return Conditions(
        constants=bits_by_id(spirv, checks.constants) if checks.constants else {},
        buffers=bound_buffers(checks.buffers, checks.push_constants),
        cache=checks.cache,
        effort=effort,
    )


def original_of(spirv: bytes, entry_count: int, checks: Checks, effort: int = 1) -> Original:
    return Original(spirv, entry_count, conditions_of(spirv, checks, effort))


def verified(
    original: Original, spirv: bytes, target: Target, entry_points: Sequence[EntryPoint], compiler: Compiler | None
) -> tuple[EntryPoint, ...]:
    """`entry_points` are those of the output, `spirv`, in the order of the original's."""
    output = Output(spirv, target)
    with collector_paused():
        return tuple(
            replace(entry, verification=verification_of(original, number, (entry.name, entry.stage), output, compiler))
            for number, entry in enumerate(entry_points)
        )


def verification_of(
    original: Original, number: int, subject: Subject, output: Output, compiler: Compiler | None
) -> Verification:
    """Of the original's entry point of that number."""
    judge, wave_size = partial(verdict_on, original.source, subject), output.target.wave_size
    first = judge(original.studies(wave_size)[number], output, compiler, original.conditions.buffers)
    if not first.reason.startswith(DIFFER_IN_DOUBT):
        return first
    second = judge(original.closer_study(number, wave_size), output, compiler, original.conditions.buffers)
    return second if second.verdict == "mismatch" else first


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
