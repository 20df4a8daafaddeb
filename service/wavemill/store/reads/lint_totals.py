"""What the lint found over a whole run."""

import sqlalchemy as sa

from wavemill.model.summaries import LintTotals, RuleCount
from wavemill.store.tables import findings, jobs, results


def lint_totals(connection: sa.Connection, run_id: int) -> LintTotals:
    # A module's jobs for several targets mostly have the same findings.
    distinct = (
        sa.select(findings.c.code, findings.c.level, findings.c.offset, jobs.c.name)
        .join_from(jobs, findings, findings.c.result_key == jobs.c.result_key)
        .where(jobs.c.run_id == run_id)
        .distinct()
        .subquery()
    )
    code, level, name = distinct.c.code, distinct.c.level, distinct.c.name
    by_rule = sa.select(code, level, sa.func.count(), sa.func.count(name.distinct()), sa.func.min(name))
    rules = [
        RuleCount(code=row[0], level=row[1], count=row[2], modules=row[3], example=row[4])
        for row in connection.execute(by_rule.group_by(code, level))
    ]
    result = results.c
    sums = sa.select(
        sa.func.count(result.lint_error), sa.func.count(result.lint_unchecked), sa.func.sum(result.lint_seconds)
    )
    errors, incomplete, seconds = connection.execute(sums.join_from(jobs, results).where(jobs.c.run_id == run_id)).one()
    return LintTotals(
        warnings=sum(rule.count for rule in rules if rule.level == "warning"),
        notes=sum(rule.count for rule in rules if rule.level == "note"),
        errors=errors,
        incomplete=incomplete,
        seconds=seconds or 0.0,
        rules=sorted(rules, key=lambda rule: (rule.level != "warning", -rule.count, rule.code)),
    )
