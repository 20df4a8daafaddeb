"""Runs the lint's rules on a valid module."""

import time

from wavec.driver.job import BUGS, collector_paused
from wavec.errors import InternalError
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.summary import entry_point_name
from wavec.linter.candidates import Candidates
from wavec.linter.hits import Hits
from wavec.linter.static import static_findings
from wavec.linter.wave_uses import wave_uses
from wavec.records.findings import WAVE_SIZE_DEPENDENCE, Finding, Lint
from wavec.targets.target import Target


def lint_module(spirv: bytes, target: Target, *, simulate: bool) -> Lint:
    """Only the wave-size rule needs `simulate`, which loads NumPy if the module uses subgroups."""
    started = time.thread_time()
    findings: list[Finding] = []
    unchecked: list[str] = []
    try:
        candidates = Candidates(spirv)
        if candidates.is_kernel:
            unchecked.append("no rule was checked: a kernel's control flow need not be structured")
        else:
            with collector_paused():
                findings += static_findings(spirv, candidates, target.wave_size)
            if candidates.waves and simulate:
                findings += _wave_size_findings(spirv, unchecked)
            elif candidates.waves:
                unchecked.append(f"{WAVE_SIZE_DEPENDENCE} was not checked: it needs verification")
    except (*BUGS, ValueError) as error:
        raise InternalError(f"internal error in lint: {error!r}") from error
    findings.sort(key=lambda finding: finding.offset)
    return Lint(findings=tuple(findings), unchecked=tuple(unchecked), seconds=time.thread_time() - started)


def _wave_size_findings(spirv: bytes, unchecked: list[str]) -> list[Finding]:
    from wavec.verifier.wave_sizes import compare_wave_sizes

    module = Module()
    try:
        read_into(module, spirv)
        uses = wave_uses(module)
        entries = [entry for entry, links in enumerate(uses) if links]
        hits = Hits(module)
        hits.tag_instructions()
        for entry, comparison in zip(entries, compare_wave_sizes(spirv, entries), strict=True):
            name, first = entry_point_name(module.entry_points[entry]), uses[entry][0][0]
            if comparison.obstacle:
                unchecked.append(f"{WAVE_SIZE_DEPENDENCE} was not checked in {name!r}: {comparison.obstacle}")
            elif comparison.difference and hits.wants(WAVE_SIZE_DEPENDENCE, first):
                message = f"the result of {name!r} depends on the wave size: {comparison.difference}"
                hits.add(WAVE_SIZE_DEPENDENCE, "warning", message, first, uses[entry])
        return hits.findings()
    finally:
        module.release()
