"""Tell gates from other comparisons, and commits from uncommitted edits. Acceptances can be withdrawn."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

# Which comparisons were gates was not recorded. One against a later run was none, unless it is the only verdict.
_GUESS_GATES = """
UPDATE comparisons SET is_gate = TRUE
WHERE base_run_id < head_run_id OR id IN (SELECT min(id) FROM comparisons GROUP BY head_run_id)
"""


def upgrade() -> None:
    op.add_column("runs", sa.Column("edits", sa.Text))
    op.add_column("runs", sa.Column("baseline_branches", sa.JSON))
    op.add_column("entry_points", sa.Column("required_subgroup_size", sa.Integer))
    op.add_column("results", sa.Column("outside_files", sa.Text))
    op.add_column("acceptances", sa.Column("withdrawn_at", sa.DateTime(timezone=True)))
    op.add_column("comparisons", sa.Column("is_gate", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute(_GUESS_GATES)
    # Marks only spare working a verdict out again, and an acceptance no longer covers earlier commits.
    op.execute("DELETE FROM gate_marks")
    op.alter_column("gate_marks", "acceptance_id", new_column_name="acceptance_changes")
