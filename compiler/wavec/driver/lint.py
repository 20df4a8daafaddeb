"""Runs the lint's rules on a valid module."""

import time
from contextlib import closing
from typing import TYPE_CHECKING

from wavec.driver.job import BUGS, collector_paused
from wavec.errors import InternalError
from wavec.linter.outline import Outline
from wavec.linter.rules import RULES, run_rules
from wavec.linter.wave_sizes import uses_waves
from wavec.records.findings import WAVE_SIZE_DEPENDENCE, Finding, Lint
from wavec.spirv.enums import Capability
from wavec.targets.target import Target

if TYPE_CHECKING:
    from wavec.verifier.originals import Original


def lint_module(spirv: bytes, target: Target, *, simulate: bool, original: "Original | None" = None) -> Lint:
    """To `simulate` is to check the rules that run the module too. They share the runs of any `original`."""
    started = time.thread_time()
    try:
        with collector_paused():
            findings, unchecked = _check(spirv, target.wave_size, simulate, original)
    except (*BUGS, ValueError) as error:
        raise InternalError(f"internal error in lint: {error!r}") from error
    findings.sort(key=lambda finding: finding.offset)
    return Lint(findings=tuple(findings), unchecked=tuple(unchecked), seconds=time.thread_time() - started)


def _check(
    spirv: bytes, wave_size: int, simulate: bool, original: "Original | None"
) -> tuple[list[Finding], list[str]]:
    outline = Outline(spirv)
    if Capability.Kernel in outline.capabilities:
        return [], ["no rule was checked: a kernel's control flow need not be structured"]
    findings, unchecked = run_rules(RULES, spirv, outline, wave_size)
    if not simulate:
        if uses_waves(outline):
            unchecked.append(f"{WAVE_SIZE_DEPENDENCE} was not checked: it needs verification")
        return findings, unchecked
    from wavec.linter.by_running import check_by_running
    from wavec.verifier.originals import Conditions, Original

    with closing(original or Original(spirv, outline.entry_count, Conditions())) as running:
        simulated, gaps = check_by_running(running, outline, wave_size)
    return findings + simulated, unchecked + gaps
