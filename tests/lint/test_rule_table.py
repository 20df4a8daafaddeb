"""What holds for the table of rules as a whole."""

from itertools import permutations

from tests.lint.shaders import build
from wavec.linter.outline import Outline
from wavec.linter.rules import RULES, run_rules
from wavec.records import findings as described

# Only the lint's assumptions make the first two barriers right.
THREE_FAULTS = """
if (flag > 0) barrier();
if (ID < 256) barrier();
if (LOCAL < count) barrier();
many[LOCAL % 4].words[0] = 1;
for (uint i = 0; i < count; i++) result[ID * 64 + i] = i;
"""


def test_each_described_rule_has_one_line():
    by_running = [described.WAVE_SIZE_DEPENDENCE, described.UNDEFINED_BEHAVIOUR]
    assert sorted([rule.code for rule in RULES] + by_running) == sorted(described.RULES)


def test_no_rule_changes_what_another_finds():
    spirv = build("comp", THREE_FAULTS)

    def findings(rules):
        return run_rules(list(rules), spirv, Outline(spirv), 32)[0]

    alone = {rule.code: findings([rule]) for rule in RULES}
    expected = sorted((finding for found in alone.values() for finding in found), key=lambda finding: finding.offset)
    assert all(finding.code == code for code, found in alone.items() for finding in found)
    assert [finding.code for finding in expected] == [
        "divergent-barrier",
        "divergent-descriptor-index",
        "uncoalesced-access",
    ]
    assert all(findings(order) == expected for order in permutations(RULES))
