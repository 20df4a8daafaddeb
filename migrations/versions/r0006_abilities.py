"""Give each run one compiler build, say what workers can do and chunks need, and name the owners of embedded work."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_FILL_BUILDS = """
UPDATE runs SET compiler_build = (
    SELECT CASE WHEN min(results.build) = max(results.build) THEN min(results.build) END
    FROM jobs JOIN results ON results.key = jobs.result_key WHERE jobs.run_id = runs.id
)
WHERE state <> 'running'
"""


def upgrade() -> None:
    op.add_column("runs", sa.Column("compiler_build", sa.Text))
    op.add_column("runs", sa.Column("error", sa.Text))
    op.execute(_FILL_BUILDS)
    op.add_column("chunks", sa.Column("needs", sa.Text, nullable=False, server_default=""))
    op.add_column("chunks", sa.Column("owner", sa.Text))
    # A queued run has no build yet. The first live worker gives it one, and works out its other needs.
    op.execute("UPDATE chunks SET needs = 'build:' WHERE comparison_id IS NULL")
    op.add_column("workers", sa.Column("abilities", sa.Text, nullable=False, server_default=""))
    op.execute("UPDATE workers SET seen_at = seen_at - 60")  # They were stopped for the upgrade.
    op.create_table(
        "refusals",
        sa.Column("run_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("needs", sa.Text, nullable=False),
        sa.Column("worker", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("retry_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "needs", "worker", name="pk_refusals"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_refusals_run_id", ondelete="CASCADE"),
    )
    op.drop_table("front_ends")
    op.drop_column("toolchains", "announced_at")
