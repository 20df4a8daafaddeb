"""The table of rules. No rule depends on another: the order is only that of findings on one instruction."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from wavec.ir.module import Module
from wavec.ir.reader import read_into
from wavec.linter import accesses, bindings, control_rules, descriptors
from wavec.linter.outline import Outline
from wavec.linter.subject import Subject, bring_into_values
from wavec.records import findings
from wavec.records.findings import Finding


@final
class LintRule:
    """`concerns` is cheap. It may be true in vain, but never false where `check` would find something."""

    def __init__(self, code: str, concerns: Callable[[Outline], bool], check: Callable[[Subject], None]) -> None:
        self.code = code
        self.concerns = concerns
        self.check = check


# These see the module with its calls inlined and its locals turned into values.
RULES: Final = [
    LintRule(findings.UNCOALESCED_ACCESS, accesses.has_loop_and_lane_id, accesses.check_accesses),
    LintRule(findings.DIVERGENT_DESCRIPTOR_INDEX, descriptors.indexes_descriptors, descriptors.check_descriptors),
    LintRule(findings.DIVERGENT_BARRIER, control_rules.has_branch_and_barrier, control_rules.check_barriers),
    LintRule(findings.DIVERGENT_DERIVATIVE, control_rules.has_branch_and_derivative, control_rules.check_derivatives),
    LintRule(findings.BINDING_CLASH, bindings.shares_a_binding, bindings.check_bindings),
]


def run_rules(rules: list[LintRule], spirv: bytes, outline: Outline, wave_size: int) -> tuple[list[Finding], list[str]]:
    """The findings, and what could not be checked. The module must be a valid shader."""
    concerned = [rule for rule in rules if rule.concerns(outline)]
    if not concerned:
        return [], []
    module = Module()
    try:
        read_into(module, spirv)
        subject = Subject(module, spirv, outline, wave_size)
        bring_into_values(module, subject.hits)
        for rule in concerned:
            rule.check(subject)
        return subject.hits.findings(), subject.unchecked
    finally:
        module.release()
