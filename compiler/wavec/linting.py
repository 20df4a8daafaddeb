"""Runs the lint's rules on a valid module."""

from dataclasses import dataclass, field

from wavec.driver import BUGS, collector_paused
from wavec.errors import InternalError
from wavec.findings import WAVE_SIZE_DEPENDENCE, Finding
from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.ir.summary import entry_point_name
from wavec.lint.candidates import Candidates
from wavec.lint.hits import Hits
from wavec.lint.static import static_findings
from wavec.lint.wave_uses import wave_uses
from wavec.targets import Target


@dataclass
class LintReport:
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """What a rule could not judge, and why."""


def lint_module(spirv: bytes, target: Target, *, simulate: bool) -> LintReport:
    """Only the wave-size rule needs `simulate`, which loads NumPy if the module uses subgroups."""
    report = LintReport()
    try:
        candidates = Candidates(spirv)
        if candidates.is_kernel:
            report.unchecked.append("no rule was checked: a kernel's control flow need not be structured")
            return report
        with collector_paused():
            report.findings += static_findings(spirv, candidates, target.wave_size)
        if simulate and candidates.waves:
            _check_wave_sizes(spirv, report)
    except (*BUGS, ValueError) as error:
        raise InternalError(f"internal error in lint: {error!r}") from error
    report.findings.sort(key=lambda finding: finding.offset)
    return report


def _check_wave_sizes(spirv: bytes, report: LintReport) -> None:
    from wavec.verify.wave_sizes import compare_wave_sizes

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
                report.unchecked.append(f"{WAVE_SIZE_DEPENDENCE} was not checked in {name!r}: {comparison.obstacle}")
            elif comparison.difference and hits.wants(WAVE_SIZE_DEPENDENCE, first):
                message = f"the result of {name!r} depends on the wave size: {comparison.difference}"
                hits.add(WAVE_SIZE_DEPENDENCE, "warning", message, first, uses[entry])
        report.findings += hits.findings()
    finally:
        module.release()
