"""Runs the lint's rules on a valid module."""

import time

from wavec.driver.job import BUGS, collector_paused
from wavec.errors import InternalError
from wavec.linter.outline import Outline
from wavec.linter.rules import SIMULATED_RULES, STATIC_RULES, run_rules
from wavec.records.findings import Finding, Lint
from wavec.spirv.enums import Capability
from wavec.targets.target import Target


def lint_module(spirv: bytes, target: Target, *, simulate: bool) -> Lint:
    """Without `simulate`, the rules that would run the module, and load NumPy for it, are listed as unchecked."""
    started = time.thread_time()
    try:
        findings, unchecked = _check(spirv, target.wave_size, simulate)
    except (*BUGS, ValueError) as error:
        raise InternalError(f"internal error in lint: {error!r}") from error
    findings.sort(key=lambda finding: finding.offset)
    return Lint(findings=tuple(findings), unchecked=tuple(unchecked), seconds=time.thread_time() - started)


def _check(spirv: bytes, wave_size: int, simulate: bool) -> tuple[list[Finding], list[str]]:
    outline = Outline(spirv)
    if Capability.Kernel in outline.capabilities:
        return [], ["no rule was checked: a kernel's control flow need not be structured"]
    with collector_paused():
        findings, unchecked = run_rules(STATIC_RULES, spirv, outline, wave_size, as_written=False)
    if not simulate:
        skipped = [rule.code for rule in SIMULATED_RULES if rule.concerns(outline)]
        return findings, unchecked + [f"{code} was not checked: it needs verification" for code in skipped]
    simulated, gaps = run_rules(SIMULATED_RULES, spirv, outline, wave_size, as_written=True)
    return findings + simulated, unchecked + gaps
