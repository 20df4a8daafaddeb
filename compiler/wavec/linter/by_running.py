"""The rules that see the module as it was written, and go by the verifier's runs of it."""

from wavec.linter.hits import Hits, Link
from wavec.linter.outline import Outline
from wavec.linter.wave_sizes import uses_waves, wave_uses
from wavec.records.findings import UNDEFINED_BEHAVIOUR, WAVE_SIZE_DEPENDENCE, Finding
from wavec.verifier.originals import Original
from wavec.verifier.wave_sizes import SIZES, Comparison, compare_wave_sizes

Suspicion = tuple[str, str, list[Link]]
"""A rule, a message, and the instruction with its causes."""


def check_by_running(original: Original, outline: Outline, wave_size: int) -> tuple[list[Finding], list[str]]:
    """The findings, and what could not be checked. The original's module is of no use afterwards."""
    suspicions, unchecked = _undefined_behaviour(original, wave_size), list[str]()
    if uses_waves(outline):
        suspicions += _wave_size_dependence(original, wave_size if wave_size in SIZES else SIZES[0], unchecked)
    if not suspicions:
        return [], unchecked
    hits = Hits(original.source.module)
    hits.tag_instructions()
    for rule, message, links in suspicions:
        if hits.wants(rule, links[0][0], links[-1][0]):
            hits.add(rule, "warning", message, links[0][0], [link for link in links if link[1]])
    return hits.findings(), unchecked


def _undefined_behaviour(original: Original, wave_size: int) -> list[Suspicion]:
    studies = [study for study in original.studies(wave_size) if not isinstance(study, str)]
    certainties = [certainty for study in studies for certainty in study.certainties]
    insts = {inst.offset: inst for inst in original.source.module.input} if certainties else {}
    found: list[Suspicion] = []
    for certainty in certainties:
        links = [(insts[certainty.offset], "a run meets it here")]
        if certainty.cause_offset not in (0, certainty.offset):
            links = [(links[0][0], ""), (insts[certainty.cause_offset], "the value becomes undefined here")]
        found.append((UNDEFINED_BEHAVIOUR, f"whatever the inputs, {certainty.message}", links))
    return found


def _wave_size_dependence(original: Original, wave_size: int, unchecked: list[str]) -> list[Suspicion]:
    source, found = original.source, list[Suspicion]()
    for entry, (study, links) in enumerate(zip(original.studies(wave_size), wave_uses(source.module), strict=True)):
        if not links:
            continue
        name = source.subjects[entry][0]
        if isinstance(study, str):
            comparison = Comparison(obstacle=study)
        else:
            comparison = compare_wave_sizes(source, entry, study, original.conditions.buffers)
        if comparison.obstacle:
            unchecked.append(f"{WAVE_SIZE_DEPENDENCE} was not checked in {name!r}: {comparison.obstacle}")
        elif comparison.difference:
            message = f"the result of {name!r} depends on the wave size: {comparison.difference}"
            found.append((WAVE_SIZE_DEPENDENCE, message, links))
    return found
